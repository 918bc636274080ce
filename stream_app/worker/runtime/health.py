"""Whether the worker is alive, and whether it is ready."""

import logging
import time
from collections.abc import Awaitable, Iterator
from contextlib import AbstractContextManager, contextmanager

from aiokafka import TopicPartition
from redis.exceptions import RedisError

log = logging.getLogger(__name__)

SLOW_SECONDS = 5
"""A worker that has waited this long for a server is not ready."""


class Health:
    """Each part of the worker checks in whenever it has moved forward, or has nothing to do."""

    def __init__(self, stall_seconds: float) -> None:
        self._stall_seconds = stall_seconds
        self._checked_in: dict[str, float] = {}
        self._waits: list[tuple[str, float, bool]] = []
        self.unready: dict[str, str] = {"intake": "joining the consumer group"}

    def check_in(self, part: str) -> None:
        self._checked_in[part] = time.monotonic()

    def forget(self, part: str) -> None:
        """Forget a part, and its own parts, which are named after it and a comma."""
        self._checked_in.pop(part, None)
        for each in [each for each in self.unready if each.split(",")[0] == part]:
            del self.unready[each]

    @contextmanager
    def waiting(self, what: str, may_stall: bool = True) -> Iterator[None]:
        """Around whatever retries by itself, and so would never say that it is getting nowhere."""
        self._waits.append(wait := (what, time.monotonic(), may_stall))
        try:
            yield
        finally:
            self._waits.remove(wait)

    def waiting_to_write(self, to: TopicPartition) -> AbstractContextManager[None]:
        """Kafka takes nothing while a partition has no leader, or too few replicas in sync."""
        return self.waiting(f"Kafka to take a write to {to.topic}")

    async def try_redis(self, part: str, request: Awaitable[object]) -> bool:
        """Whether a request got through. Live updates do not need Redis, so they go on without it."""
        try:
            await request
        except RedisError as error:
            self.note(part, error)
            return False
        self.note(part, None)
        return True

    def note(self, part: str, problem: object | None) -> None:
        """A part has a problem, which is logged when it begins, or has none."""
        if problem is None:
            self.unready.pop(part, None)
            return
        if part not in self.unready:
            log.error("%s: %s", part, problem)
        self.unready[part] = str(problem)

    def stalls(self) -> list[str]:
        return self._idle(self._stall_seconds) + self._waited(self._stall_seconds, only_stalls=True)

    def problems(self) -> list[str]:
        slow = self._idle(self._stall_seconds) + self._waited(min(SLOW_SECONDS, self._stall_seconds))
        return slow + [f"{part}: {why}" for part, why in self.unready.items()]

    def _idle(self, seconds: float) -> list[str]:
        idle = {part: time.monotonic() - last for part, last in self._checked_in.items()}
        return [f"{part}: no progress for {gap:.0f} s" for part, gap in idle.items() if gap > seconds]

    def _waited(self, seconds: float, only_stalls: bool = False) -> list[str]:
        waits = [(what, since) for what, since, may_stall in self._waits if may_stall or not only_stalls]
        longest = {what: time.monotonic() - since for what, since in reversed(waits)}
        return [f"waited {gap:.0f} s for {what}" for what, gap in longest.items() if gap > seconds]
