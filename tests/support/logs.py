"""Logs in a form that is easy to compare, and to make up."""

import math

import numpy as np
from hypothesis import strategies as st

from reputation.model.logs import RatingLog


def rows_of(log, timed=False):
    rows = zip(log.rater, log.item, log.value.tolist(), log.time.tolist(), strict=True)
    return [
        (log.raters[rater], log.items[item], value, time)[: 3 + timed] for rater, item, value, time in rows
    ]


def rating_log(rows, board="default"):
    """From `(rater, item, value, time)` tuples in time order."""
    raters, items, value, time = zip(*rows, strict=True)
    (raters, rater), (items, item) = (np.unique(ids, return_inverse=True) for ids in (raters, items))
    columns = {"rater": rater, "item": item, "value": np.array(value, float), "time": np.array(time, float)}
    return RatingLog(board, raters.tolist(), items.tolist(), columns=columns)


histories = st.lists(
    st.tuples(
        st.sampled_from("abcd"),
        st.sampled_from("wxyz"),
        st.sampled_from([1, 2, 5, math.nan]),
        st.integers(0, 5),
    ),
    min_size=1,
    max_size=30,
).map(lambda rows: rating_log(sorted(rows, key=lambda row: row[3])))
"""Five-star logs that are full of repeats, changes of mind, retractions and equal times."""
