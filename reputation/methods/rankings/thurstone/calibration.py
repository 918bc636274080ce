"""The one noise and margin that stand for a component's raters, when the next vote may be anyone's."""

import numpy as np

from reputation.kernels.arrays import Floats
from reputation.methods.rankings.thurstone.layout import Layout
from reputation.methods.rankings.thurstone.learning import margin_step
from reputation.methods.rankings.thurstone.propagation import Propagation

MOST_STEPS, LAST_STEP = 20, 0.02
"""Steps are in logarithms, and one smaller than the second number is the last."""


def calibrate(state: Propagation, layout: Layout, noise: Floats, unit: Floats) -> tuple[Floats, Floats]:
    """Per component, the variance and margin that best predict each pair from all the other lists.

    The fit's own scale would not do, since the safeguards bend it. The prior, which is all that longer lists
    give, is a rater who orders a pair rightly as often as the raters do on average. With a `noise` in the
    `unit` of the items' spread, that is 1/2 + arctan(1 / noise) / π.
    """
    raters = layout.raters
    listed = np.bincount(layout.graph.rater, minlength=len(noise))
    angle = raters.mean(np.arctan(1 / noise), listed + 2 * layout.pair_count)
    # A place in a list tells about as much of log noise as half of a normal draw does.
    prior, certainty = (unit / np.tan(angle.clip(1e-6))) ** 2, 1 + raters.total(listed) / 4
    common, margin, active = prior, state.margin, raters.total(layout.pair_count) > 0
    for _ in range(MOST_STEPS):
        if not active.any():
            break
        judges = state.examine(common, margin, active)
        slope = raters.total(judges["up"] - judges["down"]) / 2 + certainty * np.log(prior / common)
        step = (slope / (raters.total(judges["information"]) + certainty)).clip(-1, 1)
        steps = active * np.array([step, margin_step(judges, raters, margin)])
        common, margin = common * np.exp(steps[0]), margin * np.exp(steps[1])
        active = np.abs(steps).max(axis=0) > LAST_STEP
    return common, margin
