"""The records behind the live score. Each lies in the row that the engine has for the same thing.

None is saved: a pass makes them afresh. A vote is *fresh* if it has changed since the last pass.
"""

import enum

import numpy as np

WEIGHTS, LEVELS, KNEE = 17, 21, 3.0
"""The size of a board's table of scores. Half of its rows are for items with less weight than `KNEE`."""
SCORE, VARIANCE = 0, 1
MOST_HALVINGS = 40
"""Of age since the pass, so that weights stay within single precision. Older votes are nothing by then."""


class Source(enum.IntEnum):
    """Where a board's live scores come from."""

    AVERAGE = 0  # A Bayesian average, until a new board's first pass
    PASS = 1
    MEAN = 2
    MIZZARO = 3
    NONE = 4


VOTE = np.dtype(
    [
        ("level", "<f4"),
        ("bias", "<f4"),
        ("prior", "<f4"),  # its weight whoever cast it, or 0 if it does not count
        ("trust", "<f4"),  # what the method multiplies that by
        ("fresh", "u1"),
    ]
)

RATER = np.dtype([("bias", "<f4"), ("trust", "<f4")])
"""What their next vote gets. A rater whom the pass did not see has a trust of 0."""

ITEM = np.dtype(
    [
        *((name, "<f8") for name in ("score", "low", "high", "pass_weight", "pass_total")),  # as of the pass
        ("weight", "<f8"),  # of the votes that the pass saw, and that still stand
        ("total", "<f8"),  # of their unbiased levels, by weight
        ("fresh_weight", "<f8"),
        ("fresh_total", "<f8"),
        ("fresh_squares", "<f8"),  # of the weights
        ("fresh", "<i4"),  # how many votes are
        ("raided", "i1"),  # 1 or -1: the way that a burst pushes it, if that may still be going on
        ("changed", "?"),  # since the pass
        ("unread", "?"),  # whether it has changed since `take_changed`
    ],
    align=True,
)

BOARD = np.dtype(
    [
        ("table", "<f4", (WEIGHTS, LEVELS, 2)),  # a score and its variance, by an item's weight and mean
        ("weight", "<f8"),  # of all its votes
        ("total", "<f8"),
        ("noise", "<f8"),
        ("newcomer_bias", "<f8"),
        ("newcomer_trust", "<f8"),
        ("unit", "<f8"),  # the given weight that counts as 1, or 0 before a pass
        ("half_life", "<f8"),  # or 0
        ("since", "<f8"),  # the time from which age counts, if `dated`
        ("halvings", "<f8"),  # the half-lives from then to the latest rating
        ("votes", "<i8"),  # in the pass
        ("changes", "<i8"),  # since
        ("source", "<i4"),
        ("dated", "?"),
        ("suspect", "?"),  # whether so much is held back that a pass should look
    ],
    align=True,
)
