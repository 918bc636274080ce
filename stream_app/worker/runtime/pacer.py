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

    async def rest(self, updates: int) -> None:
        """After sending so many live updates."""
        now = time.monotonic()
        latest = now + LONGEST_PAUSE
        self._free_at = min(max(self._free_at, now) + updates / UPDATES_PER_SECOND, latest)
        if (pause := (latest if self.behind and updates else self._free_at) - now) > 0.002:
            await asyncio.sleep(pause)
