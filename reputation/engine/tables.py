"""Tables that only grow, and that know which of their rows have changed since they were last saved."""

from itertools import repeat
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from reputation.kernels.arrays import Ints, Records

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


class Marks:
    """A set of row numbers."""

    def __init__(self) -> None:
        self._marked = np.zeros(0, bool)
        self._end = 0

    def __bool__(self) -> bool:
        return self._end > 0

    def add(self, rows: Ints) -> None:
        if len(rows):
            self._end = max(self._end, int(rows.max()) + 1)
            self._marked = with_room(self._marked, self._end)
            self._marked[rows] = True

    def take(self) -> Ints:
        """Empty the set and return what it held."""
        rows = self._marked[: self._end].nonzero()[0]
        self._marked[rows] = False
        self._end = 0
        return rows


class Table:
    """Fixed-width records. `rows` has spare room after the first `size`."""

    def __init__(self, dtype: np.dtype[Any]) -> None:
        self.rows: Records = np.zeros(0, dtype)
        self.size = 0
        self.unsaved = Marks()

    def reserve(self, size: int) -> None:
        self.rows = with_room(self.rows, size, self.size)

    def grow_to(self, size: int) -> None:
        self.reserve(size)
        self.size = max(self.size, size)


class Column(Generic[Value]):
    """Python values of one type."""

    def __init__(self, value_type: Any) -> None:
        self.value_type = value_type
        self.rows: list[Value] = []
        self.unsaved = Marks()

    @property
    def size(self) -> int:
        return len(self.rows)

    def grow_to(self, size: int) -> None:
        """Make room for rows that are about to be written."""
        blank: Any = None
        self.rows.extend(repeat(blank, size - self.size))
