"""Decides when each of a shard's boards is due a batch pass, and keeps track of how they went."""

import asyncio
import logging
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from aiokafka.errors import KafkaError
from redis.exceptions import RedisError

from state.errors import FencedError
from state.journal import Journal
from stream_app.ledger.replica import Replica
from stream_app.worker.publishing.board_pass import BoardPass, FrozenBoard
from stream_app.worker.publishing.output_partition import OutputPartition
from stream_app.worker.runtime import heap, metrics

log = logging.getLogger(__name__)

RETRY_SECONDS = 1
BACKLOG_INTERVALS = 3
"""While a backlog drains, a pass would be out of date at once. So it waits, but for no longer than this."""
SLOW_ROWS, SLOW_SECONDS = 50_000, 1
HUGE_ROWS = 1_000_000


class Due(NamedTuple):
    board: str
    is_slow: bool
    urgent: bool


@dataclass
class _Schedule:
    board_pass: BoardPass
    not_before: float = 0.0
    seconds: float = 0.0
    """How long its last pass took."""
    urgent: bool = False
    tried: bool = False


class Refresher:
    def __init__(
        self, interval: float, journal: Journal, replica: Replica, lock: asyncio.Lock, output: OutputPartition
    ) -> None:
        self._interval, self._lock, self._engine = interval, lock, replica.engine
        self._new_pass = partial(BoardPass, replica=replica, journal=journal, output=output)
        self._schedules: dict[str, _Schedule] = {}
        # Each with the time of the oldest change that its scores lack:
        self._changed: dict[str, float] = {}
        self._queued: dict[str, float] = {}
        self._running: dict[str, float] = {}
        self.failures: dict[str, str] = {}
        self.unstored: dict[str, RedisError] = {}
        """Those of the failures in which Redis did not take the scores."""
        self.started = False

    def mark(self, boards: Iterable[str]) -> None:
        now = time.time()
        for board in boards:
            if board not in self._changed and board not in self._queued and self._engine.boards.find(board):
                self._changed[board] = now
                if board not in self._schedules:
                    self._schedules[board] = _Schedule(self._new_pass(board))

    def hurry(self, board: str) -> None:
        """Somebody is waiting to hear how the board's next pass goes."""
        self.mark([board])
        if board in self._queued:  # Take it out, so that it can go in again at the front.
            self._changed[board] = self._queued.pop(board)
        self._schedules[board].urgent = True
        self.failures.pop(board, None)

    def republish(self) -> None:
        """Refresh every board, and publish all of it whether or not it has moved."""
        self.started = True
        self.mark(self._engine.boards.names(np.arange(1, self._engine.boards.size)))
        for schedule in self._schedules.values():
            schedule.board_pass.afresh = True

    def waiting(self) -> dict[str, float]:
        return self._changed | self._queued | self._running

    def untried(self) -> set[str]:
        """The boards that have had no pass, or only such as Redis did not take."""
        return {board for board, schedule in self._schedules.items() if not schedule.tried}

    def take_due(self, behind: bool) -> Iterator[Due]:
        """The boards to queue now. `refresh` must follow for each."""
        now, overdue = time.monotonic(), time.time() - BACKLOG_INTERVALS * self._interval
        for board, since in list(self._changed.items()) if self.started else ():
            schedule = self._schedules[board]
            is_due = now >= schedule.not_before and (since < overdue or not behind)
            if board not in self._running and (is_due or schedule.urgent):
                self._queued[board] = self._changed.pop(board)
                is_slow = schedule.seconds > SLOW_SECONDS or self._engine.size(board) > SLOW_ROWS
                yield Due(board, is_slow, schedule.urgent)

    async def refresh(self, board: str) -> None:
        """A pass that fails leaves the board's scores as they were, and is tried again."""
        if board not in self._queued:  # It has been hurried past its place in the queue.
            return
        self._running[board] = self._queued.pop(board)
        schedule, started, pause = self._schedules[board], time.monotonic(), self._interval
        try:
            await schedule.board_pass.run(await self._freeze(board))
            self.failures.pop(board, None)
            self.unstored.pop(board, None)
            schedule.tried = True
        except KafkaError:
            raise
        except Exception as error:
            if not isinstance(error, FencedError):  # The shard's monitor meets that too.
                self._note_failure(board, error)
            self._changed[board], pause = self._running[board], max(pause, RETRY_SECONDS)
        del self._running[board]
        schedule.seconds = time.monotonic() - started
        # A slow board rests for as long as it ran, so that it leaves time for the others.
        schedule.not_before = started + max(pause, 2 * schedule.seconds)
        metrics.PASS_DURATION.observe(schedule.seconds)
        if self._engine.size(board) > HUGE_ROWS:
            await asyncio.to_thread(heap.release)

    async def _freeze(self, board: str) -> FrozenBoard | None:
        async with self._lock:
            self._changed.pop(board, None)
            self._schedules[board].urgent = False
            return self._schedules[board].board_pass.freeze()

    def _note_failure(self, board: str, error: Exception) -> None:
        failure = f"{type(error).__name__}: {error}"
        metrics.PASS_FAILURES.inc()
        schedule = self._schedules[board]
        if isinstance(error, RedisError):  # The monitor logs it, once for all the shard's boards.
            self.unstored[board] = error
        else:
            is_new = failure != self.failures.get(board)
            log.error("board %r: its pass failed: %s", board, failure, exc_info=is_new)
            self.unstored.pop(board, None)
            schedule.board_pass.afresh = schedule.tried = True
        if not schedule.urgent:  # A command has come since, and may have mended the cause.
            self.failures[board] = failure
