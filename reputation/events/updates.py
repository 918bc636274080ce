"""The updates that go out, as they appear on the wire."""

from typing import TypeAlias

import msgspec

Version: TypeAlias = tuple[int, int]
"""Epoch and sequence. Of two updates with one key, the higher version is the newer."""


class LiveItem(msgspec.Struct, gc=False):
    """An item as of its latest rating. `score`, `low` and `high` estimate the next pass's, or are null."""

    board: str
    item: str
    count: int
    mean: float
    mizzaro: float
    steadiness: float
    version: Version
    score: float | None = None
    low: float | None = None
    high: float | None = None


class LiveRater(msgspec.Struct, gc=False):
    """A rater as of their own latest event."""

    board: str
    rater: str
    count: int
    mizzaro: float
    steadiness: float
    version: Version


class ItemScore(msgspec.Struct, gc=False, omit_defaults=True):
    """An item after a batch pass. Sort by `component`, then `score`. `low` to `high` is a 90% interval."""

    board: str
    item: str
    count: int
    score: float
    low: float | None
    high: float | None
    methods: dict[str, float]
    version: Version
    component: int | None = None
    win_rate: float | None = None
    known: bool | None = None


class RaterScore(msgspec.Struct, gc=False, omit_defaults=True):
    """A rater after a batch pass. `reputation` runs from 0 to 1."""

    board: str
    rater: str
    count: int
    reputation: float
    flags: tuple[str, ...]
    methods: dict[str, float]
    version: Version
    bias: float | None = None
    noise: float | None = None
    group: int | None = None
    trusted: bool | None = None
    known_count: int | None = None
    known_error: float | None = None


def removal(board: str, subject: str, id_: str, version: Version) -> dict[str, object]:
    """What stands for a tombstone where updates have no key: in `watch`, and in server-sent events."""
    return {"board": board, subject: id_, "removed": True, "version": version}
