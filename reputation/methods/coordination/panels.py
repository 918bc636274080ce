"""Panels: judges who share an error across their items, as copies do and language models may.

Two judges agree partly because the items differ, and the other raters can measure that part. What is left is
a shared error. Experts have none: whatever they agree on, the others bear out, up to their own noise.
"""

import math

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Singles
from reputation.kernels.compiled import in_place, inlined
from reputation.methods import constants
from reputation.methods.constants import FEWEST_TO_FLAG, MOST_JUDGES
from reputation.methods.coordination.audiences import Audiences
from reputation.methods.links import join, settle
from reputation.methods.statistics import ramp
from reputation.methods.votes import Votes

CLOSEST = 0.995
"""Even exact copies are taken to correlate no more than this, since steps hide small differences."""


def find_panels(votes: Votes, audiences: Audiences, leader: Ints) -> Singles:
    """The share of each vote to hold back. Each panel's judges are joined in `leader`."""
    count, held = votes.experience, np.zeros(len(votes.item), np.float32)
    one, other, shared = _links(votes, audiences)
    if not len(shared):
        return held
    panel, closest = np.arange(len(count)), np.zeros(len(count))
    _join_all(one, other, panel)
    np.maximum.at(closest, np.append(one, other), np.tile(shared, 2))
    company = np.bincount(panel, closest)[panel] - closest
    cast = np.bincount(panel, count * (closest > 0))[panel] / len(held)
    share, minority = closest * company / (1 + company), cast < 0.5
    if (share * minority).any():  # Beside such a panel, everyone else seems to share an error too.
        share *= minority
    else:
        share = np.minimum(share, (2 - 1 / cast.clip(0.5)).clip(max=constants.MAJORITY_LOSS))
    _join_all(one[share[one] > 0], other[share[one] > 0], leader)
    return share.astype(np.float32).repeat(count)


def _links(votes: Votes, audiences: Audiences) -> tuple[Ints, Ints, Floats]:
    """Pairs of judges, and the correlation of their errors as far as it is proven.

    Finding each partner among so many raters costs some of the evidence, and so does finding the judge.
    """
    one, other = _pairs(votes, audiences.average)
    (shared, evidence), search = np.zeros((2, len(one))), math.log(len(votes.experience))
    _compare(votes, audiences, one, other, np.full(votes.n_items, np.nan, np.float32), shared, evidence)
    linked = np.flatnonzero((evidence > search) & (shared > 0))
    one, other, evidence = one[linked], other[linked], evidence[linked] - search
    total = np.bincount(np.append(one, other), np.tile(evidence, 2)) - search
    proven = np.interp(np.minimum(total[one], total[other]), constants.EVIDENCE_RAMP, (0, 1))
    shared = shared[linked] * proven * np.minimum(evidence, 1)
    return one[shared > 0], other[shared > 0], shared[shared > 0]


def _pairs(votes: Votes, average: Floats) -> tuple[Ints, Ints]:
    """Every pair of the raters who pull the hardest in all, and each other exact copy with the next few."""
    known = np.flatnonzero(votes.experience >= FEWEST_TO_FLAG)
    pull, fingerprint = np.zeros(len(known)), np.zeros(len(known), np.uint64)
    _sum_up(votes, average, known, pull, fingerprint)
    judges, pull = known, pull.astype(np.float32)
    if len(known) > MOST_JUDGES:  # Those tied for the last place are all left out.
        judges = known[pull > np.partition(pull, -MOST_JUDGES - 1)[-MOST_JUDGES - 1]]
    pairs, order = [judges[np.array(np.nonzero(judges[:, None] < judges))]], np.argsort(fingerprint)
    order = order[~np.isin(known[order], judges)]
    for gap in range(1, constants.FEWEST_TOGETHER):
        copies = np.flatnonzero(fingerprint[order[gap:]] == fingerprint[order[:-gap]])
        pairs.append(known[order[[copies, copies + gap]]])
    one, other = np.hstack(pairs)
    return one, other


@in_place
def _sum_up(votes: Votes, average: Floats, raters: Ints, pull: Floats, fingerprint: Ints) -> None:
    """Each rater's squared distances from the averages, and a sum of hashes of their votes."""
    for place, rater in enumerate(raters):
        for vote in range(votes.start[rater], votes.start[rater + 1]):
            pull[place] += (votes.level[vote] - average[votes.item[vote]]) ** 2
            mixed = (np.uint64(votes.item[vote]) << np.uint64(24)) + np.uint64(votes.level[vote] * 2**23)
            mixed *= np.uint64(0x9E3779B97F4A7C15)
            fingerprint[place] += (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)


@in_place
def _join_all(one: Ints, other: Ints, leader: Ints) -> None:
    for pair in range(len(one)):
        join(one[pair], other[pair], leader)
    settle(leader)


@in_place
def _compare(
    votes: Votes,
    audiences: Audiences,
    one: Ints,
    other: Ints,
    theirs: Singles,
    shared: Floats,
    evidence: Floats,
) -> None:
    """`theirs` is per item: the first judge's level, or NaN."""
    for pair in range(len(one)):
        first, last = votes.start[one[pair]], votes.start[one[pair] + 1]
        for vote in range(first, last if pair == 0 or one[pair] != one[pair - 1] else first):
            theirs[votes.item[vote]] = votes.level[vote]
        shared[pair], evidence[pair] = _shared_error(votes, audiences, theirs, other[pair])
        for vote in range(first, last if pair + 1 == len(one) or one[pair] != one[pair + 1] else first):
            theirs[votes.item[vote]] = np.nan


@inlined
def _shared_error(votes: Votes, audiences: Audiences, theirs: Singles, judge: int) -> tuple[float, float]:
    """The correlation of two judges' errors, as far as it matters, and the evidence for it.

    The sums are of the judges' levels, `a` and `b`, and of the other raters' mean, `c`.
    """
    n = a = b = c = aa = bb = cc = ab = ac = bc = noise = 0.0
    for vote in range(votes.start[judge], votes.start[judge + 1]):
        item = votes.item[vote]
        others = audiences.start[item + 1] - audiences.start[item] - 2
        if others > 1 and not np.isnan(theirs[item]):
            x, y = np.float64(theirs[item]), np.float64(votes.level[vote])
            z = (audiences.total[item] - x - y) / others
            n, a, b, c, aa, bb, cc = n + 1, a + x, b + y, c + z, aa + x * x, bb + y * y, cc + z * z
            ab, ac, bc = ab + x * y, ac + x * z, bc + y * z
            noise += ((audiences.squares[item] - x * x - y * y) / others - z * z) / (others - 1)
    signal = cc - c * c / n - noise * (1 - 1 / n)
    if n < FEWEST_TO_FLAG or signal <= 0:
        return 0.0, 0.0
    ac, bc = ac - a * c / n, bc - b * c / n
    own_a, own_b = aa - a * a / n - ac * ac / signal, bb - b * b / n - bc * bc / signal
    explained = ac * bc / signal
    # The others' own noise leaves the explained part in doubt, and rounding is an error that all share.
    doubt = abs(explained) * math.sqrt(2 / n) * math.sqrt(noise / signal * (noise / signal + 2))
    error = ab - a * b / n - explained - 2 * doubt - n * votes.step**2 / 12
    if error <= 0 or min(own_a, own_b) <= 0:
        return 0.0, 0.0
    correlation = min((ab - a * b / n - explained) / math.sqrt(own_a * own_b), CLOSEST)
    beyond = max(math.atanh(correlation) - math.atanh(constants.JUDGES_TASTE), 0)
    matters = ramp(error / (n - 1) / audiences.deviation**2, constants.SHARED_ERROR_RAMP)
    return correlation * matters, (n - 3) * beyond**2 / 2  # Fisher's test.
