"""The totals, means and intervals that people add to the edges of a grid."""

from collections.abc import Mapping, Sequence
from itertools import takewhile

import numpy as np

from reputation.files.headers import words
from reputation.kernels.arrays import Floats

STATISTICS = {
    *("total", "totals", "sum", "average", "avg", "mean", "median", "mos", "dmos"),
    *("ci", "ci95", "sd", "std", "stdev", "stddev", "deviation", "variance"),
}
QUALIFIERS = {
    *("score", "rating", "points", "final", "grand", "overall", "standard", "dev", "95"),
    *("low", "high", "lower", "upper", "n", "count", "min", "max", "var", "se", "rank", "place"),
}
"""These could be names too, so alone they mark a summary only after another."""
FEWEST_TO_SHOW_A_SUM = 3
ROUNDING = 0.051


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


def summarises(cells: Floats) -> bool:
    """Whether the last column is, whatever its name, the sum or the mean of the others."""
    others, last = cells[:, :-1], cells[:, -1]
    total, count = np.nansum(others, axis=1), np.count_nonzero(~np.isnan(others), axis=1)
    told = count > 0
    varied = np.fmax.reduce(others, axis=1, initial=-np.inf) > np.fmin.reduce(others, axis=1, initial=np.inf)
    if np.count_nonzero(varied) < FEWEST_TO_SHOW_A_SUM:
        return False
    return any(
        np.abs(last[told] - each).max() <= ROUNDING for each in (total[told], total[told] / count[told])
    )


def _is_summary(name: str, follows_one: bool) -> bool:
    parts = set(words(name))
    return bool(parts) and parts <= STATISTICS | QUALIFIERS and (follows_one or bool(parts & STATISTICS))
