"""One Markov chain over the Thurstonian model's posterior."""

import numpy as np
from numpy.random import Generator

from reputation.kernels.arrays import Floats, Ints
from reputation.kernels.compiled import compiled
from reputation.methods.rankings.tiers import Tiers
from reputation.model.snapshot import Rankings
from reputation.sampling import moves
from reputation.sampling.moves import Lists

SLIDE_EVERY = 4
MOST_NEIGHBOURS = 16
"""Per entry, on average. Sliding items would take quadratic time between large ties, and is left out."""


def index_lists(rankings: Rankings, component: Ints) -> Lists:
    """`rankings` must have no unlisted items. Unsigned indices spare the compiled loops a check each."""
    tiers, entry = Tiers.of(rankings), np.argsort(rankings.item, kind="stable")
    tier, each = tiers.of_entry[entry], np.searchsorted(rankings.start, entry, "right") - 1
    above, below = np.maximum(tier - 1, tiers.first[each]), np.minimum(tier + 2, tiers.first[each + 1])
    neighbours = np.column_stack([entry, *tiers.start[np.array([above, tier, tier + 1, below])]])
    if np.sum(neighbours[:, [2, 4]] - neighbours[:, [1, 3]]) > MOST_NEIGHBOURS * len(entry):
        neighbours = neighbours[:0]
    item_start = np.append(0, np.cumsum(rankings.item_count))
    columns = rankings.rater, rankings.start, tiers.first, rankings.item, tiers.start, neighbours, item_start
    return Lists(*(np.ascontiguousarray(column, np.uint32) for column in (*columns, component - 1)))


class Chain:
    def __init__(self, lists: Lists, n_raters: int, random: Generator) -> None:
        """Chains start apart by trusting different raters, so that camps show up as disagreement."""
        self._lists, self._random = lists, random
        self._precision = random.standard_exponential(n_raters)
        length = np.diff(lists.start)
        place = (np.arange(len(lists.item)) + 0.5 - lists.start[:-1].repeat(length)) / length.repeat(length)
        self._impression = 0.6 * np.log(1 / place - 1)  # Close to the normal quantiles
        self._position = np.zeros(len(lists.component))

    def run(self, positions: Floats, precisions: Floats, sweeps_per_draw: int) -> None:
        """Fill the arrays with draws, one to a row."""
        state = self._position, self._precision, self._impression
        _run(self._lists, *state, self._random, sweeps_per_draw, positions, precisions)


@compiled
def _run(
    lists: Lists,
    position: Floats,
    precision: Floats,
    impression: Floats,
    random: Generator,
    sweeps_per_draw: int,
    positions: Floats,
    precisions: Floats,
) -> None:
    by_list, by_rater = np.empty((len(lists.rater), 3)), np.empty((len(precision), 4))
    by_item = np.empty((len(position), 2))
    for sweep in range(len(positions) * sweeps_per_draw):
        moves.move_positions(lists, position, precision, impression, by_item, random)
        if sweep % SLIDE_EVERY == 0 and len(lists.neighbours):
            moves.slide_items(lists, position, impression, random)
        rate = moves.redraw_frame(lists, position, precision, impression, by_item, random)
        moves.move_impressions(lists, position, precision, impression, random)
        moves.move_raters(lists, position, precision, rate, impression, by_list, by_rater, random)
        if sweep % sweeps_per_draw == sweeps_per_draw - 1:
            for item in range(len(position)):
                positions[sweep // sweeps_per_draw, item] = position[item]
            for rater in range(len(precision)):
                precisions[sweep // sweeps_per_draw, rater] = precision[rater]
