"""The unlisted items of top-k lists, in time that does not grow with lists times items.

Every item is shared between the two nearest points of a grid of positions. A list weighs its floor
against the grid, less its own items, and what all the lists say of a point goes back to the items there.
"""

import numpy as np

from reputation.kernels.arrays import Floats, Ints
from reputation.kernels.compiled import in_place
from reputation.methods.rankings.thurstone.graph import Graph
from reputation.methods.rankings.thurstone.messages import MOST_TRIES, evidence, settle

POINTS = 48


class Pool:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._to_floor = np.zeros((len(graph.pooled), 2))
        self.to_item = np.zeros((graph.lists.n_items, 2))
        self.misfit = np.zeros((graph.lists.n_raters, 2))

    def update(self, mean: Floats, variance: Floats, noise: Floats, weight: Floats, nodes: Floats) -> None:
        """Tell the floors in `nodes` what lies under them, and renew `to_item` and `misfit`."""
        graph, lists = self._graph, self._graph.lists
        position = np.linspace(mean.min(), mean.max() + 1e-6, POINTS)
        at = (mean - position[0]) / (position[1] - position[0])
        point, part = at.astype(np.intp), at % 1
        points, shares = np.append(point, point + 1), np.append(1 - part, part)
        count = np.bincount(points, shares, POINTS).astype(float)
        mean_variance = np.bincount(points, shares * np.tile(variance, 2), POINTS) / count.clip(1e-12)
        grid = np.column_stack([position, mean_variance, count])
        said, latest, own = np.zeros((POINTS, 2)), np.zeros((POINTS, 3)), np.zeros_like(self.to_item)
        self.misfit.fill(0)
        layout = graph.pooled, graph.floor, lists.start, lists.item, lists.rater, weight
        _weigh_floors(*layout, at, grid, noise, nodes, self._to_floor, latest, said, own, self.misfit)
        slope, curvature = (said[point] + part[:, None] * (said[point + 1] - said[point]) - own).T
        self.to_item = np.column_stack([curvature, curvature * mean - slope])


@in_place
def _weigh_floors(
    pooled: Ints,
    floor: Ints,
    start: Ints,
    item: Ints,
    rater: Ints,
    weight: Floats,
    at: Floats,
    grid: Floats,
    noise: Floats,
    nodes: Floats,
    to_floor: Floats,
    latest: Floats,
    said: Floats,
    own: Floats,
    misfit: Floats,
) -> None:
    """`latest` holds one list's evidence about each point, and how many of its unlisted items are there.

    `said` sums that evidence over the lists, and `own` over those that name an item and so must not count.
    """
    for row in range(len(pooled)):
        each, node = pooled[row], floor[row]
        for point in range(len(grid)):
            latest[point, 2] = grid[point, 2]
        for named in item[start[each] : start[each + 1]]:
            point, part = int(at[named]), at[named] % 1
            latest[point, 2] -= 1 - part
            latest[point + 1, 2] -= part
        for _ in range(MOST_TRIES):
            mean, blur = nodes[node, 1] / nodes[node, 0], noise[rater[each]] + 1 / nodes[node, 0]
            slope = curvature = squares = 0.0
            for point in range(len(grid)):
                push, bend = evidence(mean - grid[point, 0], blur + grid[point, 1])
                latest[point, 0], latest[point, 1], count = push, bend, max(latest[point, 2], 0.0)
                slope, curvature = slope + count * push, curvature + count * bend
                squares += count * push**2
            change = curvature - to_floor[row, 0], slope + curvature * mean - to_floor[row, 1]
            to_floor[row, 0], to_floor[row, 1] = curvature, slope + curvature * mean
            if settle(nodes, node, *change):
                break
        misfit[rater[each], 0] += squares
        misfit[rater[each], 1] += curvature
        for column in range(2):
            for point in range(len(grid)):
                latest[point, column] *= weight[each]
                said[point, column] += latest[point, column]
            for named in item[start[each] : start[each + 1]]:
                point, part = int(at[named]), at[named] % 1
                own[named, column] += (1 - part) * latest[point, column] + part * latest[point + 1, column]
