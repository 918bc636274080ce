"""How well each rater's lists agree with a set of scores, and who ranks against them."""

from dataclasses import dataclass

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Mask
from reputation.kernels.compiled import in_place
from reputation.methods.fit import Flag
from reputation.methods.rankings.tiers import Tiers, telling, unlisted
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

    def __init__(self, rankings: Rankings) -> None:
        self._lists = lists = telling(rankings)
        tiers, length, rest = Tiers.of(lists), np.diff(lists.start), unlisted(lists)
        middle = (tiers.start[:-1] + tiers.start[1:])[tiers.of_entry] / 2
        compared = length + rest
        self._place = ((lists.start[:-1] + compared / 2).repeat(length) - middle) / compared.repeat(length)
        self._last_place = -length / compared / 2
        self.comparisons = np.bincount(lists.rater, length - (rest == 0), lists.n_raters).astype(float)
        """Per rater: a list of n items makes n - 1, and a top-k list k."""

    def correlation(self, score: Floats) -> Floats:
        """Per rater, from -1 to 1. It is 0 where the scores do not tell their items apart."""
        lists, sums = self._lists, np.zeros((self._lists.n_raters, 3))
        places = self._place, self._last_place
        _add_products(lists.start, lists.item, lists.rater, lists.below, *places, score - score.mean(), sums)
        product, place_squares, score_squares = sums.T
        spread = np.sqrt(place_squares * score_squares.clip(0))
        correlation: Floats = product / np.where(score_squares > 1e-13, spread, np.inf)
        return correlation.clip(-1, 1)

    def camps(self, score: Floats) -> "Camps":
        """Fisher's test of each rater's correlation."""
        freedom = np.where(self.comparisons >= FEWEST_COMPARISONS, self.comparisons - 2, 0)
        fisher = np.arctanh(0.999 * self.correlation(score))
        evidence, random = fisher * np.sqrt(freedom), np.zeros(len(freedom), bool)
        if (tested := freedom > 0).any():
            usual, chance = np.median(fisher[tested]), 1 / freedom[tested]
            own = max((np.median(np.abs(fisher[tested] - usual)) / QUARTILE) ** 2 - np.median(chance), 0)
            bar = np.maximum(Z_90 * np.sqrt(own + chance), ONE_IN_A_HUNDRED * np.sqrt(chance))
            random[tested] = usual - fisher[tested] > bar
        random &= (evidence >= -ONE_IN_A_HUNDRED) & (evidence < Z_90)
        return Camps(evidence > ONE_IN_A_HUNDRED, evidence < -ONE_IN_A_HUNDRED, random)

    def notes(self, score: Floats) -> list[str]:
        """A warning if the crowd is split between an order and its reverse."""
        if not score.any() and len(self._place):  # Equal camps cancel out, but any one list tells them apart.
            longest = np.diff(self._lists.start).argmax()
            entries = slice(*self._lists.start[longest : longest + 2])
            score = np.full_like(score, self._last_place[longest] * self._lists.below[longest])
            score[self._lists.item[entries]] = self._place[entries]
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


@in_place
def _add_products(
    start: Ints,
    item: Ints,
    rater: Ints,
    below: Mask,
    place: Floats,
    last_place: Floats,
    score: Floats,
    sums: Floats,
) -> None:
    """The scores sum to 0, so those of a list's unlisted items follow from those of the listed."""
    board_squares = 0.0
    for value in score:
        board_squares += value**2
    for each in range(len(rater)):
        length = start[each + 1] - start[each]
        total = product = place_squares = score_squares = 0.0
        for entry in range(start[each], start[each + 1]):
            value = score[item[entry]]
            total += value
            product += place[entry] * value
            place_squares += place[entry] ** 2
            score_squares += value**2
        if below[each]:
            product -= last_place[each] * total
            place_squares += (len(score) - length) * last_place[each] ** 2
        sums[rater[each], 0] += product
        sums[rater[each], 1] += place_squares
        sums[rater[each], 2] += board_squares if below[each] else score_squares - total**2 / length
