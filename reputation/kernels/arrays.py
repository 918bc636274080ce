"""Names for the kinds of NumPy array that the project passes around, and a few helpers for them."""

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


def extent(numbers: Ints) -> int:
    """One more than the largest, or 0 for none. On a short array, `argmax` is far quicker than `max`."""
    return int(numbers.item(numbers.argmax())) + 1 if len(numbers) else 0


def portions(rows: Ints, size: int) -> Iterator[Ints]:
    return (rows[start : start + size] for start in range(0, len(rows), size))


def gather_runs(start: Ints, runs: Ints) -> tuple[Ints, Ints]:
    """Run `k` is the rows `start[k]:start[k + 1]`. For some runs end to end: their starts, and their rows.

    >>> [part.tolist() for part in gather_runs(np.array([0, 2, 3, 6]), np.array([2, 0]))]
    [[0, 3, 5], [3, 4, 5, 0, 1]]
    """
    length = start[runs + 1] - start[runs]
    gathered = np.append(0, np.cumsum(length))
    return gathered, np.arange(gathered[-1]) + (start[runs] - gathered[:-1]).repeat(length)


def objects(values: Sequence[Any]) -> NDArray[Any]:
    """An array with one element per value, even where the values are lists."""
    return np.fromiter(values, object, len(values))


def renumber(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct keys in order, and each key's place among them.

    >>> [part.tolist() for part in renumber(np.array([9, 4, 9]))]
    [[4, 9], [1, 0, 1]]
    """
    size = extent(keys)
    if size > 16 * len(keys):  # A small board beside large ones: sorting beats a table of every key.
        distinct, place = np.unique(keys, return_inverse=True)
        return distinct.astype(np.int32 if size < 2**31 else np.int64), place.astype(np.int32)
    number = np.zeros(size, np.int32)
    number[keys] = 1
    distinct = number.nonzero()[0]
    number[distinct] = np.arange(len(distinct))
    return distinct.astype(np.int32), number.take(keys)
