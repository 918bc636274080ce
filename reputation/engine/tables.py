"""Tables that only grow, and that know which of their rows have changed since they were last saved."""

from collections.abc import Mapping
from itertools import repeat
from typing import Any, Generic, TypeVar

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from reputation.events.fields import Fields
from reputation.kernels.arrays import Ints, Records, extent
from reputation.kernels.compiled import inlined

Value = TypeVar("Value")


def with_room(array: NDArray[Any], size: int, used: int | None = None) -> NDArray[Any]:
    """The array, or a longer copy of its first `used` rows. Spare room costs no memory until written."""
    if size <= len(array):
        return array
    grown = np.zeros((max(size, 2 * len(array)), *array.shape[1:]), array.dtype)
    kept = array[:used]
    # Copying as bytes is several times faster than field by field.
    grown[: len(kept)].view(np.uint8)[:] = kept.view(np.uint8)
    return grown


@register_jitable  # type: ignore[untyped-decorator]
def supersedes(time: float, stored_time: float) -> bool:
    """The latest time wins, and of equal times the event that came last."""
    return time >= stored_time


@inlined
def takes_over(rating: Any, time: float) -> bool:
    """Whether an event supersedes a stored rating, which then has its time."""
    won: bool = supersedes(time, rating.time)
    if won:
        rating.time = time
    return won


class Marks:
    """A set of row numbers."""

    def __init__(self) -> None:
        self._marked = np.zeros(0, bool)
        self._end = 0

    def __bool__(self) -> bool:
        return self._end > 0

    def add(self, rows: Ints) -> None:
        if (end := extent(rows)) > self._end:
            self._end, self._marked = end, with_room(self._marked, end)
        self._marked.put(rows, True)

    def take(self) -> Ints:
        """Empty the set and return what it held."""
        rows = self._marked[: self._end].nonzero()[0]
        self._marked[rows] = False
        self._end = 0
        return rows


class StateTable:
    """Rows, and beside them a column for each of `fields` that has ever been given a value."""

    def __init__(self, fields: Fields | None = None) -> None:
        self.fields, self.unsaved = fields or {}, Marks()
        self.attributes: dict[str, NDArray[Any]] = {}

    def read_attributes(self, rows: Ints) -> dict[str, NDArray[Any]]:
        return {name: self._attribute(name, rows).take(rows) for name in self.attributes}

    def write_attributes(self, rows: Ints, columns: Mapping[str, Any]) -> None:
        """Change some attributes of these rows, and leave the others."""
        for name, values in columns.items():
            self._attribute(name, rows)[rows] = values
        self.unsaved.add(rows)

    def replace_attributes(self, rows: Ints, columns: Mapping[str, Any]) -> None:
        """Those not given go back to their defaults. The caller marks the rows as unsaved, if they are."""
        for name in self.attributes.keys() | (columns.keys() & self.fields.keys()):
            self._attribute(name, rows)[rows] = columns.get(name, self.fields[name].default)

    def erase_attributes(self, rows: Ints) -> None:
        self.write_attributes(rows, {name: self.fields[name].default for name in self.attributes})

    def _attribute(self, name: str, rows: Ints) -> NDArray[Any]:
        """A column that is long enough for these rows."""
        field = self.fields[name]
        column = self.attributes.setdefault(name, field.defaults(0))
        if (lacking := extent(rows) - len(column)) > 0:
            self.attributes[name] = np.concatenate([column, field.defaults(max(lacking, len(column)))])
        return self.attributes[name]


class RecordTable(StateTable):
    """Fixed-width records. `rows` has spare room after the first `size`."""

    def __init__(self, dtype: np.dtype[Any], fields: Fields | None = None) -> None:
        super().__init__(fields)
        self.rows: Records = np.zeros(0, dtype)
        self.size = 0

    def reserve(self, size: int) -> None:
        self.rows = with_room(self.rows, size, self.size)

    def grow_to(self, size: int) -> None:
        self.reserve(size)
        self.size = max(self.size, size)


class ValueTable(StateTable, Generic[Value]):
    """Python values of one type."""

    def __init__(self, value_type: Any, fields: Fields | None = None) -> None:
        super().__init__(fields)
        self.value_type = value_type
        self.rows: list[Value] = []

    @property
    def size(self) -> int:
        return len(self.rows)

    def grow_to(self, size: int) -> None:
        """Make room for rows that are about to be written."""
        blank: Any = None
        self.rows.extend(repeat(blank, size - self.size))
