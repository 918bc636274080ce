"""The boards, and how the service is keeping up with them."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from reputation.methods import METHODS
from reputation.model.kinds import Kind
from reputation.model.scale import Scale
from state import activity
from state.scoreboard import rebuild
from state.scoreboard.layout import Summary
from state.scoreboard.read import read_names
from state.store import Store

MOST_PARTITIONS = 1024
"""Only Kafka knows how many there are, and settings allow no more."""


class Service(NamedTuple):
    store: Store
    event_lag: int | None
    """The events that no worker has read, or None if Kafka does not say."""
    is_new: bool = False

    async def board_names(self) -> list[str]:
        """Of every board. While some may be missing, it raises `RebuildingError`."""
        if not self.is_new:
            await rebuild.check_finished(self.store, "the list of boards is not complete")
        return await read_names(self.store)


class Board(msgspec.Struct):
    """A board as of its latest pass, which began `age` seconds ago. `half_life` is in seconds too.

    `waiting` is the seconds for which a change has waited for the next pass, or null if there is none.
    `worker` is null while no worker owns the board, and `failure` says why its last pass failed.
    `event_lag` counts the unread events, of any board, and is null while Kafka does not answer.
    `ledger_lag` counts the batches that its worker has yet to apply, and `problems` says why that is unready.
    """

    board: str
    holds: Kind
    scale: Scale | None
    half_life: float | None
    method: str
    methods: list[str]
    count: int
    items: int
    raters: int
    replaced: int
    banned: int
    notes: list[str]
    age: float
    waiting: float | None
    worker: str | None
    failure: str | None
    event_lag: int | None
    ledger_lag: int
    problems: list[str]


class Status(msgspec.Struct):
    """`waiting` is the seconds for which the oldest change on any board has waited for a pass.

    `event_lag` counts the unread events, and is null while Kafka does not answer. `problems` says, for each
    worker that is not ready, or for Redis, why.
    """

    boards: int
    workers: list[str]
    event_lag: int | None
    ledger_lag: int
    waiting: float | None
    problems: dict[str, list[str]]
    failures: dict[str, str]
    rejections: dict[str, int]
    latest_rejections: list[activity.RejectionNote]


async def status(service: Service) -> Status:
    """The workers, their lag, and the rejected events by cause."""
    store = service.store
    reports = await activity.read_reports(store, range(MOST_PARTITIONS))
    oldest = min((since for report in reports for since in report.waiting.values()), default=None)
    problems = {report.worker: report.problems for report in reports if report.problems}
    if not reports and await store.is_full():
        problems["Redis"] = ["it has reached its maxmemory, so no worker can report"]
    return Status(
        len(await read_names(store)),
        sorted({report.worker for report in reports}),
        service.event_lag,
        sum(report.ledger_lag for report in reports),
        _seconds_since(oldest),
        problems,
        {name: why for report in reports for name, why in report.failures.items()},
        *await activity.read_rejections(store),
    )


async def describe(service: Service, summaries: Sequence[Summary]) -> list[Board]:
    partitions = list({summary.partition for summary in summaries})
    reports = {each.partition: each for each in await activity.read_reports(service.store, partitions)}
    return [_describe(summary, reports.get(summary.partition), service.event_lag) for summary in summaries]


def _describe(summary: Summary, report: activity.OwnerReport | None, event_lag: int | None) -> Board:
    definition, since = summary.definition, report.waiting.get(summary.board) if report else None
    return Board(
        summary.board,
        definition.kind,
        definition.scale,
        definition.half_life,
        summary.method,
        list(METHODS[definition.kind]),
        summary.count,
        summary.items,
        summary.raters,
        summary.replaced,
        summary.banned,
        summary.notes,
        age=_seconds_since(summary.time) or 0.0,
        waiting=_seconds_since(since),
        worker=report.worker if report else None,
        failure=report.failures.get(summary.board) if report else None,
        event_lag=event_lag,
        ledger_lag=report.ledger_lag if report else 0,
        problems=report.problems if report else [],
    )


def _seconds_since(then: float | None) -> float | None:
    return None if then is None else max(time.time() - then, 0)
