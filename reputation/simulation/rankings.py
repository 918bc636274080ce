"""Crowds who rank as the Thurstonian model says they do (Lee, Steyvers and Miller 2014)."""

from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

import numpy as np

from reputation.errors import InputError
from reputation.events.limits import LIST_LENGTH
from reputation.events.types import DEFAULT_BOARD, Id, Order, Ranking
from reputation.kernels.arrays import Floats, Ints, Mask
from reputation.model.ranking_log import RankingLog

MOST_ENTRIES = 20_000_000
MOST_IMPRESSIONS = 2_000_000_000


@dataclass(frozen=True)
class RankingCrowd:
    """A log and the truth behind it. Items are `i1, i2, ...` and raters `r1, r2, ...`."""

    log: RankingLog
    position: Floats
    """Per item: standard normal, and higher is better."""
    noise: Floats
    reversed: Mask
    """Per rater."""

    @property
    def truth(self) -> dict[str, float]:
        return {f"i{item + 1}": position for item, position in enumerate(self.position.tolist())}


def ranking_crowd(
    items: int = 10,
    raters: int = 78,
    *,
    lists: int | None = None,
    length: int | tuple[int, int] | None = None,
    top: bool = False,
    ties: float = 0.0,
    noise: float = 1.0,
    reversed_share: float = 0.0,
    seed: int = 0,
    board: str = DEFAULT_BOARD,
) -> RankingCrowd:
    """By default every rater ranks every item once. `noise` is the median rater's standard deviation.

    `lists` are dealt to the raters in turn. Each has `length` items (a number, or the least and the
    most): a random subset or, with `top`, the rater's favourites. `ties` is the chance that a place
    ties with the one before.

    >>> crowd = ranking_crowd(items=4, raters=2, length=2, top=True)
    >>> [(event.rater, len(event.order), event.unlisted) for event in crowd.log.events]
    [('r1', 2, 'below'), ('r2', 2, 'below')]
    """
    lists, length = raters if lists is None else lists, items if length is None else length
    shortest, longest = length if isinstance(length, tuple) else (length, length)
    _check_sizes(items, raters, lists, shortest, longest, top)
    if not (0 <= ties <= 1 and 0 <= reversed_share <= 1 and 0 <= noise < np.inf):
        raise InputError("the shares of ties and of reversed raters run from 0 to 1, and the noise from 0")
    random = np.random.default_rng(seed)
    position, sigma = random.standard_normal(items), noise * random.lognormal(0, 0.7, raters)
    is_reversed = random.permutation(raters) < round(reversed_share * raters)
    names, events = [f"i{item + 1}" for item in range(items)], []
    for each, size in enumerate(random.integers(shortest, longest + 1, lists).tolist()):
        turn, rater = divmod(each, raters)
        seen = np.arange(items) if top else random.choice(items, size, replace=False)
        impression = position[seen] + sigma[rater] * random.standard_normal(len(seen))
        best = seen[_highest(-impression if is_reversed[rater] else impression, size)]
        order = _tie([names[item] for item in best.tolist()], np.cumsum(random.random(size) >= ties))
        list_id = f"l{turn + 1}" if lists > raters else None
        events.append(Ranking(f"r{rater + 1}", order, list_id, "below" if top else "unseen", board=board))
    return RankingCrowd(RankingLog.of(board, events), position, sigma, is_reversed)


def _check_sizes(items: int, raters: int, lists: int, shortest: int, longest: int, top: bool) -> None:
    if not all(1 <= size <= MOST_ENTRIES for size in (items, raters, lists)):
        raise InputError(f"items, raters and lists must each number from 1 to {MOST_ENTRIES:,}")
    if not 1 <= shortest <= longest <= min(items, LIST_LENGTH):
        raise InputError(f"a list's length must be from 1 to {min(items, LIST_LENGTH):,}")
    if lists * longest > MOST_ENTRIES or (top and lists * items > MOST_IMPRESSIONS):
        raise InputError(f"{lists:,} such lists are too many to simulate")


def _highest(values: Floats, count: int) -> Ints:
    chosen = np.argpartition(-values, count - 1)[:count]
    return chosen[np.argsort(-values[chosen])]


def _tie(names: list[str], rank: Ints) -> Order:
    runs = groupby(zip(rank.tolist(), names, strict=True), itemgetter(0))
    tiers: list[list[Id]] = [[name for _, name in tied] for _, tied in runs]
    return [tier if len(tier) > 1 else tier[0] for tier in tiers]
