"""How well each rater's lists agree with a set of scores, and who ranks against them."""

from dataclasses import dataclass

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Mask, Singles
from reputation.kernels.compiled import in_place, inlined
from reputation.methods.fit import Flag
from reputation.methods.positions import position
from reputation.methods.rankings.tiers import levels, only, tells, unlisted
from reputation.methods.statistics import Z_90
from reputation.model.snapshot import Rankings

ONE_IN_A_HUNDRED = 2.33
"""Standard deviations that a rater who ranks at random exceeds that often."""
QUARTILE = 0.6745
"""Of a standard normal."""
FEWEST_COMPARISONS = 4
"""With fewer, even a perfect reversal is too likely to be chance."""


class Agreement:
    """Correlates a rater's places with the items' scores, both taken about the mean of each list."""

    def __init__(self, rankings: Rankings, recency: Singles | None = None) -> None:
        """An old list may have been right in its day, so it is evidence only as far as its `recency` goes."""
        self._lists, self._level = rankings, levels(rankings)
        self._tells = tells(rankings) * (np.float32(1) if recency is None else recency)
        comparisons = (np.diff(rankings.start) - (unlisted(rankings) == 0)) * self._tells
        self.comparisons = np.bincount(rankings.rater, comparisons, rankings.n_raters).astype(float)
        """Per rater: a list of n items makes n - 1, a top-k list k, and a list that is one tie none."""

    def correlation(self, score: Floats) -> Floats:
        """Per rater, from -1 to 1. It is 0 where the scores do not tell their items apart."""
        lists, sums = self._lists, np.zeros((self._lists.n_raters, 3))
        layout = lists.start, lists.item, lists.rater, lists.below, self._tells
        _add_products(*layout, self._level, score - score.mean(), sums)
        product, place_squares, score_squares = sums.T
        spread = np.sqrt(place_squares * score_squares.clip(0))
        correlation: Floats = product / np.where(score_squares > 1e-13, spread, np.inf)
        return correlation.clip(-1, 1)

    def camps(self, score: Floats) -> "Camps":
        """Fisher's test of each rater's correlation."""
        if self.comparisons.max() < FEWEST_COMPARISONS:
            return Camps(*np.zeros((3, len(self.comparisons)), bool))
        freedom = np.where(self.comparisons >= FEWEST_COMPARISONS, self.comparisons - 2, 0)
        fisher = np.arctanh(0.999 * self.correlation(score))
        evidence, random = fisher * np.sqrt(freedom), np.zeros(len(freedom), bool)
        tested = freedom > 0
        usual, chance = np.median(fisher[tested]), 1 / freedom[tested]
        own = max((np.median(np.abs(fisher[tested] - usual)) / QUARTILE) ** 2 - np.median(chance), 0)
        bar = np.maximum(Z_90 * np.sqrt(own + chance), ONE_IN_A_HUNDRED * np.sqrt(chance))
        random[tested] = usual - fisher[tested] > bar
        random &= (evidence >= -ONE_IN_A_HUNDRED) & (evidence < Z_90)
        return Camps(evidence > ONE_IN_A_HUNDRED, evidence < -ONE_IN_A_HUNDRED, random)

    def notes(self, score: Floats) -> list[str]:
        """A warning if the crowd is split between an order and its reverse."""
        if not score.any() and self._tells.any():  # Equal camps cancel out, but any one list parts them.
            longest = (np.diff(self._lists.start) * self._tells).argmax()
            one = only(self._lists, np.arange(len(self._tells)) == longest)
            score = np.full_like(score, _last_level(len(one.item), len(score)) if one.below[0] else 0.5)
            score[one.item] = levels(one)
        camps = self.camps(score)
        fewer, more = sorted([camps.forward.sum(), camps.reversed.sum()])
        if 3 * fewer < 2 * more or 5 * fewer <= np.count_nonzero(self.comparisons >= FEWEST_COMPARISONS):
            return []
        return [f"there are two answers: one order has {more:,} of the raters, and its reverse {fewer:,}"]


@dataclass(frozen=True)
class Camps:
    """The raters who clearly follow the scores, and those who clearly oppose them."""

    forward: Mask
    reversed: Mask
    random: Mask
    """No better than chance, clearly worse than the typical rater, and among the worst twentieth expected."""

    @property
    def flags(self) -> Ints:
        return (self.reversed * int(Flag.REVERSED) + self.random * int(Flag.RANDOM)).astype(np.uint8)


@inlined
def _last_level(length: int, n_items: int) -> float:
    """Of the items that a top-k list leaves out."""
    return position(0, n_items - length, n_items)


@in_place
def _add_products(
    start: Ints,
    item: Ints,
    rater: Ints,
    below: Mask,
    tells: Singles,
    level: Floats,
    score: Floats,
    sums: Floats,
) -> None:
    """The scores sum to 0, so those of a list's unlisted items follow from those of the listed."""
    board_squares = 0.0
    for value in score:
        board_squares += value**2
    for each in range(len(rater)):
        if not tells[each]:
            continue
        length = start[each + 1] - start[each]
        stretch = 1 - 1 / (len(score) if below[each] else length)  # A place is the middle of an equal share.
        total = product = place_squares = score_squares = 0.0
        for entry in range(start[each], start[each + 1]):
            value, place = score[item[entry]], (level[entry] - 0.5) * stretch
            total += value
            product += place * value
            place_squares += place**2
            score_squares += value**2
        if below[each]:
            last_place = (_last_level(length, len(score)) - 0.5) * stretch
            product -= last_place * total
            place_squares += (len(score) - length) * last_place**2
        sums[rater[each], 0] += tells[each] * product
        sums[rater[each], 1] += tells[each] * place_squares
        sums[rater[each], 2] += tells[each] * (
            board_squares if below[each] else score_squares - total**2 / length
        )
