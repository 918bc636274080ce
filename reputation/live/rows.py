"""The records behind the live score. Each lies in the row that the engine has for the same thing.

None is saved: a pass makes them afresh. A vote is *fresh* if it has changed since the last pass.
"""

import enum

import numpy as np

WEIGHTS, LEVELS, KNEE = 17, 21, 3.0
"""The size of a board's table of scores. Half of its rows are for items with less weight than `KNEE`."""
SCORE, VARIANCE = 0, 1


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
        ("votes", "<i8"),  # in the pass
        ("changes", "<i8"),  # since
        ("source", "<i4"),
        ("suspect", "?"),  # whether so much is held back that a pass should look
    ],
    align=True,
)
