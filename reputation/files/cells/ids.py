"""Columns of ids, as numbers into a list of the distinct ones."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, get_args

import msgspec
import numpy as np
import polars as pl
from numpy.typing import NDArray

from reputation.engine.roster import Roster
from reputation.engine.rows import NAME
from reputation.events import limits
from reputation.events.fields import Field
from reputation.events.types import Id
from reputation.files.cells.buffer import Buffer
from reputation.files.cells.integer_ids import IntegerIds
from reputation.files.cells.numbers import as_numbers
from reputation.files.cells.types import as_text
from reputation.files.cells.values import is_missing
from reputation.files.sheet import Notify, Sheet, listed, quoted, trimmed
from reputation.kernels.arrays import Ints, objects
from reputation.kernels.packed_ids import END, PackedIds
from reputation.model.table import Ids

CELLS_AT_ONCE = 100_000
MOST_TYPED_BY_HAND = 10_000
"""Among more ids than this, two that differ only in case are unlikely to be a slip."""
_WHOLE = r"^[0-9]+(\.0+)?$"
"""pandas writes 7 as 7.0 in a column that has a gap."""


class Numbering:
    """Numbers cells by first appearance, batch after batch, keeping only the distinct ones."""

    def __init__(self, expected: int = 0) -> None:
        self._roster, self._numbers = Roster(NAME), Buffer(np.int32, expected)
        self._integers: IntegerIds | None = IntegerIds(expected)
        """For as long as every cell has been one."""

    @property
    def all_integers(self) -> bool:
        return self._integers is not None

    def add(self, cells: pl.Series) -> None:
        if self._integers:
            if (numbers := self._integers.number(cells)) is not None:
                self._numbers.add(numbers)
                return
            known = pl.Series(list(self._integers.names()), dtype=pl.String)
            list(self._enrol(known))  # In this order, they keep their numbers.
            self._integers = None
        for numbers in self._enrol(as_text(cells).fill_null("")):
            self._numbers.add(numbers)

    def finish(self) -> Ids:
        """The distinct cells as text, with "" for a blank, and each cell's place among them."""
        if self._integers:
            return Ids(self._integers.names(), self._numbers.filled)
        return Ids(self._roster.ids(np.arange(self._roster.size)), self._numbers.filled)

    def _enrol(self, texts: pl.Series) -> Iterator[Ints]:
        for start in range(0, len(texts), CELLS_AT_ONCE):
            some = texts.slice(start, CELLS_AT_ONCE)
            text = np.frombuffer(bytearray(some.str.join(" ").cast(pl.Binary).item() + b" "), np.uint8)
            text[(some.str.len_bytes().to_numpy() + 1).cumsum(dtype=np.intp) - 1] = END
            yield self._roster.enrol(np.zeros(len(some), np.uint32), PackedIds(text))


def as_ids(cells: Numbering, role: str, sheet: Sheet, line: Ints, blank: str | None, notify: Notify) -> Ids:
    """`blank` stands in for an empty cell. Without it, one is an error."""
    ids = cells.finish()
    if cells.all_integers:  # They need no tidying, and those of raters may never be read.
        return ids if role == "rater" else Ids(list(ids.names), ids.number)
    written = pl.Series(ids.names, dtype=pl.String)
    names = _tidied(written, role, sheet, notify) if sheet.typed_by_hand else written.replace("", None)
    names = names if blank is None else names.fill_null(blank)
    unusable = (names.str.len_chars() > limits.ID_LENGTH).fill_null(True)
    if unusable.any():
        row = int(unusable.to_numpy()[ids.number].argmax())
        name = names[int(ids.number[row])]
        too_long = f"the {role} {quoted(name)} is over the limit of {limits.ID_LENGTH} characters"
        raise sheet.error(line[row], f"it has no {role}" if name is None else too_long)
    if not names.equals(written):
        merged = Ids.of(names.to_list())
        ids = Ids(merged.names, merged.number[ids.number])
    if sheet.typed_by_hand and role not in ("winner", "tie") and len(names) <= MOST_TYPED_BY_HAND:
        _point_out_slips(ids.names, role, sheet, notify)
    return ids


def as_optional(
    cells: Numbering, name: str, field: Field, sheet: Sheet, line: Ints, notify: Notify
) -> NDArray[Any]:
    """The column of an optional field, checked as the stream checks it. An empty cell takes the default."""
    is_number = np.dtype(field.column.dtype).kind == "f"
    written = as_ids(cells, name, sheet, line, "", (lambda note: None) if is_number else notify)
    first_line = line[np.maximum.accumulate(written.number).searchsorted(np.arange(len(written.names)))]
    read: list[Any] = list(written.names)
    if get_args(field.type)[0] == Id | None:  # `as_ids` has checked them.
        return objects([each or field.default for each in read]).take(written.number)
    if is_number:
        missing = is_missing(filled := pl.Series(written.names))
        numbers = as_numbers(filled.set(missing, "0"), name, sheet, pl.Series(first_line))
        read = pl.Series(numbers).set(missing, None).to_list()
    values = []
    for cell, value, where in zip(written.names, read, first_line, strict=True):
        try:
            values.append(
                msgspec.convert(value, field.type, strict=False) if value not in ("", None) else field.default
            )
        except msgspec.ValidationError as error:
            raise sheet.error(where, f"the {name} {quoted(cell)} cannot be used: {error}") from None
    return field.array(values).take(written.number)


def _tidied(names: pl.Series, role: str, sheet: Sheet, notify: Notify) -> pl.Series:
    names = trimmed(names)
    if (pointed := names.str.ends_with(".0")).any() and names.str.contains(_WHOLE).all():
        example, names = names.filter(pointed)[0], names.str.replace(r"\.0+$", "")
        notify(f"{sheet.name}: took the {role} {quoted(example)} for {quoted(example.partition('.')[0])}")
    return names if names.str.len_bytes().equals(names.str.len_chars()) else names.str.normalize("NFC")


def _point_out_slips(names: Sequence[str], role: str, sheet: Sheet, notify: Notify) -> None:
    folded, uses = Counter(map(str.casefold, names)).most_common(1)[0]
    if uses > 1:
        alike = [name for name in names if name.casefold() == folded]
        notify(f"{sheet.name}: took {listed(alike)} for different {role} ids, as their case differs")
    for name in sorted({"NA", "nan", "NaN"}.intersection(names))[:1]:
        notify(f"{sheet.name}: took {quoted(name)} for the id of one {role}, and not for a missing one")
