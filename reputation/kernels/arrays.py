"""Names for the kinds of NumPy array that the project passes around."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Bytes: TypeAlias = NDArray[np.uint8]
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Singles: TypeAlias = NDArray[np.float32]
Records: TypeAlias = NDArray[Any]
"""A structured array: one record per row, with named fields."""

Value = TypeVar("Value")


def pick(values: Sequence[Value], rows: Ints) -> list[Value]:
    """What `values[rows]` would be, were the list an array."""
    return [values[row] for row in rows.tolist()]


def portions(rows: Ints, size: int) -> Iterator[Ints]:
    return (rows[start : start + size] for start in range(0, len(rows), size))
