"""Borda's count with more weight on raters near the result, as Lee, Steyvers and Miller (2014) suggest."""

from dataclasses import replace

import numpy as np

from reputation.kernels.arrays import Floats
from reputation.methods.fit import Fit
from reputation.methods.positions import mean_position
from reputation.methods.rankings.agreement import Agreement
from reputation.methods.rankings.borda import from_positions
from reputation.model.definition import Definition
from reputation.model.snapshot import Rankings

MOST_ITERATIONS = 200
TOLERANCE = 1e-4
SOFTENING = 0.1
"""The share of the mean distance that is added to each, so that no rater takes all the weight."""


def fit(rankings: Rankings, definition: Definition) -> Fit:
    agreement, position, notes = Agreement(rankings), mean_position(rankings), []
    for _ in range(MOST_ITERATIONS):
        correlation = agreement.correlation(position)
        weight = _weigh(correlation, agreement.comparisons)
        before, position = position, mean_position(rankings, weight[rankings.rater])
        if np.std(position - before) < TOLERANCE:
            break
    else:
        notes.append(f"did not converge in {MOST_ITERATIONS} iterations")
    result = from_positions(rankings, position)
    reputation = (correlation * agreement.comparisons / (agreement.comparisons + 1)).clip(0)
    flags = agreement.camps(position).flags
    return replace(result, weight=weight, reputation=reputation, flags=flags, notes=result.notes + notes)


def _weigh(correlation: Floats, comparisons: Floats) -> Floats:
    """1 - correlation is half the mean squared distance between two standardised orders."""
    if not comparisons.any():
        return np.ones(len(comparisons))
    typical = max(np.average(1 - correlation, weights=comparisons), 1e-6)
    # One more comparison, at the typical distance: a single lucky pair does not make an expert.
    distance = ((1 - correlation) * comparisons + typical) / (comparisons + 1)
    weight = 1 / (distance + SOFTENING * typical)
    # Single precision drops rounding errors, which would otherwise grow until one of two equal camps won.
    return (weight / np.average(weight, weights=comparisons)).astype(np.float32).astype(float)
