"""What people keep beside their judgements: totals, means, intervals and the like."""

from collections.abc import Mapping, Sequence
from itertools import takewhile

import numpy as np

from reputation.files.headers import words
from reputation.files.sheet import Notify, listed
from reputation.kernels.arrays import Floats, Mask
from reputation.model.table import Table

STATISTICS = {
    *("total", "totals", "sum", "average", "avg", "mean", "median", "mos", "dmos"),
    *(
        "ci",
        "ci95",
        "sd",
        "std",
        "stdev",
        "stddev",
        "deviation",
        "variance",
        "stderr",
        "sos",
        "interval",
        "rank",
    ),
}
QUALIFIERS = {
    *("score", "rating", "points", "final", "grand", "overall", "standard", "dev", "95"),
    *("low", "high", "lower", "upper", "n", "count", "min", "max", "var", "se", "opinion", "confidence"),
}
"""These could be names too, so alone they mark a summary only after another."""
FEWEST_TO_SHOW_A_SUM = 3
ROUNDING = 0.051
USUAL_TOP = 10
"""Of the scales that most people rate on."""


def summary_columns(names: Mapping[int, str]) -> list[int]:
    """
    >>> summary_columns(dict(enumerate(["Max", "Mean Girls", "Mean score", "Max"])))
    [2, 3]
    """
    found: list[int] = []
    for place, name in names.items():
        if _is_summary(name, follows_one=place - 1 in found):
            found.append(place)
    return found


def summary_rows(names: Sequence[str]) -> int:
    """How many of the last rows are summaries."""
    last = list(takewhile(lambda name: _is_summary(name, follows_one=True), reversed(names)))
    return max((count for count, name in enumerate(last, 1) if _is_summary(name, False)), default=0)


def without_summary_criteria(rows: Table, name: str, notify: Notify) -> Table:
    """A rubric with a row for each criterion may have one for the total too."""
    criteria = set(rows.criterion.tolist()) - {None}
    totals = sorted(each for each in criteria if _is_summary(each, False))
    if not totals or len(totals) == len(criteria):
        return rows
    notify(f"{name}: left out {listed(totals)}, taken for summaries")
    return rows.take(np.flatnonzero(~np.isin(rows.criterion, totals)))


def summing_up(cells: Floats) -> Mask:
    """Whether each column is, whatever its name, the sum or the mean of those before it."""
    before = np.column_stack([np.full(len(cells), np.nan), cells[:, :-1]])
    total, count = np.nancumsum(before, axis=1), np.cumsum(~np.isnan(before), axis=1)
    varied = np.fmax.accumulate(before, axis=1) > np.fmin.accumulate(before, axis=1)
    fits = ((np.abs(cells - each) <= ROUNDING) | (count == 0) for each in (total, total / count.clip(1)))
    found: Mask = np.any([each.all(axis=0) for each in fits], axis=0)
    found &= varied.sum(axis=0) >= FEWEST_TO_SHOW_A_SUM
    return found


def unlike_the_rest(cells: Floats) -> Mask:
    """The columns that leave the small scale, or the whole and half steps, that most others keep to."""
    filled = ~np.isnan(cells)
    is_large = 2 * (np.abs(cells) > USUAL_TOP).sum(axis=0) > filled.sum(axis=0)
    is_fine = 2 * (2 * np.nan_to_num(cells) % 1 > 0).sum(axis=0) > filled.sum(axis=0)
    half = filled.any(axis=0).sum() / 2
    is_small = filled.any(axis=0) & ~(np.abs(cells) > USUAL_TOP).any(axis=0)
    odd: Mask = (is_large & (is_small.sum() > half)) | (is_fine & (is_fine.sum() < half))
    return odd


def _is_summary(name: str, follows_one: bool) -> bool:
    parts = set(words(name))
    return bool(parts) and parts <= STATISTICS | QUALIFIERS and (follows_one or bool(parts & STATISTICS))
