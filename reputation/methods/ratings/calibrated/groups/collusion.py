"""Whether some raters share an error: they agree closely with each other, and not with everyone else.

People who merely share a taste scatter as widely as anyone does. Experts agree closely, but then what the
others say follows from what they say. Neither counts.
"""

import math
from typing import NamedTuple

import numpy as np

from reputation.arrays import Floats, Ints
from reputation.compiled import in_place, inlined
from reputation.methods.ratings.calibrated.average import Average
from reputation.methods.ratings.calibrated.votes import Votes

FEWEST = 3
"""Members, and items that they share."""
QUORUM = 0.4
"""An item is shared if this share of the members rated it, and at least two members and two others did."""
LOCKSTEP = 0.3
"""Members are in lockstep if their variance is at most this share of the others'."""
RING_GAP, STEEPNESS = 0.7, 25
"""A unanimous ring's squared distance from the others is at least the first times their variance. A looser
ring must stray further, and steeply so once out of lockstep."""
PANEL_SHARE, LARGEST_PANEL = 0.25, 10
"""A panel's error may be smaller, if the panel has this share of its items' raters.
A small panel need not be in lockstep."""
PROOF = 4.0
"""The evidence needed to call raters a group."""
COUNT, SUM, SQUARES = 0, 1, 2


class Ledger(NamedTuple):
    everyone: Floats
    group: Floats
    """Per item: the count, sum and sum of squares of its ratings."""
    items: Ints
    """Room to list the group's items."""
    within: float
    rounding: float
    """The variance of an error that rounding gives to all precise raters alike."""


def ledger_for(plain: Average, step: float) -> Ledger:
    everyone = np.column_stack([plain.weight, plain.total, plain.squares])
    items = np.empty(len(everyone) + 1, np.int32)
    return Ledger(everyone, np.zeros_like(everyone), items, plain.within, step**2 / 12)


@in_place
def collusion(members: Ints, targets: int, votes: Votes, ledger: Ledger) -> float:
    """The evidence, in nats, that the members collude.

    `targets` is how many items were picked because a ring agrees on them, and 0 for a panel.
    """
    shared, evidence = ledger.items[: _list_shared(members, votes, ledger)], 0.0
    if min(len(members), len(shared)) >= FEWEST:
        evidence = _evidence(len(members), min(targets / len(shared), 1.0), shared, ledger)
    for item in shared:
        _clear(item, ledger)
    return evidence


@inlined
def _list_shared(members: Ints, votes: Votes, ledger: Ledger) -> int:
    rated = shared = 0
    for member in members:
        for vote in range(votes.start[member], votes.start[member + 1]):
            item, value = votes.item[vote], np.float64(votes.value[vote])
            ledger.items[rated] = item
            rated += ledger.group[item, COUNT] == 0
            ledger.group[item, COUNT] += 1
            ledger.group[item, SUM] += value
            ledger.group[item, SQUARES] += value * value
    for item in ledger.items[:rated]:
        if max(2, QUORUM * len(members)) <= ledger.group[item, COUNT] <= ledger.everyone[item, COUNT] - 2:
            ledger.items[shared], shared = item, shared + 1
        else:
            _clear(item, ledger)
    return shared


@inlined
def _clear(item: int, ledger: Ledger) -> None:
    ledger.group[item, COUNT] = ledger.group[item, SUM] = ledger.group[item, SQUARES] = 0


class _Side(NamedTuple):
    """The members' ratings of one item, or the others'."""

    size: float
    mean: float
    scatter: float
    """The sum of squares about the mean."""


@inlined
def _sides(item: int, ledger: Ledger) -> tuple[_Side, _Side]:
    group, everyone = ledger.group[item], ledger.everyone[item]
    count, total, squares = group[COUNT], group[SUM], group[SQUARES]
    rest, rest_total = everyone[COUNT] - count, everyone[SUM] - total
    return (
        _Side(count, total / count, squares - total**2 / count),
        _Side(rest, rest_total / rest, everyone[SQUARES] - squares - rest_total**2 / rest),
    )


@inlined
def _evidence(size: int, picked: float, shared: Ints, ledger: Ledger) -> float:
    inside, outside, raters = _pooled_variances(shared, ledger)
    offset, slope = _explained(shared, picked, ledger)
    # On items picked for it, close agreement proves nothing about how precise the members are.
    own = picked * outside + (1 - picked) * inside
    rounding = (1 - picked) * max(ledger.rounding - own / 2, 0.0)
    surprise = excess = worst_gap = worst_scatter = 0.0
    for item in shared:
        members, others = _sides(item, ledger)
        gap = (others.mean - offset - slope * members.mean) ** 2
        chance = slope**2 * (own / members.size + rounding) + outside / others.size
        surprise += gap / chance
        excess += (gap - chance) / len(shared)
        worst_gap += gap / chance * gap
        worst_scatter += gap / chance * members.scatter / (members.size - 1)
    ratio = max(surprise / len(shared), 1.0)
    # The likelihood ratio of two variances, the others' being an estimate too.
    free = len(shared) * max(raters - size - 1, 1.0)
    pooled = (len(shared) * ratio + free) / (len(shared) + free)
    evidence = ((len(shared) + free) * math.log(pooled) - len(shared) * math.log(ratio)) / 2
    if picked:
        looseness = worst_scatter / (LOCKSTEP * outside * surprise)
        fits = worst_gap / (outside * surprise) > RING_GAP + looseness + STEEPNESS * max(looseness - 1, 0.0)
        # So much would turn up by chance, in a search of every set of raters and every item.
        evidence -= _log_choose(max(raters, size), size) + math.log(len(ledger.items))
    else:
        fits = size >= PANEL_SHARE * raters and excess > max(inside / 4, outside / 20)
        fits = fits and inside < (1.0 if size <= LARGEST_PANEL else LOCKSTEP) * outside
    return evidence if fits else 0.0


@inlined
def _log_choose(some: float, few: float) -> float:
    return math.lgamma(some + 1.0) - math.lgamma(few + 1.0) - math.lgamma(some - few + 1.0)


@inlined
def _pooled_variances(shared: Ints, ledger: Ledger) -> tuple[float, float, float]:
    """Among the members, and among the others; and how many raters an item has."""
    inside = members_free = raters = 0.0
    outside, others_free = ledger.within, 1.0
    for item in shared:
        members, others = _sides(item, ledger)
        inside, members_free = inside + members.scatter, members_free + members.size - 1
        outside, others_free = outside + others.scatter, others_free + others.size - 1
        raters += members.size + others.size
    return inside / members_free, outside / others_free, raters / len(shared)


@inlined
def _explained(shared: Ints, picked: float, ledger: Ledger) -> tuple[float, float]:
    """The line that predicts the others' means from the members'.

    A ring's means may all be alike, or mostly on picked items and far from any line. Then there is nothing
    to fit, and the two are expected to be equal.
    """
    x = y = xx = xy = yy = 0.0
    for item in shared:
        members, others = _sides(item, ledger)
        x, y = x + members.mean, y + others.mean
        xx, xy, yy = xx + members.mean**2, xy + members.mean * others.mean, yy + others.mean**2
    n = len(shared)
    xx, xy, yy = xx - x * x / n + 1e-9, xy - x * y / n, yy - y * y / n
    varied, correlated = xx > n * ledger.within / 2, xy > math.sqrt(max(xx * yy, 0.0)) / 2
    if picked and not (varied and (correlated or picked < 0.5)):
        return 0.0, 1.0
    slope = max(xy / xx, 0.0)
    return (y - slope * x) / n, slope
