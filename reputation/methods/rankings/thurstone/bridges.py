"""The doubt that whole groups of items share, where only a few pairs join them to the rest.

Each item's own belief takes its opponents' positions as known, so it cannot hold that.
"""

import numpy as np

from reputation.kernels.arrays import Floats, Ints
from reputation.kernels.compiled import summing
from reputation.methods.rankings.components import Grouping

FEWEST_PAIRS, ITEMS = 50, (4, 500)
"""With fewer pairs the items' own doubts are as large. With more items the matrix takes too long."""


def joint_variance(
    items: Grouping, precision: Floats, first: Ints, second: Ints, link: Floats, size: Floats
) -> Floats:
    """Of each position about its component's centre, or 0. `link` is the precision of each pair's gap."""
    variance, of_pair = np.zeros(len(precision)), items.component[first]
    n_pairs = np.bincount(of_pair, size, items.n_components)
    chosen = np.flatnonzero((n_pairs >= FEWEST_PAIRS) & (items.size >= ITEMS[0]) & (items.size <= ITEMS[1]))
    members, starts = np.argsort(items.component, kind="stable"), np.append(0, items.size.cumsum())
    place = np.argsort(members) - starts[items.component]
    # The components' matrices lie end to end.
    cells = np.zeros(items.n_components + 1, int)
    cells[chosen + 1] = items.size[chosen] ** 2
    cells, wanted = cells.cumsum(), np.isin(np.arange(items.n_components), chosen)[of_pair]
    cell = cells[of_pair] + place[first] * items.size[of_pair] + place[second]
    links = np.bincount(cell[wanted], link[wanted], cells[-1])
    for each in chosen.tolist():
        own = members[starts[each] : starts[each + 1]]
        between = links[cells[each] : cells[each + 1]].reshape(len(own), -1)
        _invert(covariance := np.diag(precision[own]) - between - between.T)
        variance[own] = covariance.diagonal() - 2 * covariance.mean(axis=0) + covariance.mean()
    return variance


@summing
def _invert(matrix: Floats) -> None:
    """By Gauss and Jordan. A dominant diagonal needs no pivoting, and LAPACK's threads are slow to wake."""
    for pivot in range(len(matrix)):
        scale, matrix[pivot, pivot] = 1 / matrix[pivot, pivot], 1
        for column in range(len(matrix)):
            matrix[pivot, column] *= scale
        for row in range(len(matrix)):
            if row != pivot:
                factor, matrix[row, pivot] = matrix[row, pivot], 0
                for column in range(len(matrix)):
                    matrix[row, column] -= factor * matrix[pivot, column]
