"""Decides when each of a shard's boards is due a pass or an amendment, and tracks how they went."""

import asyncio
import logging
import math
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
from stream_app.worker.publishing.board_pass import LARGE_ROWS, BoardPass, FrozenBoard
from stream_app.worker.publishing.live import LivePublisher
from stream_app.worker.publishing.output_partition import OutputPartition
from stream_app.worker.publishing.recall import Recalled
from stream_app.worker.runtime import heap, metrics

log = logging.getLogger(__name__)

RETRY_SECONDS = 1
BACKLOG_INTERVALS = 3
"""While a backlog drains, a pass would be out of date at once. So it waits, but for no longer than this."""
SLOW_SECONDS = 1
ROWS_PER_SECOND_DEFERRED, LONGEST_DEFERRAL = 15_000, 600
"""Amendments stand in for a pass for a time in proportion to its cost, which keeps that near 3% of a core."""
HUGE_ROWS = 1_000_000


class Due(NamedTuple):
    board: str
    is_slow: bool
    urgent: bool
    amend: bool = False


@dataclass
class _Schedule:
    board_pass: BoardPass
    not_before: float = 0.0
    seconds: float = 0.0
    """How long its last pass took."""
    urgent: bool = False
    tried: bool = False
    deferrable: bool = True
    amend_not_before: float = 0.0
    """Infinite while an amendment is queued or under way."""
    suspect_not_before: float = 0.0
    suspect_pause: float = 0.0


class Refresher:
    def __init__(
        self, interval: float, journal: Journal, replica: Replica, lock: asyncio.Lock,
        output: OutputPartition, live: LivePublisher,
    ) -> None:  # fmt: skip
        self._interval, self._lock, self._engine, self._live = interval, lock, replica.engine, live.scores
        self._new_pass = partial(
            BoardPass, replica=replica, lock=lock, journal=journal, output=output, live=live
        )
        self._schedules: dict[str, _Schedule] = {}
        # Each with the time of the oldest change that its scores lack:
        self._changed: dict[str, float] = {}
        self._queued: dict[str, float] = {}
        self._running: dict[str, float] = {}
        self._unamended: dict[str, float] = {}
        self._deferred: dict[str, float] = {}
        """The boards whose amendments stand in for a pass, and since when."""
        self.failures: dict[str, str] = {}
        self.unstored: dict[str, RedisError] = {}
        """Those of the failures in which Redis did not take the scores."""
        self.started = False

    def mark(self, boards: Iterable[str]) -> None:
        now = time.time()
        for board in boards:
            if board not in self._schedules:
                if not self._engine.boards.find(board):
                    continue
                self._schedules[board] = _Schedule(self._new_pass(board))
            if self._schedules[board].board_pass.is_large:
                self._unamended.setdefault(board, now)
            if board not in self._queued and board not in self._deferred:
                self._changed.setdefault(board, now)

    def hurry(self, board: str) -> None:
        """Somebody is waiting to hear how the board's next pass goes."""
        self.mark([board])
        if board in self._queued:  # Take it out, so that it can go in again at the front.
            self._changed[board] = self._queued.pop(board)
        self._stop_deferring(board)
        self._schedules[board].urgent = True
        self.failures.pop(board, None)

    def republish(self, recalled: Recalled | None = None) -> None:
        """Refresh every board, and publish all of it but what is `recalled` as it should be."""
        self.started = True
        self.mark(self._engine.boards.names(np.arange(1, self._engine.boards.size)))
        for schedule in self._schedules.values():
            schedule.board_pass.afresh = True
            if recalled:
                schedule.board_pass.start_from(recalled)

    def waiting(self) -> dict[str, float]:
        return self._unamended | self._changed | self._queued | self._running

    def untried(self) -> set[str]:
        """The boards that have had no pass, or only such as Redis did not take."""
        return {board for board, schedule in self._schedules.items() if not schedule.tried}

    def take_due(self, behind: bool) -> Iterator[Due]:
        """The boards to queue now. `refresh` must follow for each, or `amend` if it says so."""
        if self.started:
            self._defer()
            latest = time.time() - BACKLOG_INTERVALS * self._interval if behind else math.inf
            yield from self._take_passes(latest)
            yield from self._take_amendments(latest)

    def _defer(self) -> None:
        for board, since in list(self._deferred.items()):
            if not self._can_wait(board, since):
                self._stop_deferring(board)
        for board, since in list(self._changed.items()):
            is_large = self._schedules[board].board_pass.is_large
            if is_large and board not in self._running and self._can_wait(board, since):
                self._deferred[board] = self._changed.pop(board)

    def _can_wait(self, board: str, since: float) -> bool:
        """Suspicion cuts the wait short, less often as it goes on. Its first pass may come too soon."""
        schedule, now = self._schedules[board], time.monotonic()
        if not (schedule.deferrable and schedule.board_pass.can_amend) or self._live.is_stale(board):
            return False
        longest = min(self._engine.size(board) / ROWS_PER_SECOND_DEFERRED, LONGEST_DEFERRAL)
        if self._live.is_suspect(board) and now >= schedule.suspect_not_before:
            last = schedule.suspect_pause if now < schedule.suspect_not_before + longest else 0
            schedule.suspect_pause = min(2 * max(last, self._interval, schedule.seconds), longest / 2)
            schedule.suspect_not_before, schedule.deferrable = now + schedule.suspect_pause, False
        return schedule.deferrable and time.time() < since + longest

    def _stop_deferring(self, board: str) -> None:
        self._schedules[board].deferrable = False
        if self._deferred.pop(board, None) is not None:
            self._changed[board] = self._unamended.get(board, time.time())

    def _take_amendments(self, latest: float) -> Iterator[Due]:
        """A board that is about to have a quick pass needs none."""
        for board, since in list(self._unamended.items()):
            schedule = self._schedules[board]
            if schedule.board_pass.is_writing:
                continue
            is_needed = board in self._deferred or schedule.seconds > SLOW_SECONDS
            if not schedule.board_pass.can_amend:
                del self._unamended[board]
            elif is_needed and time.monotonic() >= schedule.amend_not_before and since < latest:
                schedule.amend_not_before = math.inf
                yield Due(board, is_slow=False, urgent=False, amend=True)

    def _take_passes(self, latest: float) -> Iterator[Due]:
        """A change that came after `latest` is no reason yet."""
        now = time.monotonic()
        for board, since in list(self._changed.items()):
            schedule = self._schedules[board]
            is_due = now >= schedule.not_before and since < latest
            if board not in self._running and (is_due or schedule.urgent):
                self._queued[board] = self._changed.pop(board)
                is_slow = schedule.seconds > SLOW_SECONDS or self._engine.size(board) > LARGE_ROWS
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
            schedule.deferrable = False
        del self._running[board]
        schedule.seconds = time.monotonic() - started
        # A slow board rests for as long as it ran, so that it leaves time for the others.
        schedule.not_before = started + max(pause, 2 * schedule.seconds)
        metrics.PASS_DURATION.observe(schedule.seconds)
        if self._engine.size(board) > HUGE_ROWS:
            await asyncio.to_thread(heap.release)

    async def amend(self, board: str) -> None:
        """If an amendment fails, a pass takes its place."""
        schedule, started = self._schedules[board], time.monotonic()
        self._unamended.pop(board, None)
        try:
            await schedule.board_pass.amend()
        except KafkaError:
            raise
        except Exception as error:
            if not isinstance(error, FencedError):
                self._note_failure(board, error)
            schedule.board_pass.stop_amending()
        if not schedule.board_pass.can_amend:
            self.mark([board])
        schedule.amend_not_before = started + self._interval

    async def _freeze(self, board: str) -> FrozenBoard | None:
        async with self._lock:
            schedule = self._schedules[board]
            self._changed.pop(board, None)
            if schedule.seconds <= SLOW_SECONDS:
                self._unamended.pop(board, None)
            schedule.urgent, schedule.deferrable = False, True
            return schedule.board_pass.freeze()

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
