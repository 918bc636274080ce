"""The Thurstonian model of Lee, Steyvers and Miller (2014), by expectation propagation: the fast pass.

A rater's impression of an item is its position plus their own normal noise, and they list their
impressions in order. Every fit starts cold: where the crowd has camps the model has several answers,
and a warm start would keep whichever came first.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from reputation.kernels.arrays import Floats, Mask
from reputation.methods.constants import MOST_PULL, WILDEST_PLACE
from reputation.methods.coordination import Cleared, Coordination
from reputation.methods.fit import Fit
from reputation.methods.odds import Odds
from reputation.methods.rankings.agreement import Agreement
from reputation.methods.rankings.components import Components, component_notes
from reputation.methods.rankings.dominance import restrain_dissenters
from reputation.methods.rankings.polls import count_copies, poll_rankings, search_components
from reputation.methods.rankings.thurstone.layout import Layout
from reputation.methods.rankings.thurstone.placing import MOST_ROUNDS, Placing, place
from reputation.methods.rankings.thurstone.propagation import Guard
from reputation.methods.rankings.tiers import draw_notes, telling
from reputation.methods.rankings.trust import rankers_credence
from reputation.methods.statistics import Z_90
from reputation.methods.weights import Weights, age_notes, product
from reputation.model.definition import Definition
from reputation.model.snapshot import Rankings


def fit(rankings: Rankings, definition: Definition) -> Fit:
    half_life = None if definition.paper else definition.half_life
    prior = Weights.of(rankings, half_life)
    parts = Components.of(telling(rankings) if definition.paper else rankings)
    layout = Layout.of(parts, definition.paper)
    free = Guard(np.ones(len(parts.lists.rater)), np.full(len(layout.raters.component), np.inf), np.inf)
    apart = _conclude(layout, place(layout, free)) if definition.paper else _safely(layout, free, prior)
    whole, agreement = parts.with_accounts(apart), Agreement(rankings, prior.recency)
    assert whole.flags is not None
    notes = whole.notes + (draw_notes(rankings) if definition.paper else []) + component_notes(parts.numbers)
    flags = whole.flags | agreement.camps(whole.estimate).flags
    notes += agreement.notes(whole.estimate) + age_notes(rankings, half_life)
    if prior.recency is not None:
        length = np.diff(rankings.start)
        influence = (whole.weights(rankings.rater) * prior.recency).repeat(length)
        whole = replace(whole, influence=influence, prior=Weights(recency=prior.recency.repeat(length)))
    return replace(whole, flags=flags, notes=notes)


def expertise(noise: Floats) -> Floats:
    """The share of the variance of a rater's impressions that comes from the items, and not from noise."""
    return 1 / (1 + noise**2)


def _safely(layout: Layout, free: Guard, prior: Weights) -> Fit:
    parts, lists = layout.components, layout.components.lists
    (poll, vote), trusted = poll_rankings(lists), lists.raters.trusted
    credence = rankers_credence(lists, prior)
    # Copies cannot vouch for each other. They share one expert's pull, or each have an ordinary rater's.
    most_pull, own = np.ones_like(free.most_pull), ~layout.passing
    most_pull[layout.rater[own]] = np.maximum(MOST_PULL / count_copies(poll.votes, own), 1)
    weight, notes = restrain_dissenters(lists, poll, vote)
    weight[trusted.take(lists.rater)] = 1
    if (given := product(prior.recency, None if credence is None else credence[lists.rater])) is not None:
        weight *= given
    of_votes = None if credence is None else product(credence[poll.votes.rater])
    guard = Guard(weight, most_pull, WILDEST_PLACE, trusts_matching=True)
    with ThreadPoolExecutor(1) as helper:  # The fit that trusts everyone need not wait for the search.
        suspicions, trusting = helper.submit(search_components, poll, parts, of_votes), place(layout, guard)
    coordination = Coordination(poll, suspicions.result(), trusted)
    if not (findings := coordination.findings).kinds:
        return coordination.applied(_vouched(_conclude(layout, trusting, notes), credence, trusted))
    # A list is one judgement, so it is held back as far as any of its entries is.
    kept = np.minimum.reduceat(coordination.kept[vote], lists.start[:-1], dtype=float)
    held = _conclude(layout, place(layout, guard._replace(weight=weight * kept)), notes)
    # Each case is credited with its share of what is held back on the item.
    item, size = findings.target_item, np.bincount(findings.target, findings.held)
    score, cleared = held.estimate[item], trusting.score[item]
    alone = score + (cleared - score) * size / np.bincount(item, size)[item]
    return coordination.applied(_vouched(held, credence, trusted), Cleared(alone, cleared, cleared))


def _vouched(fit: Fit, credence: Floats | None, trusted: Mask) -> Fit:
    assert fit.reputation is not None
    return replace(
        fit, reputation=np.maximum(fit.reputation * (1 if credence is None else credence), trusted)
    )


def _conclude(layout: Layout, placing: Placing, notes: Sequence[str] = ()) -> Fit:
    score, reach, component = placing.score, Z_90 * placing.error, layout.components.numbers
    return Fit(
        score,
        score=score,
        low=score - reach,
        high=score + reach,
        component=component,
        odds=Odds(placing.position, placing.variance, placing.margin, component),
        reputation=expertise(placing.noise)[layout.rater],
        noise=placing.noise[layout.rater],
        flags=np.zeros(len(layout.rater), np.uint8),
        notes=[*notes, *[f"did not converge in {MOST_ROUNDS} rounds"] * (not placing.converged)],
    )
