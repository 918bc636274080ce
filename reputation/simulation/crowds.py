"""Crowds of honest raters."""

from dataclasses import dataclass

import numpy as np

from reputation.errors import InputError
from reputation.events.types import DEFAULT_BOARD
from reputation.kernels.arrays import Floats, Ints
from reputation.model.logs import RatingLog
from reputation.model.scale import Scale
from reputation.model.snapshot import UNDATED

FIVE_STARS = Scale(1, 5, 1)
MOST_ROWS = 100_000_000
ITEM_SKEW, RATER_SKEW = 0.765, 0.65
"""Zipf exponents: the k-th most popular item gets a share of the ratings in proportion to `k ** -skew`."""
END = 1767225600.0
"""When a log ends: 2026-01-01, in Unix seconds."""
DAY = 86400


@dataclass(frozen=True)
class Crowd:
    """A log and the truth behind it, in the scale's units."""

    log: RatingLog
    scale: Scale
    quality: Floats
    """For each of `log.items`."""
    noise: Floats
    bias: Floats
    """For each of `log.raters`."""

    @property
    def truth(self) -> dict[str, float]:
        return dict(zip(self.log.items, self.quality.tolist(), strict=True))


def paper_crowd(
    sigma_max: float = 2.0,
    *,
    sigma_min: float = 0.0,
    scale: Scale = FIVE_STARS,
    ratings: int | None = None,
    raters: int = 1000,
    items: int = 1000,
    seed: int = 0,
    board: str = DEFAULT_BOARD,
) -> Crowd:
    """Medo and Wakeling (2010), section 3: uniform qualities, error levels, errors and pairs.

    A tenth of the pairs are rated, unless `ratings` says otherwise. One seed gives the same draws whatever
    the scale and the error bounds.
    """
    ratings = max(raters * items // 10, 1) if ratings is None else ratings
    _check_sizes(ratings, raters, items)
    if not 0 <= sigma_min <= sigma_max < np.inf:
        raise InputError(
            f"the error bounds must rise from 0 or more, not from {sigma_min:g} to {sigma_max:g}"
        )
    random = np.random.default_rng(seed)
    quality = random.uniform(scale.low, scale.high, items)
    sigma = random.uniform(sigma_min, sigma_max, raters)
    rater, item = np.divmod(random.choice(raters * items, ratings, replace=False), items)
    value = reported(quality[item] + sigma[rater] * random.uniform(-1, 1, ratings), scale)  # Equation 11
    log = _log(board, raters, items, rater, item, value, np.full(ratings, UNDATED))
    return Crowd(log, scale, quality, sigma, np.zeros(raters))


def long_tailed_crowd(
    ratings: int = 100_000,
    raters: int = 20_000,
    items: int = 2000,
    *,
    scale: Scale = FIVE_STARS,
    noise: float = 0.17,
    bias: float = 0.08,
    days: float = 365,
    seed: int = 0,
    board: str = DEFAULT_BOARD,
) -> Crowd:
    """A few popular items and prolific raters, and very many of the other kind.

    `noise` is the median rater's standard deviation and `bias` the spread of raters' leanings, both as
    shares of the scale's width. Everyone takes part, if there are enough ratings to go round.

    >>> crowd = long_tailed_crowd(1000, raters=200, items=50)
    >>> len(crowd.log), len(set(crowd.log.rater)), len(set(crowd.log.item))
    (1000, 200, 50)
    """
    _check_sizes(ratings, raters, items)
    if not (0 <= noise <= 100 and 0 <= bias <= 100 and 0 <= days <= 100_000):
        raise InputError(
            "noise and bias run from 0 to 100 times the scale's width, and days from 0 to 100,000"
        )
    random = np.random.default_rng(seed)
    quality = scale.low + scale.width * random.beta(4, 3, items)
    sigma = scale.width * noise * random.lognormal(0, 0.5, raters)
    leaning = scale.width * bias * random.standard_normal(raters)
    rater, item = np.divmod(random.permutation(_skewed_pairs(ratings, raters, items, random)), items)
    value = reported(quality[item] + leaning[rater] + sigma[rater] * random.standard_normal(ratings), scale)
    time = np.sort(np.floor(END - random.uniform(0, days * DAY, ratings)))
    return Crowd(_log(board, raters, items, rater, item, value, time), scale, quality, sigma, leaning)


def reported(opinion: Floats, scale: Scale) -> Floats:
    """The nearest values that the scale allows."""
    if scale.step:
        opinion = np.round(scale.low + scale.step * np.rint((opinion - scale.low) / scale.step), 12)
    return opinion.clip(scale.low, scale.high)


def _check_sizes(ratings: int, raters: int, items: int) -> None:
    if not all(1 <= size <= MOST_ROWS for size in (ratings, raters, items)):
        raise InputError(f"ratings, raters and items must each number from 1 to {MOST_ROWS:,}")
    if ratings > raters * items:
        raise InputError(f"{raters:,} raters cannot give {ratings:,} ratings to {items:,} items")


def _skewed_pairs(ratings: int, raters: int, items: int, random: np.random.Generator) -> Ints:
    """Distinct pairs, each as `rater * items + item`."""
    activity, popularity = _zipf(raters, RATER_SKEW), _zipf(items, ITEM_SKEW)
    if raters * items <= 5 * ratings:  # Redrawing repeats would take too long, so let all the pairs race.
        arrival = random.exponential(size=raters * items) / np.outer(activity, popularity).ravel()
        return np.argpartition(arrival, ratings - 1)[:ratings]

    def draw(share: Floats, size: int, least: int) -> Ints:
        count = least + random.multinomial(size - least * len(share), share)
        return random.permutation(np.arange(len(share)).repeat(count))

    pairs, everyone = np.zeros(0, np.int64), ratings >= max(raters, items)
    while missing := ratings - len(pairs):
        drawn = np.sort(draw(activity, missing, everyone) * items + draw(popularity, missing, everyone))
        pairs = np.sort(np.concatenate([pairs, drawn]), kind="stable")  # Merges two runs in linear time.
        pairs, everyone = pairs[np.diff(pairs, prepend=-1) > 0], False
    return pairs


def _zipf(size: int, skew: float) -> Floats:
    weight = np.arange(1.0, size + 1) ** -skew
    share: Floats = weight / weight.sum()
    return share


def _log(
    board: str, raters: int, items: int, rater: Ints, item: Ints, value: Floats, time: Floats
) -> RatingLog:
    rater_ids, item_ids = [f"r{k + 1}" for k in range(raters)], [f"i{k + 1}" for k in range(items)]
    columns = {"rater": rater.astype(np.int32), "item": item.astype(np.int32), "value": value, "time": time}
    return RatingLog(board, rater_ids, item_ids, columns=columns)
