"""The state of a whole deployment, gathered from Kafka and Redis."""

import time
from dataclasses import dataclass

import polars as pl

from state import activity
from state.scoreboard.layout import Summary
from state.scoreboard.read import read_summaries
from stream_app.kafka import clients
from stream_app.kafka.fingerprints import held_offsets
from stream_app.kafka.offsets import committed_offsets
from stream_app.kafka.topics import ensure_topics
from stream_app.redis_client import open_store
from stream_app.settings import Settings


@dataclass(frozen=True)
class Status:
    partitions: int
    event_lag: int
    reports: list[activity.OwnerReport]
    summaries: list[Summary]
    rejections: dict[str, int]
    latest_rejections: list[activity.RejectionNote]

    def headlines(self) -> list[str]:
        workers = {report.worker for report in self.reports}
        ledger_lag = sum(report.ledger_lag for report in self.reports)
        rejected = ", ".join(f"{count:,} {cause}" for cause, count in self.rejections.items())
        lines = [
            f"workers: {len(workers)}, owning {len(self.reports)} of {self.partitions} partitions",
            f"lag: {self.event_lag:,} events to read, {ledger_lag:,} ledger records to apply",
            f"rejected: {rejected or 'none'}",
        ]
        waiting = [(since, board) for report in self.reports for board, since in report.waiting.items()]
        if waiting:
            since, board = min(waiting)
            lines.append(f"longest wait for a pass: {time.time() - since:.1f} s, on {board!r}")
        lines += [f"latest rejection: {note.reason}" for note in self.latest_rejections[:1]]
        return lines + [
            f"failed: {board!r}: {why}" for each in self.reports for board, why in each.failures.items()
        ]

    def boards(self) -> pl.DataFrame:
        """`age` is the seconds since a board's last pass began, `waiting` those that a change has waited."""
        reports, now, rows = {report.partition: report for report in self.reports}, time.time(), []
        for summary in self.summaries:
            report = reports.get(summary.partition)
            rows.append(
                describe(summary)
                | {
                    "age": now - summary.time,
                    "waiting": report and now - report.waiting.get(summary.board, now),
                    "lag": self.event_lag,
                    "worker": report and report.worker,
                    "notes": "; ".join(
                        filter(None, [report.failures.get(summary.board) if report else None, *summary.notes])
                    ),
                }
            )
        return pl.DataFrame(rows or {"board": []}, infer_schema_length=None)


def describe(summary: Summary) -> dict[str, object]:
    definition = summary.definition
    return {
        "board": summary.board,
        "holds": definition.kind,
        "scale": definition.scale and str(definition.scale),
        "method": summary.method,
        "paper": definition.paper,
        "beta": definition.beta,
        **{name: getattr(summary, name) for name in ("count", "items", "raters", "replaced", "banned")},
    }


async def read_status(settings: Settings) -> Status:
    async with open_store(settings) as store:
        summaries, rejections = await read_summaries(store), await activity.read_rejections(store)
        topics = await ensure_topics(settings)
        reports = await activity.read_reports(store, range(len(topics.ledger)))
    async with clients.admin(settings) as admin, clients.consumer(settings) as consumer:
        committed = await committed_offsets(admin, settings.prefix, topics.events)
        held = await held_offsets(consumer, topics.events)
    lag = sum(max(0, offsets.stop - committed.get(each, offsets.start)) for each, offsets in held.items())
    return Status(len(topics.ledger), lag, reports, summaries, *rejections)
