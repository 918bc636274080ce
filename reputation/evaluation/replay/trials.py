"""The cases on which methods are compared: what each guessed, and what was so."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from reputation.evaluation.measures import Measure
from reputation.kernels.arrays import Floats, Ints
from reputation.model.snapshot import Rankings

GROUPS = 20
STANDARD_ERRORS = 2.09
"""Student's t at 95%, for a jackknife over 20 groups."""
MOST_CASES = 100_000
PARTNERS = 50


@dataclass(frozen=True)
class Trial:
    guess: Floats
    """A row per method, and a column per case."""
    target: Floats
    unit: Ints
    """Cases with the same unit are not independent, like two ratings of one item."""

    @classmethod
    def of(cls, guess: Floats, target: Floats, unit: Ints) -> Self:
        """Only the cases that have both a guess and a target."""
        known = ~np.isnan(guess[0]) & ~np.isnan(target)
        return cls(guess[:, known], target[known], unit[known])

    @classmethod
    def join(cls, trials: Sequence[Self]) -> Self:
        parts = zip(*((each.guess, each.target, each.unit) for each in trials), strict=True)
        return cls(*(np.concatenate(part, axis=-1) for part in parts))

    def measure(self, measure: Measure) -> Floats:
        """For each method."""
        return np.array([measure.of(guess, self.target) for guess in self.guess])

    def gap_variance(self, measure: Measure) -> Floats:
        """The variance of the gap between each two methods, by a jackknife over groups of units."""
        units, unit = np.unique(self.unit, return_inverse=True)
        groups = min(GROUPS, len(units))
        if groups < 3:
            return np.full((len(self.guess),) * 2, np.inf)
        group = np.random.default_rng(0).permutation(len(units))[unit] % groups
        kept = (group != out for out in range(groups))
        without = np.array(
            [Trial(self.guess[:, k], self.target[k], self.unit[k]).measure(measure) for k in kept]
        )
        variance: Floats = (groups - 1) * (without[:, :, None] - without[:, None, :]).var(axis=0)
        return np.nan_to_num(variance, nan=np.inf)


def thinned(rows: Ints) -> Ints:
    """Evenly, so that a checkpoint of a huge log is measured as quickly as it is scored."""
    return rows[:: len(rows) // MOST_CASES + 1]


def listed_pairs(lists: Rankings, n_items: int, item: Ints) -> tuple[Ints, Ints, Ints]:
    """The winner, loser and list of the pairs that rankings decide. `item` renumbers their entries.

    A long list gives a random sample of its pairs. A top-k list adds an unlisted item for each of its own.
    """
    random = np.random.default_rng(0)
    owner = np.arange(len(lists.rater)).repeat(np.diff(lists.start))
    shuffled = np.lexsort((random.random(len(owner)), owner))
    unlisted = random.integers(n_items, size=len(owner))
    beaten = lists.below[owner] & ~np.isin(owner * n_items + unlisted, owner * n_items + item)
    pairs, first = [(item[beaten], unlisted[beaten], owner[beaten])], np.arange(len(owner))
    for gap in range(1, PARTNERS + 1):
        first = first[first + gap < lists.start[owner[first] + 1]]
        one, other = shuffled[first], shuffled[first + gap]
        decided = lists.rank[one] != lists.rank[other]
        winner, loser = np.minimum(one, other)[decided], np.maximum(one, other)[decided]
        pairs.append((item[winner], item[loser], owner[winner]))
    winners, losers, owners = map(np.concatenate, zip(*pairs, strict=True))
    return winners, losers, owners
