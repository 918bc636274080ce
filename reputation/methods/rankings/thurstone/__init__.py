"""The Thurstonian model of Lee, Steyvers and Miller (2014), by expectation propagation: the fast pass.

A rater's impression of an item is its position plus their own normal noise, and they list their
impressions in order. Every fit starts cold: where the crowd has camps the model has several answers,
and a warm start would keep whichever came first.
"""

from typing import NamedTuple

import numpy as np

from reputation.kernels.arrays import Floats, Ints
from reputation.methods.constants import MOST_PULL, WILDEST_PLACE
from reputation.methods.coordination import Cleared, Coordination
from reputation.methods.fit import Fit
from reputation.methods.rankings.agreement import Agreement
from reputation.methods.rankings.components import component_notes, components
from reputation.methods.rankings.thurstone.graph import Graph
from reputation.methods.rankings.thurstone.propagation import Guard, Propagation
from reputation.methods.rankings.tiers import tells
from reputation.methods.statistics import Z_90
from reputation.methods.votes import count_copies, poll_rankings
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
    component, graph, agreement = components(rankings), Graph.of(rankings), Agreement(rankings)
    guard = Guard(np.ones(len(graph.lists.rater)), np.full(rankings.n_raters, np.inf), np.inf)

    def conclude(placing: _Placing) -> Fit:
        score, error, noise, notes = placing
        return Fit(
            score,
            score=score,
            low=score - Z_90 * error,
            high=score + Z_90 * error,
            component=component,
            reputation=expertise(noise),
            noise=noise,
            flags=agreement.camps(score).flags,
            notes=component_notes(component) + notes + agreement.notes(score),
        )

    if definition.paper:
        return conclude(_place(graph, component, guard))
    poll, row = poll_rankings(rankings)
    coordination = Coordination(poll, favourites=bool(rankings.below.any()))
    # A list is one judgement, so it is held back as far as any of its entries is.
    kept = np.minimum.reduceat(coordination.kept[poll.vote[row]], rankings.start[:-1], dtype=float)
    # Copies cannot vouch for each other. They share one expert's pull, or each have an ordinary rater's.
    most_pull = np.maximum(MOST_PULL / count_copies(poll.votes), 1)
    guard = guard._replace(most_pull=most_pull, wildest=WILDEST_PLACE)
    held = _place(graph, component, guard._replace(weight=kept[tells(rankings)]))
    findings = coordination.findings
    if not findings.kinds:
        return coordination.applied(conclude(held))
    # One more fit clears every case. Each is credited with its share of what is held back on the item.
    item, size = findings.target_item, np.bincount(findings.target, findings.held)
    score, cleared = held.score[item], _place(graph, component, guard).score[item]
    alone = score + (cleared - score) * size / np.bincount(item, size)[item]
    return coordination.applied(conclude(held), Cleared(alone, cleared, cleared))


class _Placing(NamedTuple):
    score: Floats
    error: Floats
    """Per item: a standard error."""
    noise: Floats
    notes: list[str]


def _place(graph: Graph, component: Ints, guard: Guard) -> _Placing:
    state = Propagation(graph, component, guard)
    # A long list takes several sweeps to settle, and until then would mislead the items.
    state.advance(1.0, sweeps=2 * int(np.log2(graph.longest)))
    sweeps = 4 if len(graph.pooled) else 2 if graph.longest > SHORT else 1
    notes = [] if _converge(state, component, sweeps) else [f"did not converge in {MOST_ROUNDS} rounds"]
    score, error, unit = _standardise(state, component)
    if score.std() < 5 * TOLERANCE:  # The lists cancel out, and what is left is the fit's own error.
        score = np.zeros_like(score)
    # The fit finds the mode of log noise. For a gamma precision the mean is above it by 1 / (4 shape).
    return _Placing(score, error, np.sqrt(state.noise) * np.exp(1 / (4 + 2 * state.freedom)) / unit, notes)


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
