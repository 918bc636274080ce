"""The fast pass's state, and one round of it."""

from typing import NamedTuple

import numpy as np

from reputation.kernels.arrays import Floats, Mask, Records
from reputation.methods.rankings.thurstone import learning
from reputation.methods.rankings.thurstone.layout import Layout
from reputation.methods.rankings.thurstone.long_lists import LongLists
from reputation.methods.rankings.thurstone.pairs import JUDGE, hear_pairs

WIDEST, SHARPEST = 10.0, 0.005
"""Bounds on `spread` and on the typical noise, both 1 at first. Copied lists would part them without end."""


class Guard(NamedTuple):
    """What keeps a few raters from deciding the order."""

    weight: Floats
    """Per list: how much of what it says reaches the items."""
    most_pull: Floats
    """Per rater of the layout: the most precision that they are granted, relative to the typical rater's."""
    wildest: float


class Propagation:
    """Lists say nothing of shift or scale, so the priors follow the items rather than pin them down.

    `noise` and `spread` are variances: of a rater's impressions, and of the items about their centre.
    Components share nothing. Each has its own pace, and one whose pace is 0 stays exactly as it is.
    """

    def __init__(self, layout: Layout, guard: Guard) -> None:
        self._layout, self._guard = layout, guard
        items, raters = layout.items, layout.raters
        self._n_items, self._component = len(items.component), np.append(items.component, layout.unnamed)
        self._items = np.tile([1.0, 0.0], (len(self._component), 1))
        self._mean, self._expected = np.zeros((2, len(self._component)))
        self._lists = LongLists(layout.graph, guard.weight[layout.in_graph], guard.wildest)
        self._pairs = layout.pairs.merged(guard.weight[layout.paired])
        self._sent = np.zeros((len(self._pairs[0].rater), 4))
        self._only_pairs = (raters.total(layout.graph.lists.rater_count) == 0) & (not layout.paper)
        self._judges: Records = np.zeros(len(raters.component), JUDGE)
        self.position, self.variance = np.zeros(self._n_items), np.ones(self._n_items)
        """Of each item's belief. Positions are about the centres of their components."""
        self.noise, self.freedom = np.ones(len(raters.component)), np.zeros(len(raters.component))
        """Per rater. `freedom` is how many independent errors their noise rests on."""
        self.spread, self.margin = np.ones(items.n_components), learning.first_margin(layout)
        self.shape = np.where(self._only_pairs, learning.ALIKE, 1)
        """Per component. `shape` is that of the gamma prior on 1 / noise."""

    def advance(self, pace: Floats) -> None:
        """Hear every list, and move `pace` of the way to what they say."""
        raters = self._layout.raters
        typical = np.exp(raters.mean(np.log(self.noise), self._layout.speaks))[raters.component]
        granted = np.minimum(self._guard.most_pull * self.noise / typical, 1)
        self._judges = judges = self._judges_of(self.noise, self.margin, pace > 0)
        judges["granted"], judges["pace"] = granted, pace[raters.component]
        heard, opposition = self._hear_pairs(judges)
        self._lists.hear(self._items, self._mean[: self._n_items], self.variance, judges, heard)
        rate = self._rate()
        self._renew_noise(judges, rate)
        self._renew_items(heard, opposition, rate, pace > 0)
        self.margin = self.margin * np.exp(pace * learning.margin_step(judges, raters, self.margin))

    def tell_raters_apart(self) -> None:
        """Raters of pairs start out alike. From now on they may differ as much as the last round showed."""
        shape = learning.precision_shape(self._judges, self._layout.raters, self._layout.pair_count)
        self.shape = np.where(self._only_pairs, shape, 1)

    def examine(self, noise: Floats, margin: Floats, active: Mask) -> Records:
        """What the pairs of the active components would say, were all their raters to have this noise."""
        self._hear_pairs(judges := self._judges_of(noise[self._layout.raters.component], margin, active))
        return judges

    def _judges_of(self, noise: Floats, margin: Floats, active: Mask) -> Records:
        component, judges = self._layout.raters.component, np.zeros(len(noise), JUDGE)
        judges["noise"], judges["margin"] = noise, margin[component] * np.sqrt(2 * noise)
        judges["spread"], judges["active"] = self.spread[component], active[component]
        return judges

    def _hear_pairs(self, judges: Records) -> tuple[Floats, Floats]:
        heard, opposition = np.zeros_like(self._items), np.zeros((self._n_items, 2))
        hear_pairs(*self._pairs, self._guard.wildest, self._items, judges, self._sent, heard, opposition)
        return heard, opposition

    def _rate(self) -> Floats:
        """1 / the mean of the raters' prior on 1 / noise. It is itself exponential, with mean `spread`."""
        total, speaks = self._layout.raters.total, self._layout.speaks
        rate = (1 + self.shape * total(speaks)) / (1 / self.spread + self.shape * total(speaks / self.noise))
        return rate.clip(SHARPEST)

    def _renew_noise(self, judges: Records, rate: Floats) -> None:
        """A step of MacKay's (1992) fixed point, towards the most probable log noise."""
        component = self._layout.raters.component
        np.copyto(self.freedom, judges["down"], where=judges["active"] > 0)
        imagined = 2 * self.shape[component]
        noise = (imagined * rate[component] + self.noise * judges["up"]) / (imagined + self.freedom)
        noise = self.noise * (noise / self.noise) ** judges["pace"]
        # Single precision drops rounding errors, which would otherwise grow until one of two equal camps won.
        self.noise = noise.astype(np.float32).astype(float)

    def _renew_items(self, heard: Floats, opposition: Floats, rate: Floats, active: Mask) -> None:
        """An unnamed item is expected to be wherever it is, which leaves it free to be anywhere."""
        items, named, moves = self._layout.items, slice(self._n_items), active[self._component]
        prior = 1 / self.spread[self._component]
        precision = heard[:, 0] + prior
        np.copyto(self._mean, (heard[:, 1] + self._expected * prior) / precision, where=moves)
        np.copyto(self.variance, 1 / precision[named], where=moves[named])
        self.position = items.centred(self._mean[named])
        centre = self._mean[named] - self.position
        self._expected = np.append(centre, self._mean[self._n_items :])
        if not self._layout.paper:  # Each item has met one more opponent, at the centre.
            opponents = (opposition[:, 0] - opposition[:, 1] * centre) / (opposition[:, 1] + 1)
            lift = learning.expected_from_opponents(self.position, opponents, items, self.spread)
            self._expected[named] += lift
        determined = items.total(heard[named, 0] * self.variance)
        spread = (2 * rate + items.total(self.position**2)) / (2 + determined)
        np.copyto(self.spread, spread.clip(max=WIDEST), where=active)
        prior = 1 / self.spread[self._component]
        np.copyto(self._items, heard + np.column_stack([prior, self._expected * prior]), where=moves[:, None])
