"""An array that is filled batch by batch."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from reputation.engine.tables import with_room


class Buffer:
    """With room for the expected rows from the start, a large column is written once and never copied."""

    def __init__(self, dtype: DTypeLike, expected: int = 0) -> None:
        self._rows, self._size = np.empty(expected, dtype), 0

    def extend(self, count: int) -> NDArray[Any]:
        """The next rows, for the caller to fill."""
        self._rows = with_room(self._rows, self._size + count, self._size)
        self._size += count
        return self._rows[self._size - count : self._size]

    def add(self, values: NDArray[Any]) -> None:
        self.extend(len(values))[:] = values

    @property
    def filled(self) -> NDArray[Any]:
        return self._rows[: self._size]
