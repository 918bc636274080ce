"""The fast pass's state, and one round of it."""

from typing import NamedTuple

import numpy as np

from reputation.kernels.arrays import Floats, Ints
from reputation.methods.rankings.thurstone import messages
from reputation.methods.rankings.thurstone.graph import Graph
from reputation.methods.rankings.thurstone.pool import Pool

WIDEST, SHARPEST = 10.0, 0.005
"""Bounds on `spread` and on the typical noise, both 1 at first. Copied lists would part them without end."""
SLACK = 0.03
"""An edge gives way by a small share of the gap between neighbours, which keeps every precision finite."""


class Guard(NamedTuple):
    """What keeps a few raters from deciding the order."""

    weight: Floats
    """Per list of the graph: how much of what it says reaches the items."""
    most_pull: Floats
    """Per rater: the most precision that they are granted, relative to the typical rater's."""
    wildest: float


class Propagation:
    """Lists say nothing of shift or scale, so the priors follow the items rather than pin them down.

    `noise` and `spread` are variances: of a rater's impressions, and of the items about their centres.
    """

    def __init__(self, graph: Graph, component: Ints, guard: Guard) -> None:
        self._graph, self._n_items, self._guard = graph, len(component), guard
        # A cut is a component of its own, which leaves it free to be anywhere.
        self._component = np.append(component - 1, component.max() + np.arange(graph.n_cuts))
        self._size = np.bincount(self._component)
        self._items = np.tile([1.0, 0.0], (len(self._component), 1))
        self._to_item, self._prior, self._nodes = np.zeros((3, len(graph.item), 2))
        self._sent = np.zeros((len(graph.edges), 4))
        self._step = -1
        self._pool = Pool(graph) if len(graph.pooled) else None
        self._from_pool = np.zeros((self._n_items, 2))
        self._cuts = np.bincount(graph.rater[len(graph.lists.item) :], minlength=graph.lists.n_raters)
        self._speaks = graph.lists.rater_count > 0
        self._centre = np.zeros(len(self._component))
        self.noise, self.spread = np.ones(graph.lists.n_raters), 1.0
        self.position, self.variance = np.zeros(self._n_items), np.ones(self._n_items)
        """Of each item's belief. Positions are about the centres of their components."""
        self.freedom = np.zeros(len(self.noise))
        """Per rater: how many independent errors their noise rests on."""

    def advance(self, pace: float, sweeps: int) -> None:
        """Hear every list, and move `pace` of the way to what they say."""
        links = self._graph.item, self._graph.rater
        messages.items_to_nodes(*links, self._items, self.noise, self._to_item, self._prior, self._nodes)
        weight = self._weigh_lists()
        nodes = self._order_nodes(sweeps, weight)
        heard, misfit = np.zeros_like(self._items), np.zeros((len(self.noise), 2))
        messages.nodes_to_items(
            *links,
            weight[self._graph.of_list],
            self._guard.wildest,
            self.spread,
            self.noise,
            self._prior,
            nodes,
            pace,
            self._to_item,
            heard,
            misfit,
        )
        if self._pool:
            self._from_pool += pace * (self._pool.to_item - self._from_pool)
            heard[: self._n_items] += self._from_pool
            misfit += self._pool.misfit
        rate = self._rate()
        self._renew_noise(misfit, rate, pace)
        self._renew_items(heard, rate)

    def _weigh_lists(self) -> Floats:
        typical = np.exp(np.log(self.noise[self._speaks]).sum() / max(self._speaks.sum(), 1))
        granted = np.minimum(self._guard.most_pull * self.noise / typical, 1)
        weight: Floats = self._guard.weight * granted[self._graph.lists.rater]
        return weight

    def _order_nodes(self, sweeps: int, weight: Floats) -> Floats:
        """Sweep every list, down and up by turns, and return the beliefs about the raters' impressions."""
        graph, nodes, slots = self._graph, self._nodes, self._graph.narrow.slots
        slack = SLACK * self.noise.min() / graph.longest**2
        shared_prior = graph.narrow.evening(self._prior[slots])
        nodes[slots] += shared_prior
        for _ in range(sweeps):
            self._step = -self._step
            messages.along_edges(graph.edges, graph.stars, self._step, slack, self._sent, nodes)
            if self._pool and self._step > 0:
                self._pool.update(self.position + self._centre[0], self.variance, self.noise, weight, nodes)
        if len(slots):
            nodes[slots] -= shared_prior
            nodes = nodes.copy()
            nodes[slots] += graph.narrow.evening(nodes[slots] - self._prior[slots])
        return nodes

    def _rate(self) -> float:
        """The rate of the raters' exponential prior on 1 / noise, itself exponential with mean `spread`."""
        precision = 1 / self.noise[self._speaks]
        return max(float((1 + len(precision)) / (1 / self.spread + precision.sum())), SHARPEST)

    def _renew_noise(self, misfit: Floats, rate: float, pace: float) -> None:
        """A step of MacKay's (1992) fixed point, towards the most probable log noise."""
        # A cut's prior must widen with the noise alone, or ties would count as evidence about the scale.
        self.freedom = self.noise * misfit[:, 1] + self._cuts * self.spread / (self.spread + self.noise)
        noise = (2 * rate + self.noise**2 * misfit[:, 0]) / (2 + self.freedom)
        noise = self.noise * (noise / self.noise) ** pace
        # Single precision drops rounding errors, which would otherwise grow until one of two equal camps won.
        self.noise = noise.astype(np.float32).astype(float)

    def _renew_items(self, heard: Floats, rate: float) -> None:
        precision = heard[:, 0] + 1 / self.spread
        mean = (heard[:, 1] + self._centre / self.spread) / precision
        self._centre = (np.bincount(self._component, mean) / self._size)[self._component]
        self.position, self.variance = (mean - self._centre)[: self._n_items], 1 / precision[: self._n_items]
        squares = np.sum(self.position**2)
        determined = np.sum(heard[: self._n_items, 0] * self.variance)
        self.spread = min((2 * rate + squares) / (2 + determined), WIDEST)
        self._items[:, 0] = heard[:, 0] + 1 / self.spread
        self._items[:, 1] = heard[:, 1] + self._centre / self.spread
