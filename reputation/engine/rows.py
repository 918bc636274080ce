"""The records that the engine keeps.

The journal stores their columns by name, so a new one needs no new format: in older rows it is zero.
"""

import numpy as np

BOARD = np.dtype(
    [
        ("low", "<f8"),
        ("high", "<f8"),
        ("step", "<f8"),  # infinite on a continuous scale
        ("newcomer", "<f8"),  # the weight of a rater's first rating
        ("floor", "<f8"),  # the least weight of any rating
        ("replaced", "<i8"),  # ratings and rankings that another has superseded
        ("banned", "<i4"),  # how many raters are
        ("holds", "<i4"),  # the code of its kind, or `NOTHING` once it is deleted
    ]
)
NOTHING = 0

RATER = np.dtype(
    [
        ("board", "<u4"),
        ("count", "<i4"),
        ("score", "<f8"),  # as of the rater's last event, like steadiness
        ("steadiness", "<f8"),
        ("banned", "<i2"),
        ("ever_live", "<i2"),  # whether it has had live values, which a tombstone may have to withdraw
        ("id_start", "<u4"),  # in the roster's text
    ]
)

ITEM = np.dtype(
    [
        ("board", "<u4"),
        ("count", "<i4"),
        ("score", "<f8"),
        ("steadiness", "<f8"),
        ("total", "<f8"),
        ("withdrawn", "<f8"),  # the weight subtracted since the item was last summed afresh
        ("ever_live", "<i4"),
        ("id_start", "<u4"),
    ]
)

NAME = np.dtype([("board", "<u4"), ("id_start", "<u4")])
"""Of a roster that keeps nothing but ids."""

RATING = np.dtype(
    [
        ("rater", "<u4"),
        ("item", "<u4"),
        ("value", "<f8"),  # NaN once retracted: the row stays, so that an older event changes nothing
        ("mizzaro_weight", "<f8"),  # what it adds to its item's steadiness: the rater's score when it arrived
        ("time", "<f8"),
    ]
)
SPLIT = np.inf
"""The time of a `RATING` that is a vote: the mean of a rater's ratings of an item on several criteria."""

CRITERION_RATING = np.dtype([("vote", "<u4"), ("criterion", "<u4"), ("value", "<f8"), ("time", "<f8")])

TALLY = np.dtype(  # Each is in the row of its vote.
    [
        ("total", "<f8"),
        ("count", "<i4"),
        ("further", "<i4"),  # the ratings beyond one that the live values take the vote for
    ]
)
