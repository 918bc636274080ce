"""The records that the engine keeps. They are stored as they are, so a change here is a new stored format."""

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
        ("holds", "<i4"),
    ]
)
NOTHING, RATINGS, RANKINGS = range(3)
"""What a board holds. One that was deleted holds nothing."""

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

RATING = np.dtype(
    [
        ("rater", "<u4"),
        ("item", "<u4"),
        ("value", "<f8"),  # NaN once retracted: the row stays, so that an older event changes nothing
        ("weight", "<f8"),  # the rater's score when the rating arrived, or 0 while it does not count
        ("time", "<f8"),
    ]
)
