"""Event times as Unix seconds."""

import math
from collections.abc import Sequence
from datetime import datetime

import numpy as np

from reputation.events.types import Time
from reputation.kernels.arrays import Floats

MILLISECONDS_FROM = 1e11
"""A larger number of seconds would be past the year 5000, so it is taken for milliseconds."""


def unix_seconds(time: Time) -> float:
    """NaN for no time.

    >>> unix_seconds(1798884000), unix_seconds(1798884000500)
    (1798884000, 1798884000.5)
    """
    if time is None:
        return math.nan
    if isinstance(time, datetime):
        return time.timestamp()
    return time if -MILLISECONDS_FROM < time < MILLISECONDS_FROM else time / 1000


def all_unix_seconds(times: Sequence[Time]) -> Floats:
    if times and times[0] is None and times.count(None) == len(times):  # NumPy is slow to convert None.
        return np.full(len(times), math.nan)
    try:
        numbers = np.array(times, float)
    except TypeError:  # Some are dates.
        return np.fromiter(map(unix_seconds, times), float, len(times))
    return np.where(np.abs(numbers) < MILLISECONDS_FROM, numbers, numbers / 1000)
