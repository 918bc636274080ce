"""Running the fast pass until every component has settled, and reading its results."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from reputation.kernels.arrays import Floats, Mask
from reputation.methods.rankings.components import Grouping
from reputation.methods.rankings.thurstone.calibration import calibrate
from reputation.methods.rankings.thurstone.layout import Layout
from reputation.methods.rankings.thurstone.propagation import Guard, Propagation

MOST_ROUNDS = 300
OPENING_ROUNDS = 3
"""After these the items are near enough to their places to judge the raters by."""
TOLERANCE = 1e-3
"""The RMS move of the standardised positions at which a component is done."""
FIRST_PACE, FASTEST_PACE, SLOWEST_PACE = 2 / 3, 0.8, 0.1
"""All lists speak at once, so that their order cannot matter. At full pace they would overshoot."""
PATIENCE, FEW = 20, 0.1
"""After so many rounds, if no more than this share of the lists is unsettled, those start again alone."""


class Placing(NamedTuple):
    score: Floats
    error: Floats
    """Per item, in units of its component's expected spread: the position, and its standard error."""
    position: Floats
    variance: Floats
    margin: Floats
    """Per item, as in `Odds`."""
    noise: Floats
    """Per rater of the layout: a standard deviation, in the units of `score`."""
    converged: bool


def place(layout: Layout, guard: Guard) -> Placing:
    """A round costs much the same however few components still move, so stragglers are fitted apart."""
    state, parts = Propagation(layout, guard), layout.components
    n_lists = parts.raters.total(parts.lists.rater_count)
    for rounds, moving in enumerate(islice(_converge(state, layout.items), MOST_ROUNDS)):
        if rounds >= PATIENCE and 0 < n_lists[moving].sum() <= FEW * n_lists.sum():
            return _with_refit(_read(state, layout, converged=False), layout, guard, moving)
    return _read(state, layout, converged=not moving.any())


def _with_refit(placing: Placing, layout: Layout, guard: Guard, chosen: Mask) -> Placing:
    parts = layout.components
    items, raters = chosen[layout.items.component], chosen[layout.raters.component]
    lists = chosen[parts.raters.component][parts.lists.rater]
    guard = guard._replace(weight=guard.weight[lists], most_pull=guard.most_pull[raters])
    refit = place(Layout.of(parts.only(chosen), layout.paper), guard)
    for name in ("score", "error", "position", "variance", "margin"):
        getattr(placing, name)[items] = getattr(refit, name)
    placing.noise[raters] = refit.noise
    return placing._replace(converged=refit.converged)


def _converge(state: Propagation, items: Grouping) -> Iterator[Mask]:
    """After each round, the components that still move, for as long as any does."""
    state.advance(np.ones(items.n_components))
    pace, score = np.full(items.n_components, FIRST_PACE), _standardise(state, items)[0]
    move, rounds = np.zeros_like(score), 0
    while pace.any():
        state.advance(pace)
        if (rounds := rounds + 1) == OPENING_ROUNDS:
            state.tell_raters_apart()
        before, score = score, _standardise(state, items)[0]
        last_move, move = move, (score - before) / pace.clip(SLOWEST_PACE)[items.component]
        swings = items.total(move * last_move) < -0.6 * items.total(last_move**2)
        moving = (pace > 0) & ((items.deviation(move) >= TOLERANCE) | (rounds <= OPENING_ROUNDS + 1))
        pace = moving * np.where(swings, 0.7 * pace, 1.05 * pace).clip(SLOWEST_PACE, FASTEST_PACE)
        yield moving


def _standardise(state: Propagation, items: Grouping) -> tuple[Floats, Floats, Floats]:
    """The positions and their standard errors in units of each component's expected spread, and that unit."""
    variance = state.variance * (1 - 1 / items.size)[items.component]  # Centring takes part of the error.
    unit = np.where(items.size > 1, np.sqrt(items.mean(state.position**2 + variance)), 1)
    own = unit[items.component]
    # Rounding makes equal evidence give the very same score.
    return np.round(state.position / own, 12), np.sqrt(variance) / own, unit


def _read(state: Propagation, layout: Layout, converged: bool) -> Placing:
    of_item, of_rater = layout.items.component, layout.raters.component
    score, error, unit = _standardise(state, layout.items)
    # Where the lists cancel out, what is left is the fit's own error.
    score[(layout.items.deviation(score) < 5 * TOLERANCE)[of_item]] = 0
    # The fit finds the mode of log noise. For a gamma precision the mean is above it by 1 / (4 shape).
    noise = (
        np.sqrt(state.noise) * np.exp(1 / (4 * state.shape[of_rater] + 2 * state.freedom)) / unit[of_rater]
    )
    common, margin = calibrate(state, layout, noise, unit)
    per_error = 1 / np.sqrt(2 * common)
    odds = score * (unit * per_error)[of_item], state.variance * per_error[of_item] ** 2, margin[of_item]
    return Placing(score, error, *odds, noise, converged)
