"""Why an event was not used."""

import enum
from typing import NamedTuple


class Cause(enum.StrEnum):
    MALFORMED = "malformed"
    OVERSIZED = "oversized"
    FUTURE = "future"
    UNDECLARED = "undeclared"
    WRONG_KIND = "wrong_kind"
    OFF_SCALE = "off_scale"


class Rejection(NamedTuple):
    row: int
    """The event's place among those that were offered together."""
    cause: Cause
    reason: str
