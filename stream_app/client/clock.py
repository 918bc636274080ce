"""Gives each event its time, so that sending it again can never undo a later one."""

import math
import time
from collections.abc import Mapping
from typing import Any

import msgspec


class Clock:
    """No two of its times are equal, since of two events with one time the later arrival wins."""

    def __init__(self) -> None:
        self._last = 0.0

    def stamp(self, event: Any) -> Any:
        """The event if it has a time, or else a copy that has."""
        if isinstance(event, msgspec.Struct):
            undated = getattr(event, "time", True) is None
            return msgspec.structs.replace(event, time=self._tick()) if undated else event
        if isinstance(event, Mapping) and event.get("time") is None:
            return {**event, "time": self._tick()}
        return event

    def _tick(self) -> float:
        self._last = now if (now := time.time()) > self._last else math.nextafter(self._last, math.inf)
        return self._last
