"""Find panels: prolific raters who share an error on items all round, as language-model judges may.

The most prolific raters are clustered by how little they differ, and `collusion` tries each cluster.
"""

import numpy as np

from reputation.arrays import Floats, Ints
from reputation.compiled import in_place
from reputation.methods.links import join
from reputation.methods.ratings.calibrated.groups.collusion import FEWEST, PROOF, Ledger, collusion
from reputation.methods.ratings.calibrated.votes import Votes

MOST_RATERS = 32
FEWEST_IN_COMMON = 20
"""Items, for two raters to be compared."""


def find_panels(votes: Votes, ledger: Ledger, leader: Ints) -> float:
    """Join each panel in `leader`. Returns the suspicion, from 0 to 1, that one is left unproven."""
    count = votes.per_rater
    raters = np.flatnonzero(count >= FEWEST_IN_COMMON).astype(np.int32)
    if len(raters) > MOST_RATERS:  # Those tied for the last place are all left out.
        raters = raters[count[raters] > np.partition(count[raters], -MOST_RATERS - 1)[-MOST_RATERS - 1]]
    if len(raters) < FEWEST:
        return 0.0
    distance = np.full((len(raters), len(raters)), np.inf)
    _measure(votes, raters, np.full(votes.n_items, np.nan), distance)
    closest = np.argsort(distance, axis=None)[: np.isfinite(distance).sum()]
    cluster, best = np.arange(len(raters)), np.zeros(len(raters))
    return _cluster(votes, raters, closest, cluster, best, raters.copy(), ledger, leader)


@in_place
def _measure(votes: Votes, raters: Ints, theirs: Floats, distance: Floats) -> None:
    """The variance of the differences between each pair's ratings."""
    for one in range(len(raters)):
        for vote in range(votes.start[raters[one]], votes.start[raters[one] + 1]):
            theirs[votes.item[vote]] = votes.value[vote]
        for other in range(one):
            common = total = squares = 0.0
            for vote in range(votes.start[raters[other]], votes.start[raters[other] + 1]):
                difference = votes.value[vote] - theirs[votes.item[vote]]
                if not np.isnan(difference):
                    common, total, squares = common + 1, total + difference, squares + difference**2
            if common >= FEWEST_IN_COMMON:
                distance[one, other] = squares / common - (total / common) ** 2
        for vote in range(votes.start[raters[one]], votes.start[raters[one] + 1]):
            theirs[votes.item[vote]] = np.nan


@in_place
def _cluster(
    votes: Votes,
    raters: Ints,
    closest: Ints,
    cluster: Ints,
    best: Floats,
    members: Ints,
    ledger: Ledger,
    leader: Ints,
) -> float:
    """Single linkage. A cluster is a panel if there is more evidence for it than for any within it."""
    suspicion, proven = 0.0, False
    for pair in closest:
        one, other, size = cluster[pair // len(raters)], cluster[pair % len(raters)], 0
        if one == other:
            continue
        for each in range(len(raters)):
            if cluster[each] == one or cluster[each] == other:
                cluster[each], members[size], size = one, raters[each], size + 1
        evidence, of_parts = collusion(members[:size], 0, votes, ledger), max(best[one], best[other])
        best[one] = max(evidence, of_parts)
        ratings = 0
        for member in members[:size]:
            ratings += votes.per_rater[member]
            if evidence > max(of_parts, PROOF):
                join(members[0], member, leader)
        proven |= evidence > PROOF
        suspicion = max(suspicion, min(evidence, 1.0) * min(2 * ratings / len(votes.item), 1.0))
    return 0.0 if proven else suspicion
