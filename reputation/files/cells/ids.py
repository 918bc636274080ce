"""Columns of ids, as numbers into a list of the distinct ones."""

import secrets
from typing import Any

import msgspec
import numpy as np
import polars as pl
from numpy.typing import NDArray

from reputation.events import limits
from reputation.events.fields import Field
from reputation.files.cells.buffer import Tape
from reputation.files.sheet import Sheet, quoted, trimmed
from reputation.kernels.arrays import Ints, Records
from reputation.kernels.compiled import in_place, inlined, prefetch
from reputation.model.table import Ids

AHEAD = 24
SLOT = np.dtype([("hash", "u8"), ("number", "i4")])
"""`number` is one more than the id's, so that 0 marks a free slot."""


class Numbering:
    """Numbers cells by first appearance, batch after batch, keeping only the distinct ones.

    Cells are told apart by a 64-bit hash, several times faster than Polars's own categories. Its seed is
    random, so ten million ids hold a collision about once in 400,000 runs, and ids cannot be chosen for one.
    """

    def __init__(self, expected: int = 0) -> None:
        self._seed = secrets.randbits(63)
        self._slots, self._size = np.zeros(0, SLOT), 0
        self._distinct: list[pl.Series] = []
        self._numbers = Tape(np.int32, expected)

    def add(self, cells: pl.Series) -> None:
        if 4 * (self._size + len(cells)) > 3 * len(self._slots):
            old, self._slots = self._slots, np.zeros(1 << (2 * (self._size + len(cells))).bit_length(), SLOT)
            _move(old, self._slots)
        number, first = self._numbers.extend(len(cells)), np.empty(len(cells), np.uint32)
        new = _number(self._slots, self._size, cells.hash(self._seed).to_numpy(), number, first)
        self._size += new
        self._distinct.append(cells.gather(first[:new]))

    def finish(self) -> tuple[pl.Series, Ints]:
        return pl.concat(self._distinct), self._numbers.filled


def as_ids(cells: Numbering, role: str, sheet: Sheet, line: Ints, blank: str | None = None) -> Ids:
    """`blank` stands in for an empty cell. Without it, one is an error."""
    distinct, number = cells.finish()
    written = _as_text(distinct, role, sheet)
    names = _tidied(written) if sheet.typed_by_hand else written.replace("", None)
    names = names if blank is None else names.fill_null(blank)
    unusable = (names.str.len_chars() > limits.ID_LENGTH).fill_null(True)
    if unusable.any():
        row = int(unusable.to_numpy()[number].argmax())
        name = names[int(number[row])]
        too_long = f"the {role} {quoted(name)} is over the limit of {limits.ID_LENGTH} characters"
        raise sheet.error(line[row], f"it has no {role}" if name is None else too_long)
    if not names.equals(written):
        merged = Numbering()
        merged.add(names)
        names, renumbered = merged.finish()
        number = renumbered[number]
    return Ids(names.to_list(), number)


def as_optional(cells: Numbering, name: str, field: Field, sheet: Sheet, line: Ints) -> NDArray[Any]:
    """The column of an optional field, checked as the stream checks it. An empty cell takes the default."""
    written, values = as_ids(cells, name, sheet, line, blank=""), []
    for number, cell in enumerate(written.names):
        try:
            values.append(msgspec.convert(cell, field.type, strict=False) if cell else field.default)
        except msgspec.ValidationError as error:
            problem = f"the {name} {quoted(cell)} cannot be used: {error}"
            raise sheet.error(line[np.argmax(written.number == number)], problem) from None
    return field.array(values).take(written.number)


def _as_text(ids: pl.Series, role: str, sheet: Sheet) -> pl.Series:
    if ids.dtype.is_float():  # pandas makes floats of whole numbers that have a gap among them.
        return ids.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    try:
        return ids.cast(pl.String)
    except pl.exceptions.PolarsError:
        raise sheet.error(1, f"the {role} must be text or a number, not {ids.dtype}") from None


def _tidied(names: pl.Series) -> pl.Series:
    names = trimmed(names)
    return names if names.str.len_bytes().equals(names.str.len_chars()) else names.str.normalize("NFC")


@inlined
def _home(slots: Records, code: int) -> int:
    """By the top bits, so that a table moves to a larger one from start to end."""
    return int(np.int64(code >> np.uint64(33))) * len(slots) >> 31


@inlined
def _probe(slots: Records, code: int) -> Any:
    """The slot that holds this hash, or else the free one that it should take."""
    place = _home(slots, code)
    while slots[place].number and slots[place].hash != code:
        place = (place + 1) & (len(slots) - 1)
    return slots[place]


@in_place
def _move(old: Records, slots: Records) -> None:
    for held in old:
        if held.number:
            slot = _probe(slots, held.hash)
            slot.hash, slot.number = held.hash, held.number


@in_place
def _number(slots: Records, size: int, hashes: Ints, number: Ints, first: Ints) -> int:
    """Fill in each row's number and the first row of each new id, and return how many are new."""
    new = 0
    for row, code in enumerate(hashes):
        prefetch(slots, _home(slots, hashes[min(row + AHEAD, len(hashes) - 1)]))
        slot = _probe(slots, code)
        if not slot.number:
            first[new] = row
            new += 1
            slot.hash, slot.number = code, size + new
        number[row] = slot.number - 1
    return new
