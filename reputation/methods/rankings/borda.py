"""Borda's count: an item's mean position, from 0 for always last to 1 for always first."""

import numpy as np

from reputation.kernels.arrays import Floats
from reputation.methods.fit import Fit
from reputation.methods.positions import mean_position
from reputation.methods.rankings.components import Components, component_notes
from reputation.model.definition import Definition
from reputation.model.snapshot import Rankings


def fit(rankings: Rankings, definition: Definition) -> Fit:
    return from_positions(Components.of(rankings), mean_position(rankings))


def from_positions(components: Components, position: Floats) -> Fit:
    items, position = components.items, position.round(12)  # Equal evidence then gives the very same score.
    deviation = items.deviation(position)[items.component]
    score = np.where(deviation > 1e-11, items.centred(position) / deviation.clip(1e-11), 0)
    return Fit(position, score=score, component=components.numbers, notes=component_notes(components.numbers))
