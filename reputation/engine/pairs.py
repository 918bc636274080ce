"""Finds the row of a rater and item pair: an open-addressed hash table of row numbers plus one."""

import numpy as np

from reputation.engine.tables import RecordTable
from reputation.kernels.arrays import Ints, Records
from reputation.kernels.compiled import in_place, inlined, prefetch

_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing
_AHEAD = 16


class Pairs:
    def __init__(self) -> None:
        self._slots: Ints = np.zeros(0, np.int32)

    def reserve(self, ratings: RecordTable, size: int) -> None:
        if 2 * size > len(self._slots):
            self._slots = np.zeros(1 << (2 * size).bit_length(), np.int32)
            _index(self._slots, ratings.rows, ratings.size)

    def place(self, ratings: RecordTable, rater: Ints, item: Ints) -> Ints:
        """The row of each pair. New pairs get empty rows, in order of arrival."""
        ratings.reserve(ratings.size + len(rater))
        self.reserve(ratings, ratings.size + len(rater))
        rows = np.empty(len(rater), np.uint32)
        ratings.size = _place(self._slots, ratings.rows, ratings.size, rater, item, rows)
        return rows


@inlined
def _first_slot(slots: Ints, rater: int, item: int) -> int:
    key = (np.uint64(rater) << np.uint64(32) | np.uint64(item)) * _SCRAMBLE
    key = (key ^ key >> np.uint64(32)) * _SCRAMBLE
    return int(np.int64(key >> np.uint64(32))) & (len(slots) - 1)


@in_place
def _index(slots: Ints, ratings: Records, size: int) -> None:
    for row in range(size):
        slot = _first_slot(slots, ratings[row].rater, ratings[row].item)
        while slots[slot]:
            slot = (slot + 1) & (len(slots) - 1)
        slots[slot] = row + 1


@in_place
def _place(slots: Ints, ratings: Records, size: int, rater: Ints, item: Ints, rows: Ints) -> int:
    for event in range(len(rows)):
        if event + _AHEAD < len(rows):
            prefetch(slots, _first_slot(slots, rater[event + _AHEAD], item[event + _AHEAD]))
            prefetch(
                ratings, slots[_first_slot(slots, rater[event + _AHEAD // 2], item[event + _AHEAD // 2])] - 1
            )
        slot = _first_slot(slots, rater[event], item[event])
        while slots[slot]:
            rating = ratings[slots[slot] - 1]
            if rating.rater == rater[event] and rating.item == item[event]:
                break
            slot = (slot + 1) & (len(slots) - 1)
        else:
            rating = ratings[size]
            rating.rater, rating.item, rating.value, rating.time = rater[event], item[event], np.nan, -np.inf
            size += 1
            slots[slot] = size
        rows[event] = slots[slot] - 1
    return size
