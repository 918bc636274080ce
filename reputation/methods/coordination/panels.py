"""Panels: judges who share an error across their items, as copies do and language models may.

Judges who differ far less than raters usually do form a cluster. What a cluster says varies partly because
the items do, and the other raters can measure that part. What is left is a shared error. Experts have none:
whatever they agree on, the others bear out, up to their own noise. A faction has one, but is no cluster,
since its members scatter as anyone does.
"""

import math

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Records, Singles
from reputation.kernels.compiled import compiled, in_place
from reputation.methods import constants
from reputation.methods.constants import FEWEST_TO_FLAG, MOST_JUDGES
from reputation.methods.coordination.audiences import Audiences
from reputation.methods.links import flatten, join
from reputation.methods.statistics import MOMENTS, add, clear, covariances, group_medians, ramp, variance
from reputation.methods.votes import Votes, fingerprints, sort_by


def find_panels(votes: Votes, audiences: Audiences, leader: Ints) -> Singles:
    """The share of each vote to hold back. Each panel's judges are joined in `leader`."""
    one, other, difference = _differences(votes, audiences)
    copies, shares = _copies(votes), []
    one, other = np.append(one, copies[0]), np.append(other, copies[1])
    difference = np.append(difference, np.zeros(len(copies[0])))
    for scaled in (difference, constants.TIGHTER * difference):
        if (close := scaled < constants.CLOSE_RAMP[1]).any():
            shares.append(
                _judge_clusters(votes, audiences, *_clusters(one[close], other[close], scaled[close]))
            )
    held = np.zeros(len(leader), np.float32)
    if not any(share.any() for _, _, share, _ in shares):
        return held.repeat(votes.experience)
    judges, first, share, cast = map(np.concatenate, zip(*shares, strict=True))
    share = _sparing_majorities(share, cast)
    np.maximum.at(held, judges, share)
    _join_all(judges[share > 0], first[share > 0], leader)
    return held.repeat(votes.experience)


def _judge_clusters(
    votes: Votes, audiences: Audiences, judges: Ints, cluster: Ints, membership: Floats
) -> tuple[Ints, Ints, Floats, Floats]:
    """Per judge: their number, their cluster's first, what to hold back, and the cluster's share of votes."""
    _, first, number = np.unique(cluster, return_index=True, return_inverse=True)
    start, place = sort_by(number.astype(np.int32), len(first))
    sureness = _shared_errors(votes, audiences, start, judges[np.argsort(place)])[number]
    company = np.bincount(number, membership)[number] - membership
    cast = np.bincount(number, audiences.cast[judges]).astype(float)[number]
    return judges, judges[first[number]], membership * sureness * company / (1 + company), cast


def _clusters(one: Ints, other: Ints, difference: Floats) -> tuple[Ints, Ints, Floats]:
    """The judges of some close pairs, the cluster of each, and how fully they belong, from 0 to 1."""
    judges, place = np.unique([one, other], return_inverse=True)
    cluster, nearest = np.arange(len(judges)), np.full(len(judges), np.inf)
    _join_all(place[0], place[1], cluster)
    np.minimum.at(nearest, place.ravel(), np.tile(difference, 2))
    looser = nearest - group_medians(cluster, nearest)
    membership = np.interp(nearest, constants.CLOSE_RAMP, (1, 0)) * np.interp(
        looser, constants.LOOSER_RAMP, (1, 0)
    )
    return judges[membership > 0], cluster[membership > 0], membership[membership > 0]


def _sparing_majorities(share: Floats, cast: Floats) -> Floats:
    """A panel that cast much of the board's votes is held back only mildly, and most of them not at all."""
    of_minorities: Floats = share * np.interp(cast, constants.MAJORITY_RAMP, (1, 0))
    mildly = np.minimum(share, constants.MILDLY * np.interp(cast, constants.LARGE_MAJORITY_RAMP, (1, 0)))
    # Beside a minority's panel, everyone else seems to share an error too.
    mildly *= (cast < 0.5) | (of_minorities.max() == 0)
    return of_minorities.clip(mildly)


def _differences(votes: Votes, audiences: Audiences) -> tuple[Ints, Ints, Floats]:
    """Pairs of the raters who pull the hardest in all, and how much they differ, relative to usual."""
    _add_pulls(votes, audiences.average, squares := np.zeros(len(votes.experience)))
    judges = np.flatnonzero(votes.experience >= FEWEST_TO_FLAG)
    if len(judges) > MOST_JUDGES:  # Those tied for the last place are all left out.
        pull = squares[judges].astype(np.float32)
        judges = judges[pull > np.partition(pull, -MOST_JUDGES - 1)[-MOST_JUDGES - 1]]
    difference = _compare(votes, judges)
    one, other = np.nonzero(np.isfinite(difference))
    found = difference[one, other]
    usual = np.quantile(found, constants.USUAL_PAIR) if len(found) else 0
    return judges[one], judges[other], found / max(usual, audiences.deviation**2)


def _copies(votes: Votes) -> tuple[Ints, Ints]:
    """Each exact copy, and the next one."""
    known = np.flatnonzero(votes.experience >= FEWEST_TO_FLAG)
    fingerprint = fingerprints(votes)[known]
    order = np.argsort(fingerprint)
    same = np.flatnonzero(np.diff(fingerprint[order]) == 0)
    return known[order[same]], known[order[same + 1]]


@in_place
def _add_pulls(votes: Votes, average: Floats, pull: Floats) -> None:
    for vote, rater in enumerate(votes.rater):
        pull[rater] += (votes.level[vote] - average[votes.item[vote]]) ** 2


@in_place
def _join_all(one: Ints, other: Ints, leader: Ints) -> None:
    for pair in range(len(one)):
        join(one[pair], other[pair], leader)
    flatten(leader)


@compiled
def _compare(votes: Votes, judges: Ints) -> Floats:
    """The variance of each pair's differences, raised where a few items in common may agree by chance."""
    difference, moments = np.full((len(judges), len(judges)), np.inf), np.empty(1, MOMENTS)
    theirs = np.full(votes.n_items, np.nan, np.float32)
    for row, one in enumerate(judges):
        for vote in range(votes.start[one], votes.start[one + 1]):
            theirs[votes.item[vote]] = votes.level[vote]
        for column, other in enumerate(judges[:row]):
            clear(moments)
            for vote in range(votes.start[other], votes.start[other + 1]):
                if not np.isnan(theirs[votes.item[vote]]):
                    add(moments[0], votes.level[vote] - theirs[votes.item[vote]], 0.0)
            if moments[0].n >= FEWEST_TO_FLAG:
                difference[row, column] = variance(moments[0]) * math.exp(
                    constants.FEW_IN_COMMON / moments[0].n
                )
        for vote in range(votes.start[one], votes.start[one + 1]):
            theirs[votes.item[vote]] = np.nan
    return difference


@compiled
def _shared_errors(votes: Votes, audiences: Audiences, start: Ints, judges: Ints) -> Floats:
    """For each cluster, `judges[start[k]:start[k + 1]]`: how surely it is a panel, from 0 to 1."""
    sureness, on_item = np.zeros(len(start) - 1), np.zeros(votes.n_items, MOMENTS)
    items = np.empty(votes.n_items + 1, np.int64)
    for cluster in range(len(sureness)):
        rated = 0
        for judge in judges[start[cluster] : start[cluster + 1]]:
            first, last, bias = votes.start[judge], votes.start[judge + 1], 0.0
            for vote in range(first, last):
                bias += (votes.level[vote] - audiences.average[votes.item[vote]]) / (last - first)
            for vote in range(first, last):
                items[rated] = votes.item[vote]
                rated += on_item[votes.item[vote]].n == 0
                add(on_item[votes.item[vote]], votes.level[vote] - bias, votes.level[vote])
        sureness[cluster] = _sureness(votes, audiences, items[:rated], on_item)
        for item in items[:rated]:
            clear(on_item[item : item + 1])
    return sureness


@compiled
def _sureness(votes: Votes, audiences: Audiences, items: Ints, on_item: Records) -> float:
    """`on_item` holds the members' levels without their biases as x, and as they are as y."""
    means = np.zeros(1, MOMENTS)[0]
    own = own_in_mean = noise = members = 0.0
    for item in items:
        inside = on_item[item]
        others = audiences.start[item + 1] - audiences.start[item] - inside.n
        if inside.n > 1 and others > 1:
            mean = (audiences.total[item] - inside.y) / others
            add(means, inside.x / inside.n, mean)
            own += variance(inside)
            own_in_mean += variance(inside) / inside.n
            noise += ((audiences.squares[item] - inside.yy) / others - mean * mean) / (others - 1)
            members += inside.n
    n, (spread, together, others_spread) = means.n, covariances(means)
    if n < FEWEST_TO_FLAG or others_spread * n <= noise:
        return 0.0
    own, noise, members = max(own / n, votes.step**2 / (2 * math.tau)), noise / n, members / n
    signal = others_spread - noise
    explained = together**2 / signal
    # Rounding is an error that all precise raters share. The others' noise leaves what they explain in doubt.
    error = spread - own_in_mean / n - explained - max(votes.step**2 / 12 - own / 2, 0.0)
    doubt = explained * math.sqrt(2 / n * noise / signal * (noise / signal + 2))
    ratio = min(own / ((max(error, 0.0) + own) * (1 - constants.JUDGES_TASTE)), 1.0)
    evidence = (members - 1) * (n - 2) * (ratio - 1 - math.log(ratio)) / 2 - members * math.log(
        len(votes.experience)
    )
    matters = ramp((error - doubt) / audiences.deviation**2, constants.SHARED_ERROR_RAMP)
    return float(ramp(evidence, constants.EVIDENCE_RAMP) * matters * error / (error + own))
