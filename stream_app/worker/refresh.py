"""Decides when a shard's boards are due a batch pass, and runs it: snapshot, methods, publish, store."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from aiokafka.errors import KafkaError
from redis.exceptions import RedisError

from reputation.arrays import Ints, portions
from reputation.definition import Definition
from reputation.engine.roster import Roster
from reputation.passes import Verdict, run_pass
from reputation.snapshot import Rankings, Ratings
from state.errors import FencedError
from state.journal import Journal
from state.scoreboard import write
from state.scoreboard.layout import Subject, Summary
from stream_app.ledger.replica import Replica
from stream_app.worker import metrics
from stream_app.worker.outlet import Outlet
from stream_app.worker.published import Published, item_updates, known_ranges, rater_updates
from stream_app.worker.services import Services

log = logging.getLogger(__name__)

ROWS_PER_SEND = 500
RETRY_SECONDS = 1
SLOW_ROWS, SLOW_SECONDS = 50_000, 1


@dataclass
class _Board:
    not_before: float = 0.0
    seconds: float = 0.0
    """How long its last pass took."""
    running_since: float | None = None
    """While a pass is queued or running, the time of the oldest change that it covers."""
    failure: str | None = None
    republish: bool = True
    definition: Definition | None = None
    memory: dict[str, Any] = field(default_factory=dict)
    published: dict[Subject, Published] = field(default_factory=dict)


class Refresher:
    def __init__(
        self, services: Services, journal: Journal, replica: Replica, lock: asyncio.Lock, outlet: Outlet
    ) -> None:
        self._services, self._journal, self._lock, self._outlet = services, journal, lock, outlet
        self._replica, self._engine = replica, replica.engine
        self._rosters: dict[Subject, Roster] = {"item": replica.engine.items, "rater": replica.engine.raters}
        self._boards: defaultdict[str, _Board] = defaultdict(_Board)
        self._changed: dict[str, float] = {}
        self._urgent: set[str] = set()
        self.started = False

    def mark(self, boards: Iterable[str]) -> None:
        now = time.time()
        for board in boards:
            if board not in self._changed and self._engine.boards.find(board):
                self._changed[board] = now

    def hurry(self, board: str) -> None:
        """Somebody is waiting to hear how the board's next pass goes."""
        self.mark([board])
        self._urgent.add(board)
        self._boards[board].failure = None

    def republish(self) -> None:
        """Refresh every board, and publish all of it whether or not it has moved."""
        self.started = True
        for state in self._boards.values():
            state.republish = True
        self.mark(self._engine.boards.names(np.arange(1, self._engine.boards.size)))

    def take_due(self) -> Iterator[tuple[str, bool]]:
        """The boards to refresh now, and whether each will be slow. `refresh` must follow for each."""
        now = time.monotonic()
        for board in list(self._changed) if self.started else ():
            state = self._boards[board]
            if state.running_since is None and (now >= state.not_before or board in self._urgent):
                state.running_since = self._changed[board]
                yield board, state.seconds > SLOW_SECONDS or self._engine.size(board) > SLOW_ROWS

    def waiting(self) -> dict[str, float]:
        running = {name: state.running_since for name, state in self._boards.items() if state.running_since}
        return self._changed | running

    def failures(self) -> dict[str, str]:
        return {name: state.failure for name, state in self._boards.items() if state.failure}

    async def refresh(self, board: str) -> None:
        """A pass that fails leaves the board's scores as they were, and is tried again."""
        state, started = self._boards[board], time.monotonic()
        pause = self._services.settings.refresh_seconds
        try:
            if not self._outlet.closed:
                await self._refresh(board, state)
            state.failure = None
        except KafkaError:
            raise
        except Exception as error:
            if not isinstance(error, FencedError | RedisError):  # The shard deals with those.
                _note_failure(board, state, error)
            self._changed[board], pause = state.running_since or time.time(), max(pause, RETRY_SECONDS)
        state.seconds, state.running_since = time.monotonic() - started, None
        # A slow board rests for as long as it ran, so that it leaves time for the others.
        state.not_before = started + max(pause, 2 * state.seconds)
        metrics.PASS_DURATION.observe(state.seconds)

    async def _refresh(self, board: str, state: _Board) -> None:
        async with self._lock:
            del self._changed[board]
            self._urgent.discard(board)
            self._prepare(board, state)
            taken = self._take_snapshot(board, state.definition) if state.definition else None
        store, epoch = self._services.store, self._journal.epoch
        if taken is None:
            for subject, published in state.published.items():
                await self._bury(board, subject, published.advance(np.zeros(0, int), {}, {})[1])
            await write.remove(store, self._journal.partition, epoch, board)
            return
        snapshot, summary = taken
        verdict, sections, (items, raters) = await asyncio.to_thread(self._compute, state, snapshot, summary)
        await self._announce(board, "item", snapshot.item_key, *items, verdict)
        await self._announce(board, "rater", snapshot.rater_key, *raters, verdict)
        summary.method, summary.notes, summary.seconds = (
            verdict.method,
            verdict.notes,
            time.time() - summary.time,
        )
        await write.replace(store, epoch, summary, sections)

    def _prepare(self, board: str, state: _Board) -> None:
        definition = self._engine.boards.definition(board)
        if definition != state.definition:
            state.definition, state.memory, state.republish = definition, {}, True
        if state.republish:
            row = self._engine.boards.find(board) or 0
            state.published = {
                subject: Published(roster.on_board(row)) for subject, roster in self._rosters.items()
            }
            state.republish = False

    def _take_snapshot(self, board: str, definition: Definition) -> tuple[Ratings | Rankings, Summary]:
        snapshot = self._engine.snapshot(board)
        return snapshot, Summary(
            board=board,
            definition=definition,
            count=len(snapshot.rater),
            items=snapshot.n_items,
            raters=snapshot.n_raters,
            replaced=self._engine.replaced(board),
            banned=len(self._engine.banned(board)),
            partition=self._journal.partition,
            offset=self._replica.position.offset,
            time=time.time(),
        )

    def _compute(
        self, state: _Board, snapshot: Ratings | Rankings, summary: Summary
    ) -> tuple[Verdict, write.Sections, list[tuple[Ints, Ints]]]:
        """The part that runs off the event loop. Of the engine it reads only ids, which never change."""
        verdict = run_pass(snapshot, summary.definition, memory=state.memory)
        state.memory = {name: fit.memory for name, fit in verdict.fits.items()}
        sections = write.pack(*self._engine.ids(snapshot), verdict, snapshot)
        item_ranges, rater_ranges = known_ranges(summary.definition, verdict)
        items = state.published["item"].advance(snapshot.item_key, verdict.items, item_ranges)
        raters = state.published["rater"].advance(snapshot.rater_key, verdict.raters, rater_ranges)
        return verdict, sections, [items, raters]

    async def _announce(
        self, board: str, subject: Subject, keys: Ints, moved: Ints, gone: Ints, verdict: Verdict
    ) -> None:
        updates: Callable[..., list[Any]] = item_updates if subject == "item" else rater_updates
        for rows in portions(moved, ROWS_PER_SEND):
            ids, version = self._rosters[subject].ids(keys.take(rows)), self._outlet.next_version()
            await self._outlet.publish(
                version, [(board, subject, each) for each in ids], updates(board, ids, rows, verdict, version)
            )
        await self._bury(board, subject, gone)

    async def _bury(self, board: str, subject: Subject, gone: Ints) -> None:
        for keys in portions(gone, ROWS_PER_SEND):
            ids = self._rosters[subject].ids(keys)
            await self._outlet.publish(
                self._outlet.next_version(), [(board, subject, each) for each in ids], [None] * len(ids)
            )


def _note_failure(board: str, state: _Board, error: Exception) -> None:
    failure = f"{type(error).__name__}: {error}"
    metrics.PASS_FAILURES.inc()
    log.error("board %r: its pass failed: %s", board, failure, exc_info=failure != state.failure)
    state.failure, state.memory, state.republish = failure, {}, True
