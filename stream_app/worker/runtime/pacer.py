"""How a worker shares its time between taking events in and publishing."""

import asyncio
import time

UPDATES_PER_SECOND = 80_000
LONGEST_PAUSE = 1.0
BEHIND_SECONDS = 0.3


class Pacer:
    """Under load, live updates pause, and changes to one key merge meanwhile. A backlog comes first."""

    def __init__(self) -> None:
        self._free_at = self._behind_until = 0.0

    @property
    def behind(self) -> bool:
        return time.monotonic() < self._behind_until

    def note_backlog(self) -> None:
        self._behind_until = time.monotonic() + BEHIND_SECONDS

    async def rest(self, updates: int, took: float = 0) -> None:
        """After sending so many live updates, in so many seconds."""
        now = time.monotonic()
        latest, owed = now + LONGEST_PAUSE, min(updates / UPDATES_PER_SECOND, LONGEST_PAUSE) - took
        self._free_at = until = min(max(self._free_at, now) + max(owed, 0), latest)
        while (pause := min(max(until, self._behind_until if updates else 0), latest) - now) > 0.002:
            await asyncio.sleep(pause)
            now += pause
