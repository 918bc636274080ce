"""Sums over many rows, on two cores."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from reputation.kernels.arrays import Floats

FEWEST_TO_SPLIT = 300_000


class Halves:
    """Columns, cut in two if they are long. The cut does not depend on the machine, so neither do sums."""

    def __init__(self, *columns: NDArray[Any]) -> None:
        size = len(columns[0])
        cut = size // 2 if size >= FEWEST_TO_SPLIT else size
        self._first, self._second = [each[:cut] for each in columns], [each[cut:] for each in columns]
        self._thread = ThreadPoolExecutor(1) if cut < size else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._thread:
            self._thread.shutdown()

    def total(self, add: Callable[..., None], shape: int | tuple[int, int], *arguments: Any) -> Floats:
        """`add(*columns, *arguments, sums)` must add its rows to `sums`, without the GIL."""

        def summed(columns: list[NDArray[Any]]) -> Floats:
            add(*columns, *arguments, sums := np.zeros(shape))
            return sums

        other = self._thread and self._thread.submit(summed, self._second)
        sums = summed(self._first)
        if other:
            sums += other.result()
        return sums
