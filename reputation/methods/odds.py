"""How often one item would beat another, if one of the board's raters compared them."""

import math
from dataclasses import dataclass

import numpy as np

from reputation.kernels.arrays import Floats, Ints
from reputation.kernels.compiled import in_place, inlined

MOST_BANDS = 64
"""Past this many opponents, neighbours are taken together, so that win rates take linear time."""


@dataclass(frozen=True)
class Odds:
    """Per item. The unit is the standard deviation of a rater's error about the gap between two items."""

    position: Floats
    variance: Floats
    """Of what is known of the position."""
    margin: Floats
    """A gap that seems smaller than this is a draw."""
    component: Ints

    def chances(self, item: Ints, other: Ints) -> tuple[Floats, Floats]:
        """Of a win for `item` and of a draw, for pairs within components.

        >>> odds = Odds(np.array([1.0, 0.0]), np.zeros(2), np.full(2, 0.5), np.ones(2, int))
        >>> [chance.round(2).tolist() for chance in odds.chances(np.array([0, 1]), np.array([1, 0]))]
        [[0.69, 0.07], [0.24, 0.24]]
        """
        lead, doubt = self.position[item] - self.position[other], self.variance[item] + self.variance[other]
        win, draw = np.empty((2, len(item)))
        _fill_chances(lead, doubt, self.margin[item], win, draw)
        return win, draw

    def win_rates(self) -> Floats:
        """Each item's mean chance against the others of its component, with a draw as half a win."""
        order = np.lexsort((self.variance, self.position, self.component))
        position, variance, component = self.position[order], self.variance[order], self.component[order] - 1
        size = np.bincount(component)
        place, bands = np.arange(len(order)) - (size.cumsum() - size)[component], size.clip(max=MOST_BANDS)
        first = np.append(0, bands.cumsum())
        band = first[component] + place * bands[component] // size[component]
        count = np.bincount(band)
        mean = np.bincount(band, position) / count
        blur = np.bincount(band, variance + (position - mean[band]) ** 2) / count
        points, opponents = np.empty(len(order)), np.column_stack([count, mean, blur])
        _play_all(position, variance, self.margin[order], component, first, opponents, points)
        rate, others = np.empty(len(order)), size[component] - 1
        # Each has played itself too, for half a point.
        rate[order] = np.where(others > 0, (points - 0.5) / others.clip(1), 0.5)
        return rate.clip(0, 1)


@inlined
def _win_and_draw(lead: float, doubt: float, margin: float) -> tuple[float, float]:
    scale = 1 / math.sqrt(2 * (1 + doubt))
    win = math.erfc((margin - lead) * scale) / 2
    return win, math.erfc((-margin - lead) * scale) / 2 - win if margin else 0.0


@in_place
def _fill_chances(lead: Floats, doubt: Floats, margin: Floats, win: Floats, draw: Floats) -> None:
    for pair in range(len(lead)):
        win[pair], draw[pair] = _win_and_draw(lead[pair], doubt[pair], margin[pair])


@in_place
def _play_all(
    position: Floats,
    variance: Floats,
    margin: Floats,
    component: Ints,
    first: Ints,
    opponents: Floats,
    points: Floats,
) -> None:
    """`opponents[first[c]:first[c + 1]]` are the size, mean and variance of each band of component `c`."""
    for item in range(len(position)):
        points[item] = 0
        for band in range(first[component[item]], first[component[item] + 1]):
            lead, doubt = position[item] - opponents[band, 1], variance[item] + opponents[band, 2]
            win, draw = _win_and_draw(lead, doubt, margin[item])
            points[item] += opponents[band, 0] * (win + draw / 2)
