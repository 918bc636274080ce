"""Numbers ids that are small integers, by a table with a place for each. Hashing takes five times as long."""

import numpy as np
import polars as pl

from reputation.engine.tables import with_room
from reputation.files.cells.buffer import Buffer
from reputation.kernels.arrays import Ints, extent
from reputation.kernels.compiled import in_place, prefetch
from reputation.model.table import LazyIds

PLACES_PER_ROW = 2
"""Larger ids would make the table take more memory than the column."""
_AHEAD = 16


class IntegerIds:
    def __init__(self, expected: int) -> None:
        self._table, self._distinct = np.zeros(0, np.int32), Buffer(np.uint32)
        self._expected, self._rows = expected, 0

    def number(self, cells: pl.Series) -> Ints | None:
        """Each cell's place among the distinct ones, unless some cell is not such an id."""
        self._rows += len(cells)
        ids = _as_integers(cells)
        if ids is None or (size := extent(ids)) > PLACES_PER_ROW * max(self._expected, self._rows):
            return None
        self._table = with_room(self._table, size)
        numbers, new, known = np.empty(len(ids), np.int32), np.empty_like(ids), len(self._distinct.filled)
        self._distinct.add(new[: _number(ids, self._table, known, numbers, new)])
        return numbers

    def names(self) -> LazyIds:
        """The distinct ids as text, in order of first appearance."""
        distinct = self._distinct.filled
        return LazyIds(len(distinct), lambda: pl.Series(distinct).cast(pl.String).to_list())


def _as_integers(cells: pl.Series) -> Ints | None:
    """Only if each is written in the shortest way, since `007` and `+7` are not the id 7."""
    if not (cells.dtype == pl.String or cells.dtype.is_integer()):
        return None
    if (parsed := cells.cast(pl.UInt32, strict=False)).has_nulls():
        return None
    ids = parsed.to_numpy(writable=True)
    return ids if cells.dtype != pl.String or cells.str.len_bytes().sum() == _count_digits(ids) else None


@in_place
def _count_digits(ids: Ints) -> int:
    digits, power = len(ids), 1
    for _ in range(9):
        power *= 10
        for row in range(len(ids)):
            digits += ids[row] >= power
    return digits


@in_place
def _number(ids: Ints, table: Ints, known: int, numbers: Ints, new: Ints) -> int:
    """The table holds each id's number plus one. Returns how many ids were `new`."""
    count = 0
    for row in range(len(ids)):
        prefetch(table, ids[min(row + _AHEAD, len(ids) - 1)])
        if not table[ids[row]]:
            new[count] = ids[row]
            count += 1
            table[ids[row]] = known + count
        numbers[row] = table[ids[row]] - 1
    return count
