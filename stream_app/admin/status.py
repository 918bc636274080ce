"""What `reputation status` shows: the status that the API gives, and a row for each board."""

from dataclasses import dataclass

import polars as pl

from reputation.model.half_life import half_life_text
from state.activity import OwnerReport, read_reports
from state.scoreboard.layout import Summary
from state.scoreboard.read import read_summaries
from stream_app.admin.boards import Board, Service, Status, describe, status
from stream_app.kafka import clients
from stream_app.kafka.offsets import TO_THE_END, event_lag
from stream_app.kafka.topics import find_topics
from stream_app.redis_client import open_store
from stream_app.settings import Settings


@dataclass(frozen=True)
class Overview:
    partitions: int
    reports: list[OwnerReport]
    status: Status
    boards: list[tuple[Summary, Board]]

    def headlines(self) -> list[str]:
        status = self.status
        rejected = ", ".join(f"{count:,} {cause}" for cause, count in status.rejections.items())
        lines = [
            f"workers: {len(status.workers)}, owning {len(self.reports)} of {self.partitions} partitions",
            f"lag: {status.event_lag:,} events to read, {status.ledger_lag:,} ledger records to apply",
            f"rejected: {rejected or 'none'}",
        ]
        waiting = [(since, board) for report in self.reports for board, since in report.waiting.items()]
        if waiting and status.waiting is not None:
            lines.append(f"longest wait for a pass: {status.waiting:.1f} s, on {min(waiting)[1]!r}")
        lines += [f"not ready: {worker}: {'; '.join(why)}" for worker, why in status.problems.items()]
        lines += [f"latest rejection: {note.reason}" for note in status.latest_rejections[:1]]
        return lines + [f"failed: {board!r}: {why}" for board, why in status.failures.items()]

    def table(self) -> pl.DataFrame:
        rows = []
        for summary, board in self.boards:
            waiting = board.worker and (board.waiting or 0.0)
            notes = "; ".join(filter(None, [board.failure, *board.notes]))
            freshness = {"age": board.age, "waiting": waiting, "lag": board.event_lag, "worker": board.worker}
            rows.append(summary_row(summary) | freshness | {"notes": notes})
        return pl.DataFrame(rows or {"board": []}, infer_schema_length=None)


def summary_row(summary: Summary) -> dict[str, object]:
    definition = summary.definition
    return {
        "board": summary.board,
        "holds": definition.kind,
        "scale": definition.scale and str(definition.scale),
        "method": summary.method,
        "paper": definition.paper,
        "beta": definition.beta,
        "half_life": definition.half_life and half_life_text(definition.half_life),
        **{name: getattr(summary, name) for name in ("count", "items", "raters", "replaced", "banned")},
    }


async def read_status(settings: Settings) -> Overview:
    async with open_store(settings) as store:
        summaries = await read_summaries(store)
        topics = await find_topics(settings, "events", "ledger")
        async with clients.consumer(settings, **TO_THE_END) as consumer:
            service = Service(store, await event_lag(consumer, settings.prefix, topics.events))
        boards = list(zip(summaries, await describe(service, summaries), strict=True))
        reports = await read_reports(store, range(len(topics.ledger)))
        return Overview(len(topics.ledger), reports, await status(service), boards)
