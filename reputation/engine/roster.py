"""The raters, or the items, of every board: their ids, and a numbered row for each."""

import secrets
from collections.abc import Callable
from typing import Any

import numpy as np

from reputation.engine.lists import Lists, append
from reputation.engine.tables import Marks, RecordTable
from reputation.events.fields import Fields
from reputation.kernels.arrays import Bytes, Ints, extent
from reputation.kernels.compiled import in_place, inlined, prefetch
from reputation.kernels.packed_ids import END, PackedIds

PAGE = np.dtype([("text", "V64")])
"""The text of the ids is saved in pages of this size."""

_SEED = np.uint64(secrets.randbits(64))
"""Random, so that nobody can choose ids that collide. No result depends on it."""
_SCRAMBLE, _HALF = np.uint64(0x9E3779B97F4A7C15), np.uint64(32)
_AHEAD = 8


class Roster(RecordTable):
    """One id on two boards has two rows.

    Ids are found through an open-addressed hash table, whose slots hold a hash and a row number plus one.
    A `dict` would wait on memory three times for each, and that was the largest cost of an event.
    """

    def __init__(self, dtype: np.dtype[Any], fields: Fields | None = None) -> None:
        super().__init__(dtype, fields)
        self.pages = RecordTable(PAGE)
        self.moved = Marks()
        """The rows whose live values have changed."""
        self._text_size = 0
        self._slots: Ints = np.zeros((0, 2), np.uint32)
        self._by_board = Lists.empty()

    def ids(self, rows: Ints) -> list[str]:
        """A row's id never changes, so any thread may ask."""
        return PackedIds.gather(self.pages.rows.view(np.uint8), self.rows["id_start"][rows]).tolist()

    def find(self, board: int, id_: str) -> int | None:
        (row,) = self.find_all(np.array([board]), [id_]).tolist()
        return None if row < 0 else int(row)

    def find_all(self, board: Ints, ids: list[str]) -> Ints:
        """The row for each id on its board, or -1."""
        return self._look_up(board, PackedIds.of(ids), enrol=False)

    def on_board(self, board: int) -> Ints:
        return self._by_board.of(board).astype(np.int32)

    def enrol(self, board: Ints, ids: PackedIds) -> Ints:
        """The row for each id on its board, made if need be."""
        size, first_page = self.size, self._text_size // PAGE.itemsize
        rows = self._look_up(board, ids, enrol=True)
        if self.size > size:
            self.pages.grow_to(-(-self._text_size // PAGE.itemsize))
            self.pages.unsaved.add(np.arange(first_page, self.pages.size))
            self.unsaved.add(np.arange(size, self.size))
        return rows

    def freeze_attributes(self, board: int) -> Callable[[Ints], dict[str, Any]]:
        """Copy a board's attributes. The result gives them for some of its rows, in any thread."""
        rows = self.on_board(board) if self.attributes else np.zeros(0, int)
        columns = self.read_attributes(rows)
        return lambda keys: {name: each[np.searchsorted(rows, keys)] for name, each in columns.items()}

    def touch(self, rows: Ints) -> None:
        self.unsaved.add(rows)
        self.moved.add(rows)

    def reindex(self) -> None:
        """Enrolling the same ids in the same order puts each back in its row."""
        rows = self.rows[: self.size]
        ids, self.size = PackedIds.gather(self.pages.rows.view(np.uint8), rows["id_start"]), 0
        self._look_up(rows["board"], ids, enrol=True)

    def _look_up(self, board: Ints, ids: PackedIds, enrol: bool) -> Ints:
        board, rows = board.astype(np.uint32), np.empty(len(board), np.int32)
        self._make_room(board, len(ids.text))
        hashes, starts = np.empty(len(board), np.uint32), np.empty(len(board), np.uint32)
        _hash(_SEED, board, ids.text, hashes, starts)
        tables = self._slots, self.rows, self.pages.rows.view(np.uint8), self._by_board
        self.size, self._text_size = _find(
            *tables, self.size, self._text_size, board, ids.text, hashes, starts, enrol, rows
        )
        return rows

    def _make_room(self, board: Ints, text_size: int) -> None:
        """Enough, should every id be new."""
        most = self.size + len(board)
        self.reserve(most)
        self.pages.reserve((self._text_size + text_size) // PAGE.itemsize + 1)
        self._by_board = self._by_board.with_room(extent(board), most)
        if 2 * most > len(self._slots):
            old, self._slots = self._slots, np.zeros((1 << (2 * most).bit_length(), 2), np.uint32)
            _move_slots(old, self._slots)


@in_place
def _hash(seed: Any, board: Ints, text: Bytes, hashes: Ints, starts: Ints) -> None:
    place = 0
    for each in range(len(board)):
        starts[each], mixed = place, (seed ^ np.uint64(board[each])) * _SCRAMBLE
        while text[place] != END:
            mixed = (mixed ^ (mixed >> _HALF) ^ np.uint64(text[place])) * _SCRAMBLE
            place += 1
        hashes[each] = mixed >> _HALF
        place += 1


@in_place
def _move_slots(old: Ints, slots: Ints) -> None:
    for each in range(len(old)):
        if old[each, 1]:
            slot = old[each, 0] & (len(slots) - 1)
            while slots[slot, 1]:
                slot = (slot + 1) & (len(slots) - 1)
            slots[slot, 0], slots[slot, 1] = old[each, 0], old[each, 1]


@in_place
def _find(
    slots: Ints, records: Any, known: Bytes, by_board: Lists, size: int, known_size: int,
    board: Ints, text: Bytes, hashes: Ints, starts: Ints, enrol: bool, rows: Ints,
) -> tuple[int, int]:  # fmt: skip
    """Fill in `rows`, with -1 for an id that is missing. Returns the new `size` and `known_size`."""
    mask = len(slots) - 1
    for each in range(len(rows)):
        if each + 3 * _AHEAD < len(rows):  # A slot leads to a record, and that to its text.
            prefetch(slots, hashes[each + 3 * _AHEAD] & mask)
            prefetch(records, max(np.int64(slots[hashes[each + 2 * _AHEAD] & mask, 1]) - 1, 0))
            prefetch(known, records[max(np.int64(slots[hashes[each + _AHEAD] & mask, 1]) - 1, 0)].id_start)
        slot = hashes[each] & mask
        while slots[slot, 1]:
            if slots[slot, 0] == hashes[each]:
                record = records[slots[slot, 1] - 1]
                if record.board == board[each] and _same(known, record.id_start, text, starts[each]):
                    break
            slot = (slot + 1) & mask
        if enrol and not slots[slot, 1]:
            records[size].board, records[size].id_start = board[each], known_size
            known_size = _append_id(known, known_size, text, starts[each])
            append(by_board, board[each], size)
            size += 1
            slots[slot, 0], slots[slot, 1] = hashes[each], size
        rows[each] = np.int64(slots[slot, 1]) - 1
    return size, known_size


@inlined
def _same(one: Bytes, one_start: int, other: Bytes, other_start: int) -> bool:
    length = 0
    while one[one_start + length] == other[other_start + length] != END:
        length += 1
    return bool(one[one_start + length] == other[other_start + length])


@inlined
def _append_id(known: Bytes, size: int, text: Bytes, start: int) -> int:
    for place in range(start, len(text)):
        known[size] = text[place]
        size += 1
        if text[place] == END:
            break
    return size
