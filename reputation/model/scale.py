"""The values that a board's ratings may take."""

import math
from functools import lru_cache
from typing import Self

import msgspec
import numpy as np

from reputation.errors import InputError
from reputation.kernels.arrays import Floats, Mask

LARGEST = 1e12
NARROWEST = 1e-9
STEP_TOLERANCE = 1e-4
"""How far from a step, in steps, a value may lie. It lets 0.1 + 0.2 and single-precision values in."""


class Scale(msgspec.Struct, frozen=True):
    """`low` to `high` in steps of `step`, or continuous where there is none.

    >>> Scale.parse("1:5:1").admits(np.array([4, 4.5, 6])).tolist()
    [True, False, False]
    """

    low: float
    high: float
    step: float | None = None

    @lru_cache(64)  # noqa: B019 - Every record of a ledger states a scale, and nearly always the same.
    def __post_init__(self) -> None:
        if not (abs(self.low) <= LARGEST and abs(self.high) <= LARGEST):
            raise InputError(f"scale {self}: its ends must lie within ±{LARGEST:g}")
        if not self.width >= NARROWEST:
            raise InputError(f"scale {self}: MAX must be above MIN")
        if self.step is not None:
            steps = self.width / self.step if self.step >= NARROWEST else 0
            if round(steps) < 1 or not math.isclose(steps, round(steps), abs_tol=STEP_TOLERANCE):
                raise InputError(f"scale {self}: STEP must lead from MIN to MAX in a whole number of steps")

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            numbers = [float(part) for part in text.split(":")]
        except ValueError:
            numbers = []
        if len(numbers) not in (2, 3):
            raise InputError(f"scale {text!r}: write it as MIN:MAX or MIN:MAX:STEP, such as 1:5:1")
        return cls(*numbers)

    def __str__(self) -> str:
        return ":".join(f"{number:.15g}" for number in (self.low, self.high, self.step) if number is not None)

    @property
    def width(self) -> float:
        return self.high - self.low

    def admits(self, value: Floats) -> Mask:
        return on_scale(value, self.low, self.high, self.step or math.inf)


def on_scale(value: Floats, low: Floats | float, high: Floats | float, step: Floats | float) -> Mask:
    """Whether each value is on its scale. A continuous scale has an infinite step."""
    with np.errstate(all="ignore"):
        steps = (value - low) / step
        fits: Mask = (low <= value) & (value <= high) & (np.abs(steps - np.rint(steps)) <= STEP_TOLERANCE)
    return fits
