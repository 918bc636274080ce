"""The Thurstonian model of Lee, Steyvers and Miller (2014), by expectation propagation: the fast pass.

A rater's impression of an item is its position plus their own normal noise, and they list their
impressions in order. Every fit starts cold: where the crowd has camps the model has several answers,
and a warm start would keep whichever came first.
"""

import numpy as np

from reputation.kernels.arrays import Floats, Ints
from reputation.methods.coordination import Coordination
from reputation.methods.fit import Fit
from reputation.methods.rankings.agreement import Agreement
from reputation.methods.rankings.components import component_notes, components
from reputation.methods.rankings.thurstone.graph import Graph, spell_out_cheap_lists
from reputation.methods.rankings.thurstone.propagation import Propagation
from reputation.methods.rankings.tiers import tells
from reputation.methods.statistics import Z_90
from reputation.methods.votes import poll_rankings
from reputation.model.definition import Definition
from reputation.model.snapshot import Rankings

MOST_ROUNDS = 300
TOLERANCE = 1e-3
"""The RMS move of the standardised positions at which a fit is done."""
FIRST_PACE, SLOWEST_PACE = 0.8, 0.1
"""All lists speak at once, so that their order cannot matter. At full pace they would overshoot."""
SHORT = 12
"""Lists no longer than this keep up with the items on one sweep a round."""


def fit(rankings: Rankings, definition: Definition) -> Fit:
    component, graph, lists = components(rankings), Graph.of(rankings), spell_out_cheap_lists(rankings)
    poll, row = poll_rankings(lists)
    coordination, agreement = Coordination(poll), Agreement(rankings)
    # A list is one judgement, so it is held back as far as any of its entries is.
    kept = np.minimum.reduceat(coordination.kept[poll.vote[row]], lists.start[:-1], dtype=float)
    kept = kept[tells(rankings)]
    score, error, noise, notes = _place(graph, component, kept)
    cleared = score if (kept == 1).all() else _place(graph, component, np.ones(len(kept)))[0]
    return Fit(
        score,
        score=score,
        low=np.minimum(score - Z_90 * error, cleared),
        high=np.maximum(score + Z_90 * error, cleared),
        component=component,
        reputation=expertise(noise) * coordination.trust,
        noise=noise,
        flags=agreement.camps(score).flags | coordination.flags,
        group=coordination.group,
        cases=coordination.cases((cleared - score)[coordination.findings.target_item]),
        notes=coordination.notes() + component_notes(component) + notes + agreement.notes(score),
    )


def _place(graph: Graph, component: Ints, weight: Floats) -> tuple[Floats, Floats, Floats, list[str]]:
    """The scores, their standard errors, the raters' noise and any notes, given each list's weight."""
    state = Propagation(graph, component, weight)
    # A long list takes several sweeps to settle, and until then would mislead the items.
    state.advance(1.0, sweeps=2 * int(np.log2(graph.longest)))
    sweeps = 4 if len(graph.pooled) else 2 if graph.longest > SHORT else 1
    notes = [] if _converge(state, component, sweeps) else [f"did not converge in {MOST_ROUNDS} rounds"]
    score, error, unit = _standardise(state, component)
    if score.std() < 2 * TOLERANCE:  # The lists cancel out, and what is left is the fit's own error.
        score = np.zeros_like(score)
    # The fit finds the mode of log noise. For a gamma precision the mean is above it by 1 / (4 shape).
    return score, error, np.sqrt(state.noise) * np.exp(1 / (4 + 2 * state.freedom)) / unit, notes


def expertise(noise: Floats) -> Floats:
    """The share of the variance of a rater's impressions that comes from the items, and not from noise."""
    return 1 / (1 + noise**2)


def _converge(state: Propagation, component: Ints, sweeps: int) -> bool:
    pace, score, move = FIRST_PACE, _standardise(state, component)[0], np.zeros(len(component))
    for _ in range(MOST_ROUNDS):
        state.advance(pace, sweeps)
        before, score = score, _standardise(state, component)[0]
        last_move, move = move, (score - before) / pace
        if move.std() < TOLERANCE:
            return True
        if np.sum(move * last_move) < -0.6 * np.sum(last_move**2):  # Swinging to and fro
            pace = max(0.7 * pace, SLOWEST_PACE)
        else:
            pace = min(1.05 * pace, FIRST_PACE)
    return False


def _standardise(state: Propagation, component: Ints) -> tuple[Floats, Floats, float]:
    """The positions and their standard errors in units of the items' expected spread, and that unit."""
    position, size = state.position, np.bincount(component)[component]
    # Centring takes away part of an item's error. Only the prior places one component beside another.
    variance = state.variance * (1 - 1 / size) + state.spread * (1 / size - 1 / len(size))
    unit = float(np.sqrt(np.mean(position**2 + variance))) or 1.0
    # Rounding makes equal evidence give the very same score.
    return np.round(position / unit, 12), np.sqrt(variance) / unit, unit
