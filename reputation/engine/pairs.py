"""Finds a rating's row from the two numbers that begin its record, such as its rater and its item.

It is an open-addressed hash table of row numbers plus one.
"""

import math

import numpy as np

from reputation.engine.tables import RecordTable
from reputation.kernels.arrays import Ints
from reputation.kernels.compiled import in_place, inlined, prefetch

_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing
_AHEAD = 16


class Pairs:
    def __init__(self) -> None:
        self._slots: Ints = np.zeros(0, np.int32)

    def reserve(self, ratings: RecordTable, size: int) -> None:
        if 2 * size > len(self._slots):
            self._slots = np.zeros(1 << (2 * size).bit_length(), np.int32)
            _index(self._slots, _as_words(ratings), ratings.size)

    def place(self, ratings: RecordTable, first: Ints, second: Ints) -> Ints:
        """The row of each pair. New pairs get empty rows, in order of arrival."""
        known, rows = ratings.size, np.empty(len(first), np.uint32)
        ratings.reserve(known + len(rows))
        self.reserve(ratings, known + len(rows))
        pairs = first.astype(np.int32, copy=False), second.astype(np.int32, copy=False)
        ratings.size = _place(self._slots, _as_words(ratings), known, *pairs, rows)
        new = ratings.rows[known : ratings.size]
        new["value"], new["time"] = math.nan, -math.inf
        return rows


def _as_words(ratings: RecordTable) -> Ints:
    return ratings.rows.view(np.uint32).reshape(-1, ratings.rows.itemsize // 4)


@inlined
def _first_slot(slots: Ints, first: int, second: int) -> int:
    key = (np.uint64(first) << np.uint64(32) | np.uint64(second)) * _SCRAMBLE
    key = (key ^ key >> np.uint64(32)) * _SCRAMBLE
    return int(np.int64(key >> np.uint64(32))) & (len(slots) - 1)


@in_place
def _index(slots: Ints, words: Ints, size: int) -> None:
    for row in range(size):
        slot = _first_slot(slots, words[row, 0], words[row, 1])
        while slots[slot]:
            slot = (slot + 1) & (len(slots) - 1)
        slots[slot] = row + 1


@in_place
def _place(slots: Ints, words: Ints, size: int, first: Ints, second: Ints, rows: Ints) -> int:
    for event in range(len(rows)):
        if event + _AHEAD < len(rows):
            far, near = event + _AHEAD, event + _AHEAD // 2
            prefetch(slots, _first_slot(slots, first[far], second[far]))
            prefetch(words, slots[_first_slot(slots, first[near], second[near])] - 1)
        slot = _first_slot(slots, first[event], second[event])
        while slots[slot]:
            if words[slots[slot] - 1, 0] == first[event] and words[slots[slot] - 1, 1] == second[event]:
                break
            slot = (slot + 1) & (len(slots) - 1)
        else:
            words[size, 0], words[size, 1] = first[event], second[event]
            size += 1
            slots[slot] = size
        rows[event] = slots[slot] - 1
    return size
