"""A board as the fast pass reads it: pairs, a graph of the longer lists, and raters with a noise each."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from reputation.kernels.arrays import Ints, Mask
from reputation.methods.rankings.components import Components, Grouping
from reputation.methods.rankings.thurstone.graph import Graph
from reputation.methods.rankings.thurstone.pairs import Pairs
from reputation.methods.rankings.tiers import only, tells, unlisted


@dataclass(frozen=True)
class Layout:
    components: Components
    graph: Graph
    in_graph: Mask
    """Per list."""
    pairs: Pairs
    paired: Ints
    """Per pair: its list."""
    raters: Grouping
    """One pair says nothing of its rater's noise. So here, all in a component who gave no more are one."""
    rater: Ints
    passing: Mask
    """Per rater of the components: their number here, and whether they share it for that reason."""
    unnamed: Ints
    """The component of each cut and hub."""
    paper: bool
    """Whether the model is as printed: with a noise for every rater, and one prior for every item."""

    @classmethod
    def of(cls, components: Components, paper: bool) -> Self:
        lists, length = components.lists, np.diff(components.lists.start)
        telling, is_pair = tells(lists), (length == 2) & (unlisted(lists) == 0)
        n_pairs = np.bincount(lists.rater, is_pair, lists.n_raters)
        passing = (lists.rater_count == 1) & (n_pairs == 1) & (not paper)
        rater, raters = _pooled(components.raters, passing)
        lists = replace(lists, rater_key=np.arange(len(raters.component)), rater=rater[lists.rater])
        in_graph = telling & ~is_pair
        graph, ties = Graph.of(only(lists, in_graph)), np.flatnonzero(~telling & (length > 2))
        pairs, paired = Pairs.of(lists, np.flatnonzero(is_pair), ties, lists.n_items + graph.n_cuts)
        unnamed = raters.component[np.append(graph.rater[len(graph.lists.item) :], lists.rater[ties])]
        return cls(components, graph, in_graph, pairs, paired, raters, rater, passing, unnamed, paper)

    @property
    def items(self) -> Grouping:
        return self.components.items

    @cached_property
    def pair_count(self) -> Ints:
        """Per rater."""
        return np.bincount(self.pairs.rater, minlength=len(self.raters.component))

    @cached_property
    def speaks(self) -> Mask:
        """Per rater: whether any of their lists is heard."""
        return self.pair_count + self.graph.lists.rater_count > 0


def _pooled(raters: Grouping, passing: Mask) -> tuple[Ints, Grouping]:
    own, pools = np.flatnonzero(~passing), raters.total(passing) > 0
    number = (len(own) + pools.cumsum() - 1).astype(np.int32)[raters.component]
    number[own] = np.arange(len(own))
    return number, Grouping(np.append(raters.component[own], np.flatnonzero(pools)), raters.n_components)
