"""Decides when each of a shard's boards is due a batch pass, and keeps track of how they went."""

import asyncio
import logging
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from aiokafka.errors import KafkaError
from redis.exceptions import RedisError

from state.errors import FencedError
from state.journal import Journal
from stream_app.ledger.replica import Replica
from stream_app.worker import heap, metrics
from stream_app.worker.board_pass import BoardPass, Frozen
from stream_app.worker.outlet import Outlet

log = logging.getLogger(__name__)

RETRY_SECONDS = 1
BACKLOG_INTERVALS = 3
"""While a backlog drains, a pass would be out of date at once. So it waits, but for no longer than this."""
SLOW_ROWS, SLOW_SECONDS = 50_000, 1
HUGE_ROWS = 1_000_000


@dataclass
class _Board:
    work: BoardPass
    not_before: float = 0.0
    seconds: float = 0.0
    """How long its last pass took."""
    urgent: bool = False


class Refresher:
    def __init__(
        self, interval: float, journal: Journal, replica: Replica, lock: asyncio.Lock, outlet: Outlet
    ) -> None:
        self._interval, self._journal, self._lock, self._outlet = interval, journal, lock, outlet
        self._replica, self._engine = replica, replica.engine
        self._boards: dict[str, _Board] = {}
        # Each with the time of the oldest change that its scores lack:
        self._changed: dict[str, float] = {}
        self._running: dict[str, float] = {}
        self.failures: dict[str, str] = {}
        self.started = False

    def mark(self, boards: Iterable[str]) -> None:
        now = time.time()
        for board in boards:
            if board not in self._changed and self._engine.boards.find(board):
                self._changed[board] = now
                if board not in self._boards:
                    self._boards[board] = _Board(BoardPass(board, self._replica, self._journal, self._outlet))

    def hurry(self, board: str) -> None:
        """Somebody is waiting to hear how the board's next pass goes."""
        self.mark([board])
        self._boards[board].urgent = True
        self.failures.pop(board, None)

    def republish(self) -> None:
        """Refresh every board, and publish all of it whether or not it has moved."""
        self.started = True
        self.mark(self._engine.boards.names(np.arange(1, self._engine.boards.size)))
        for state in self._boards.values():
            state.work.afresh = True

    def waiting(self) -> dict[str, float]:
        return self._changed | self._running

    def take_due(self, behind: bool) -> Iterator[tuple[str, bool]]:
        """The boards to refresh now, and whether each will be slow. `refresh` must follow for each."""
        now, overdue = time.monotonic(), time.time() - BACKLOG_INTERVALS * self._interval
        for board, since in list(self._changed.items()) if self.started else ():
            state = self._boards[board]
            is_due = now >= state.not_before and (since < overdue or not behind)
            if board not in self._running and (is_due or state.urgent):
                self._running[board] = since
                yield board, state.seconds > SLOW_SECONDS or self._engine.size(board) > SLOW_ROWS

    async def refresh(self, board: str) -> None:
        """A pass that fails leaves the board's scores as they were, and is tried again."""
        if self._outlet.closed:
            return
        state, started, pause = self._boards[board], time.monotonic(), self._interval
        try:
            await state.work.run(await self._freeze(board))
            self.failures.pop(board, None)
        except KafkaError:
            raise
        except Exception as error:
            if not isinstance(error, FencedError | RedisError):  # The shard deals with those.
                self._note_failure(board, error)
            self._changed[board], pause = self._running[board], max(pause, RETRY_SECONDS)
        del self._running[board]
        state.seconds = time.monotonic() - started
        # A slow board rests for as long as it ran, so that it leaves time for the others.
        state.not_before = started + max(pause, 2 * state.seconds)
        metrics.PASS_DURATION.observe(state.seconds)
        if self._engine.size(board) > HUGE_ROWS:
            await asyncio.to_thread(heap.release)

    async def _freeze(self, board: str) -> Frozen | None:
        async with self._lock:
            del self._changed[board]
            self._boards[board].urgent = False
            return self._boards[board].work.freeze()

    def _note_failure(self, board: str, error: Exception) -> None:
        failure = f"{type(error).__name__}: {error}"
        metrics.PASS_FAILURES.inc()
        log.error(
            "board %r: its pass failed: %s", board, failure, exc_info=failure != self.failures.get(board)
        )
        self._boards[board].work.afresh = True
        if not self._boards[board].urgent:  # A command has come since, and may have mended the cause.
            self.failures[board] = failure
