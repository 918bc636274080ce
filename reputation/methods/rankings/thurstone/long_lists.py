"""The messages between the items and the lists that compare more than two."""

from collections.abc import Iterator
from itertools import cycle

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Records
from reputation.methods.rankings.thurstone import messages
from reputation.methods.rankings.thurstone.graph import Graph
from reputation.methods.rankings.thurstone.pool import Pool

SLACK = 0.03
"""An edge gives way by a small share of the gap between neighbours, which keeps every precision finite."""
SHORT = 12
"""Lists no longer than this keep up with the items on one sweep a round."""
DOWN, UP = 1, -1


class LongLists:
    """How often a list is swept depends on its own length, so that no other component's lists can matter."""

    def __init__(self, graph: Graph, weight: Floats, wildest: float) -> None:
        self._graph, self._weight, self._wildest = graph, weight, wildest
        self._to_item, self._prior, self._nodes = np.zeros((3, len(graph.item), 2))
        self._sent = np.zeros((len(graph.edges), 4))
        self._pool = Pool(graph) if len(graph.pooled) else None
        self._from_pool = np.zeros((graph.lists.n_items if self._pool else 0, 2))
        self._cuts = np.bincount(graph.rater[len(graph.lists.item) :], minlength=graph.lists.n_raters)
        self._slack = SLACK / graph.compared.astype(float) ** 2
        self._sweeps = self._schedule()

    def hear(self, items: Floats, mean: Floats, variance: Floats, judges: Records, heard: Floats) -> None:
        """Add what the lists say of the items to `heard`, and of their raters' noise to `judges`."""
        graph, links = self._graph, (self._graph.item, self._graph.rater)
        if not len(graph.item):
            return
        noise, spread, pace = (judges[name].copy() for name in ("noise", "spread", "pace"))
        weight, misfit = self._weight * judges["granted"][graph.lists.rater], np.zeros((len(judges), 2))
        messages.items_to_nodes(*links, items, noise, self._to_item, self._prior, self._nodes)
        nodes = self._order_nodes(mean, variance, noise, weight)
        guard, beliefs = (weight[graph.of_list], self._wildest), (spread, noise, self._prior, nodes)
        messages.nodes_to_items(*links, *guard, *beliefs, pace, self._to_item, heard, misfit)
        if self._pool:  # Its lists join all the items in one component.
            self._from_pool += pace[0] * (self._pool.to_item - self._from_pool)
            heard[: len(mean)] += self._from_pool
            misfit += self._pool.misfit
        judges["up"] += noise * misfit[:, 0]
        # A cut's prior must widen with the noise alone, or ties would count as evidence about the scale.
        judges["down"] += noise * misfit[:, 1] + self._cuts * spread / (spread + noise)

    def _schedule(self) -> Iterator[list[tuple[Ints, int]]]:
        """For each round, the stars to sweep and in which direction."""
        stars = self._graph.stars
        length = self._graph.compared[stars[:, 0]]
        # A long list takes several sweeps to settle, and until then would mislead the items.
        powers = range(1, int(length.max(initial=2)).bit_length())
        at_least = [stars.compress(length >= 2**power, axis=0) for power in powers]
        yield [(each, step) for each in at_least for step in (DOWN, UP)]
        short, long = stars.compress(length <= SHORT, axis=0), stars.compress(length > SHORT, axis=0)
        while self._pool:
            yield [(stars, DOWN), (stars, UP)] * 2
        for step in cycle((DOWN, UP)):
            yield [(short, step), (long, DOWN), (long, UP)]

    def _order_nodes(self, mean: Floats, variance: Floats, noise: Floats, weight: Floats) -> Floats:
        """Sweep the lists, and return the beliefs about the raters' impressions."""
        graph, nodes, slots = self._graph, self._nodes, self._graph.narrow.slots
        slack = self._slack * noise[graph.rater]
        shared_prior = graph.narrow.evening(self._prior[slots])
        nodes[slots] += shared_prior
        for stars, step in next(self._sweeps):
            messages.along_edges(graph.edges, stars, step, slack, self._sent, nodes)
            if self._pool and step == DOWN:
                self._pool.update(mean, variance, noise, weight, nodes)
        if len(slots):
            nodes[slots] -= shared_prior
            nodes = nodes.copy()
            nodes[slots] += graph.narrow.evening(nodes[slots] - self._prior[slots])
        return nodes
