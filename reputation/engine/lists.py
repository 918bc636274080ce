"""Many append-only lists of row numbers in one array, for compiled code.

Each list is contiguous, and moves to a block twice the size when it fills one. All the blocks that a
list has ever had add up to less than four times its length, so room for that never runs out.
"""

from typing import NamedTuple, Self

import numpy as np

from reputation.engine.tables import with_room
from reputation.kernels.arrays import Ints
from reputation.kernels.compiled import compiler, inlined

START, LENGTH = 0, 1


class Lists(NamedTuple):
    heads: Ints
    """The start and length of each list."""
    blocks: Ints
    """The first element counts those in use after it."""

    @classmethod
    def empty(cls) -> Self:
        return cls(np.zeros((0, 2), np.uint32), np.zeros(1, np.uint32))

    def with_room(self, lists: int, entries: int) -> Self:
        if lists <= len(self.heads) and 4 * entries < len(self.blocks):
            return self
        used = int(self.blocks[0]) + 1
        return type(self)(with_room(self.heads, lists), with_room(self.blocks, 4 * entries + 1, used))

    def of(self, owner: int) -> Ints:
        if owner >= len(self.heads):
            return self.blocks[:0]
        start, length = self.heads[owner].tolist()
        return self.blocks[start : start + length]


@compiler(inline="always")  # An `in_place` function cannot return a view.
def members(lists: Lists, owner: int) -> Ints:
    start = lists.heads[owner, START]
    return lists.blocks[start : start + lists.heads[owner, LENGTH]]


@inlined
def append(lists: Lists, owner: int, row: int) -> None:
    heads, blocks = lists
    start, length = np.int64(heads[owner, START]), np.int64(heads[owner, LENGTH])
    if length & (length - 1) == 0:
        moved = np.int64(blocks[0]) + 1
        blocks[0] += max(1, 2 * length)
        for place in range(length):
            blocks[moved + place] = blocks[start + place]
        heads[owner, START] = start = moved
    blocks[start + length] = row
    heads[owner, LENGTH] = length + 1
