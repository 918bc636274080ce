"""Columns of ids, as numbers into a list of the distinct ones."""

from typing import Any

import msgspec
import numpy as np
import polars as pl
from numpy.typing import NDArray

from reputation.engine.roster import Roster
from reputation.engine.rows import NAME
from reputation.events import limits
from reputation.events.fields import Field
from reputation.files.cells.buffer import Buffer
from reputation.files.cells.numbers import as_numbers
from reputation.files.sheet import Sheet, quoted, trimmed
from reputation.kernels.arrays import Ints
from reputation.kernels.packed_ids import END, PackedIds
from reputation.model.table import Ids

CELLS_AT_ONCE = 100_000


class Numbering:
    """Numbers cells by first appearance, batch after batch, keeping only the distinct ones."""

    def __init__(self, expected: int = 0) -> None:
        self._roster, self._numbers = Roster(NAME), Buffer(np.int32, expected)
        self._unusable: pl.DataType | None = None

    def add(self, cells: pl.Series) -> None:
        try:
            texts = _as_text(cells).fill_null("")
        except pl.exceptions.PolarsError:
            self._unusable = cells.dtype
            return
        for start in range(0, len(texts), CELLS_AT_ONCE):
            some = texts.slice(start, CELLS_AT_ONCE)
            text = np.frombuffer(bytearray(some.str.join(" ").cast(pl.Binary).item() + b" "), np.uint8)
            text[(some.str.len_bytes().to_numpy() + 1).cumsum(dtype=np.intp) - 1] = END
            self._numbers.add(self._roster.enrol(np.zeros(len(some), np.uint32), PackedIds(text)))

    def finish(self, role: str, sheet: Sheet) -> tuple[pl.Series, Ints]:
        """The distinct cells as text, with "" for a blank, and each cell's place among them."""
        if self._unusable is not None:
            raise sheet.error(1, f"the {role} must be text or a number, not {self._unusable}")
        names = self._roster.ids(np.arange(self._roster.size))
        return pl.Series(names, dtype=pl.String), self._numbers.filled


def as_ids(cells: Numbering, role: str, sheet: Sheet, line: Ints, blank: str | None = None) -> Ids:
    """`blank` stands in for an empty cell. Without it, one is an error."""
    written, number = cells.finish(role, sheet)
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
        names, renumbered = merged.finish(role, sheet)
        number = renumbered[number]
    return Ids(names.to_list(), number)


def as_optional(cells: Numbering, name: str, field: Field, sheet: Sheet, line: Ints) -> NDArray[Any]:
    """The column of an optional field, checked as the stream checks it. An empty cell takes the default."""
    written, values = as_ids(cells, name, sheet, line, blank=""), []
    first_line = line[np.unique(written.number, return_index=True)[1]]
    read: list[Any] = written.names
    if np.dtype(field.column.dtype).kind == "f":
        filled = pl.Series(written.names).replace("", "0")
        read = as_numbers(filled, name, sheet, pl.Series(first_line)).tolist()
    for cell, value, where in zip(written.names, read, first_line, strict=True):
        try:
            values.append(msgspec.convert(value, field.type, strict=False) if cell else field.default)
        except msgspec.ValidationError as error:
            raise sheet.error(where, f"the {name} {quoted(cell)} cannot be used: {error}") from None
    return field.array(values).take(written.number)


def _as_text(ids: pl.Series) -> pl.Series:
    if ids.dtype.is_float():  # pandas makes floats of whole numbers that have a gap among them.
        return ids.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return ids.cast(pl.String)


def _tidied(names: pl.Series) -> pl.Series:
    names = trimmed(names)
    return names if names.str.len_bytes().equals(names.str.len_chars()) else names.str.normalize("NFC")
