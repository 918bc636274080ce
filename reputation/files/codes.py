"""Numbers among the ratings that are no ratings, such as a survey's 99 for "does not know"."""

import shlex

import numpy as np

from reputation.files.sheet import Question
from reputation.kernels.arrays import Floats
from reputation.model.logs import RatingLog

MOST_CODES = 3
"""At each end of the scale."""
FAR = 3.0
"""A code lies this many times the other values' reach beyond them."""
FEW_STEPS, WELL_USED = range(5, 12), 40
FAR_FROM_FEW_STEPS = 0.75
"""The same, where so many ratings keep to so few steps that the scale's end is plain: 9 among five stars."""
LEAST_REACH, MOST_REACH = 10, 100
"""A 1 and a 2 do not show that 20 is off the scale. Among guesses of a quantity, only nines are a code."""


def check_no_codes(log: RatingLog, distinct: Floats) -> None:
    """`distinct` is the log's values in order. Asks before a code is taken for an end of the scale."""
    codes = _codes_at_top(distinct, len(log))
    codes += [-code for code in _codes_at_top(-distinct[: len(distinct) - len(codes)][::-1], len(log))]
    rest = distinct[~np.isin(distinct, codes)]
    if len(rest) > 3 and rest[0] < 0 < rest[1] and (rest % 1 == 0).all():  # -1 among stars
        codes, rest = [*codes, float(rest[0])], rest[1:]
    if codes and np.count_nonzero(is_code := np.isin(log.value, codes)) < len(log) / 2:
        shown = " and ".join(f"{code:.15g}" for code in codes)
        others = f"the other values run from {rest[0]:.15g} to {rest[-1]:.15g}"
        raise Question(
            f"{log.locate(int(is_code.argmax()))}: {shown} could stand for no answer, as {others}",
            f"if so give {skipping(codes)}, and if not give --scale {distinct[0]:.15g}:{distinct[-1]:.15g}",
        )


def skipping(codes: list[float]) -> str:
    """The option that makes some values missing."""
    return "--values " + shlex.quote(",".join(f"{code:.15g}=" for code in codes))


def _codes_at_top(distinct: Floats, size: int) -> list[float]:
    """A scale is taken to reach to 0, so a lone 1 among marks of 7 to 10 is no code."""
    for count in range(min(MOST_CODES, len(distinct) - 1), 0, -1):
        rest, codes = distinct[:-count], distinct[-count:]
        top, reach = max(rest[-1], 0), max(rest[-1], 0) - min(rest[0], 0)
        plain = len(rest) in FEW_STEPS and size >= WELL_USED and (np.diff(rest) == 1).all()
        far = codes[0] - top > (FAR_FROM_FEW_STEPS * reach if plain else FAR * max(reach, LEAST_REACH))
        coded = (codes % 1 == 0).all() and (reach <= MOST_REACH or not f"{codes[-1]:.0f}".strip("9"))
        if reach and far and coded:
            return list(codes.tolist())
    return []
