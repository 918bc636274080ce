"""What a pass keeps of the ratings behind each score. Its size does not depend on an item's popularity.

A rating's *level* is its place on the scale, from 0 to 1. In a ranking, an item's level is the share of the
list's other items that it came above. A rating's *weight* is relative to its item's average rating.
"""

from typing import NamedTuple

import numpy as np

from reputation.kernels.arrays import Records
from reputation.model.scale import Scale

WITNESSES = 6
"""Half of them the heaviest ratings, and half the lightest."""
DISCOUNTED_BELOW = 0.5
MOST_STEPS, RANGES, RANKING_RANGES = 11, 10, 5
TARGETS = 5

ITEM = np.dtype(
    [
        ("level", "<f4"),  # The plain mean
        ("trust", "<f4"),  # What weighting adds to it
        ("leaning", "<f4"),  # What taking out the raters' biases adds
        ("doubt", "<f4"),  # The share of the score that comes from the board's centre, for want of ratings
        ("discounted", "<u4"),
        ("flagged", "<u4"),
        ("grouped", "<u4"),
        ("first_witness", "<u4"),
        ("first_bar", "<u4"),
        ("bars", "u1"),
    ]
)
MERGED = np.dtype(  # Per item, on a board with criteria
    [
        ("raters", "<u4"),
        ("merging", "<f4"),  # What it adds to count each rater once, and to allow for the criteria's ease
    ]
)
INFORMED = [  # These follow an item's fields, on a board where the platform has said more than the ratings.
    ("weighting", "<f4"),  # What the given weights add to the mean, as part of `trust`
    ("fading", "<f4"),  # What age then adds, likewise
    ("worth", "<f4"),  # How many ordinary, new ratings they count for
    ("correction", "<f4"),  # What the trusted raters and known values add
    ("trusted", "<u4"),
]
BAR = np.dtype([("place", "u1"), ("count", "<u4"), ("weight", "<f4")])
WITNESS = np.dtype([("rater", "<u4"), ("level", "<f4"), ("weight", "<f4")])
PRIOR = [("given", "<f4"), ("recency", "<f4")]
"""These follow a witness's fields, on such a board."""
TARGET = np.dtype([("group", "<u4"), ("item", "<u4"), ("count", "<u4"), ("level", "<f4")])


class Evidence(NamedTuple):
    items: Records
    bars: Records
    """Each item's histogram, without its empty bars."""
    witnesses: Records
    """Each item's ratings at both extremes of weight, heaviest first."""
    centre: float
    """The typical item's score."""
    merged: Records | None = None
    """On a board with criteria. Its witnesses are then votes, each the mean of a rater's ratings."""


def bar_count(scale: Scale | None) -> tuple[int, bool]:
    """How many bars a histogram has, and whether each is one step rather than a range.

    >>> bar_count(Scale(1, 5, 1)), bar_count(Scale(0, 100, 1))
    ((5, True), (10, False))
    """
    if scale is None:
        return RANKING_RANGES, False
    steps = round(scale.width / scale.step) + 1 if scale.step else MOST_STEPS + 1
    return (steps, True) if steps <= MOST_STEPS else (RANGES, False)
