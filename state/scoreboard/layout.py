"""How a scoreboard lies in Redis.

A pass writes one immutable run of bytes, cut into string keys, and then points the board's summary at it.
The run is a series of arrays, called sections. For items, and likewise for raters:

    item            one record of the pass's columns per item, in order of id
    item.ids        the ids in UTF-8, end to end; a record's `id_start` and `id_end` point into it
    item.by.NAME    row numbers, best first by the column NAME

And for moderators and `explain`:

    rater.flagged   the row numbers of flagged raters, the busiest first
    groups          one record per coordinated group, the largest first, pointing into the next two
    groups.members  row numbers of raters
    groups.targets  the items on which each group departs most from the other raters
    evidence        one record per row of `item`, pointing into `evidence.bars` and `evidence.witnesses`

A board with criteria has three more, which `criteria.py` describes.

Until the next pass, the items that change are added as amendments, which `amendments.py` describes.
"""

from typing import Any, Literal, TypeAlias

import msgspec
import numpy as np

from reputation.model.definition import Definition

Subject: TypeAlias = Literal["item", "rater"]

SEGMENT_BYTES = 1 << 20
ID_FIELDS = [("id_start", "<u4"), ("id_end", "<u4")]
GROUP = np.dtype([(name, "<u4") for name in ("group", "size", "first", "first_target", "end_target")])


class Section(msgspec.Struct, array_like=True):
    start: int
    length: int
    """In elements."""
    fields: str | list[tuple[str, str]]

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self.fields)


class Summary(msgspec.Struct):
    """A board as of its latest pass. Amendments keep `count`, `items`, `replaced` and `time` current."""

    board: str
    definition: Definition
    count: int
    """Ratings or rankings."""
    items: int
    raters: int
    replaced: int
    banned: int
    partition: int
    offset: int
    """The pass includes every ledger record before this offset."""
    time: float
    """When its snapshot was taken, in Unix seconds."""
    seconds: float = 0.0
    """How long it took."""
    method: str = ""
    """The one that decided."""
    notes: list[str] = []


class Scoreboard(msgspec.Struct):
    summary: Summary
    key: str
    """Segment `n` is the key `{key}:{n}`."""
    segments: int
    sections: dict[str, Section]
    amendments: int = 0
    """How many entries of them there are. They are a list, which is counted as the last segment."""

    @property
    def amendments_key(self) -> str:
        return f"{self.key}:{self.segments - bool(self.amendments)}"
