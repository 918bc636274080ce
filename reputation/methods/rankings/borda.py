"""Borda's count: an item's mean position, from 0 for always last to 1 for always first."""

import numpy as np

from reputation.kernels.arrays import Floats
from reputation.methods.fit import Fit
from reputation.methods.positions import mean_position
from reputation.methods.rankings.components import component_notes, components
from reputation.model.definition import Definition
from reputation.model.snapshot import Rankings


def fit(rankings: Rankings, definition: Definition) -> Fit:
    return from_positions(rankings, mean_position(rankings))


def from_positions(rankings: Rankings, position: Floats) -> Fit:
    component = components(rankings)
    position = position.round(12)  # Equal evidence then gives the very same score.
    score = (position - position.mean()) / position.std() if np.ptp(position) > 1e-11 else 0 * position
    return Fit(position, score=score, component=component, notes=component_notes(component))
