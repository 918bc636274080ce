"""The groups of items that chains of lists connect. Scores mean nothing from one group to another."""

import numpy as np

from reputation.kernels.arrays import Ints
from reputation.methods.links import linked
from reputation.methods.rankings.tiers import telling
from reputation.model.snapshot import Rankings


def components(rankings: Rankings) -> Ints:
    """Each item's component, from 1, largest first. A list that is one tie connects nothing."""
    rankings = telling(rankings)
    if rankings.below.any():
        return np.ones(rankings.n_items, np.int32)
    root = linked(rankings.start, rankings.item, rankings.n_items)
    largest_first = np.argsort(-np.bincount(root), kind="stable")
    return (np.argsort(largest_first)[root] + 1).astype(np.int32)


def component_notes(component: Ints) -> list[str]:
    if component.max() == 1:
        return []
    return [
        f"the items fall into {component.max():,} groups that no ranking connects: "
        "compare scores only within one `component`"
    ]
