"""Borda's count with more weight on raters near the result, as Lee, Steyvers and Miller (2014) suggest."""

from dataclasses import replace

import numpy as np

from reputation.kernels.arrays import Floats
from reputation.methods.fit import Fit
from reputation.methods.positions import mean_position
from reputation.methods.rankings.agreement import Agreement
from reputation.methods.rankings.borda import from_positions
from reputation.methods.rankings.components import Components, Grouping
from reputation.model.definition import Definition
from reputation.model.snapshot import Rankings

MOST_ITERATIONS = 200
TOLERANCE = 1e-4
SOFTENING = 0.1
"""The share of the mean distance that is added to each, so that no rater takes all the weight."""


def fit(rankings: Rankings, definition: Definition) -> Fit:
    components = Components.of(rankings)
    lists, items, raters = components.lists, components.items, components.raters
    agreement, position = Agreement(lists), mean_position(lists)
    correlation, weight = np.zeros((2, lists.n_raters))
    moving = np.ones(items.n_components, bool)
    for _ in range(MOST_ITERATIONS):
        theirs = moving[raters.component]
        np.copyto(correlation, agreement.correlation(position), where=theirs)
        np.copyto(weight, _weigh(correlation, agreement.comparisons, raters), where=theirs)
        before, position = position, mean_position(lists, weight[lists.rater])
        moving &= items.deviation(position - before) >= TOLERANCE
        if not moving.any():
            break
    result = from_positions(components, position)
    reputation = (correlation * agreement.comparisons / (agreement.comparisons + 1)).clip(0)
    notes = result.notes + [f"did not converge in {MOST_ITERATIONS} iterations"] * bool(moving.any())
    result = components.with_accounts(replace(result, weight=weight, reputation=reputation, notes=notes))
    return replace(result, flags=Agreement(rankings).camps(position).flags)


def _weigh(correlation: Floats, comparisons: Floats, raters: Grouping) -> Floats:
    """1 - correlation is half the mean squared distance between two standardised orders."""
    typical = raters.mean(1 - correlation, comparisons).clip(1e-6)[raters.component]
    # One more comparison, at the typical distance: a single lucky pair does not make an expert.
    distance = ((1 - correlation) * comparisons + typical) / (comparisons + 1)
    weight = 1 / (distance + SOFTENING * typical)
    mean = raters.mean(weight, comparisons)[raters.component]
    weight = weight / np.where(mean > 0, mean, weight)
    # Single precision drops rounding errors, which would otherwise grow until one of two equal camps won.
    rounded: Floats = weight.astype(np.float32).astype(float)
    return rounded
