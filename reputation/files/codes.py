"""Numbers among the ratings that are no ratings, such as a survey's 99 for "does not know"."""

import shlex

import numpy as np

from reputation.files.sheet import Question
from reputation.kernels.arrays import Floats, Mask
from reputation.model.logs import RatingLog

MOST_CODES = 6
FEWEST_TO_SHOW_A_GAP = 10
"""Among fewer ratings, the steps from 6 to 8 may simply not have come up."""


def check_no_codes(log: RatingLog, distinct: Floats) -> None:
    """`distinct` is the log's values in order. Asks before a code is taken for an end of the scale."""
    if not (odd := _above(distinct, len(log)) | _below(distinct)).any() or odd.all():
        return
    codes, rest = distinct[odd], distinct[~odd]
    if np.count_nonzero(is_code := np.isin(log.value, codes)) < len(log) / 2:
        shown = " and ".join(f"{code:.15g}" for code in codes)
        others = f"the other values run from {rest[0]:.15g} to {rest[-1]:.15g}"
        raise Question(
            f"{log.locate(int(is_code.argmax()))}: {shown} could stand for no answer, as {others}",
            f"if so give {skipping(codes)}, and if not give --scale {distinct[0]:.15g}:{distinct[-1]:.15g}",
        )


def skipping(codes: Floats) -> str:
    """The option that makes some values missing."""
    return "--values " + shlex.quote(",".join(f"{code:.15g}=" for code in codes))


def _above(distinct: Floats, size: int) -> Mask:
    """Whole numbers beyond a wide gap. Among guesses of a quantity, where gaps are common, only nines."""
    for first in range(max(len(distinct) - MOST_CODES, 1), len(distinct)):
        top, codes = distinct[first - 1], distinct[first:]
        nines = not f"{codes[-1]:.0f}".strip("9")
        is_far = codes[0] > 4 * max(top, 10) and (top <= 100 or nines)
        ends_stars = nines and top <= 5 and codes[0] >= 8 and size >= FEWEST_TO_SHOW_A_GAP
        if top > 0 and (codes % 1 == 0).all() and (is_far or ends_stars):
            return np.arange(len(distinct)) >= first
    return np.zeros(len(distinct), bool)


def _below(distinct: Floats) -> Mask:
    """Whole numbers below 0, where too little of the scale is there for it to run to both sides."""
    codes, top = distinct[negative := distinct < 0], distinct[-1]
    if not 0 < len(codes) <= MOST_CODES or top <= 0 or (codes % 1).any():
        return np.zeros(len(distinct), bool)
    is_alone, is_far = len(codes) == 1 and np.count_nonzero(distinct > 0) > 2, codes[-1] < -max(top, 6)
    return negative & (is_alone or is_far)
