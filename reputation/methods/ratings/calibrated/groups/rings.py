"""Find rings: raters who keep leaving the consensus together, on the same items and in the same way.

A *dissent* is an item and a side of its average. Each dissent nominates the raters who share it and its
usual companions, and `collusion` decides. A rater holds only a few dissents, so the search is near-linear.
"""

from typing import NamedTuple

import numpy as np

from reputation.arrays import Floats, Ints
from reputation.compiled import in_place, inlined, prefetch
from reputation.methods.links import join, leader_of
from reputation.methods.ratings.calibrated.average import Average
from reputation.methods.ratings.calibrated.groups.collusion import FEWEST, PROOF, Ledger, collusion
from reputation.methods.ratings.calibrated.votes import Votes, placed, sort_by

MOST_DISSENTS = 32
LEAST_DISSENT = 0.5
"""In standard deviations of a rating about its item."""
LEAST_OVERLAP = 1 / 6
"""Two dissents go together if they share this much of the larger one's raters."""
FEWEST_SHARED = 15
"""Members times targets. Smaller coincidences are everywhere."""
LEAST_HELD = 0.4
"""The share of those dissents that a member holds."""


class _Lists(NamedTuple):
    """List `k` is `entry[start[k]:start[k + 1]]`."""

    start: Ints
    entry: Ints


class _Counter(NamedTuple):
    times: Ints
    met: Ints
    """What has been counted, so that only that need be cleared."""


def find_rings(votes: Votes, plain: Average, ledger: Ledger, leader: Ints) -> None:
    """Join each ring in `leader`."""
    n_raters, n_dissents = len(votes.start) - 1, 2 * votes.n_items
    start, dissent = np.zeros(n_raters + 1, np.int64), np.empty(len(votes.item), np.int32)
    least = LEAST_DISSENT * np.sqrt(plain.within)
    _list_dissents(votes, plain.score, least, np.empty(MOST_DISSENTS + 1), _Lists(start, dissent))
    held = _Lists(start, dissent[: start[-1]])
    first, place = sort_by(held.entry, n_dissents)
    holders = _Lists(first, placed(np.arange(n_raters, dtype=np.int32).repeat(np.diff(start)), place))
    dissents, raters = (_Counter(*np.zeros((2, size + 1), np.int32)) for size in (n_dissents, n_raters))
    _search(votes, held, holders, dissents, raters, ledger, leader)


@in_place
def _list_dissents(votes: Votes, score: Floats, least: float, largest: Floats, held: _Lists) -> None:
    """Each rater's strongest dissents. Those tied for the last place are all left out."""
    end = 0
    for rater in range(len(votes.start) - 1):
        first, last, bar = votes.start[rater], votes.start[rater + 1], least
        if last - first > MOST_DISSENTS:
            for place in range(len(largest)):
                largest[place] = least
            varies = False
            for vote in range(first, last):
                _keep_largest(abs(votes.value[vote] - score[votes.item[vote]]), largest)
                varies |= votes.value[vote] != votes.value[first]
            bar = largest[0] if varies else np.inf  # Constant raters dissent alike without colluding.
        for vote in range(first, last):
            residual = votes.value[vote] - score[votes.item[vote]]
            held.entry[end] = 2 * votes.item[vote] + (residual > 0)
            end += abs(residual) > bar + 1e-9
        if end - held.start[rater] < FEWEST:
            end = held.start[rater]
        held.start[rater + 1] = end


@inlined
def _keep_largest(size: float, largest: Floats) -> None:
    """`largest` ascends."""
    if size > largest[0]:
        place = 0
        while place + 1 < len(largest) and largest[place + 1] < size:
            largest[place] = largest[place + 1]
            place += 1
        largest[place] = size


@in_place
def _search(
    votes: Votes,
    held: _Lists,
    holders: _Lists,
    dissents: _Counter,
    raters: _Counter,
    ledger: Ledger,
    leader: Ints,
) -> None:
    for seed in range(len(holders.start) - 1):
        if _size(holders, seed) < FEWEST:
            continue
        targets = dissents.met[: _companions(seed, held, holders, dissents)]
        if len(targets) < FEWEST:
            continue
        members = raters.met[: _followers(targets, holders, raters)]
        if len(members) * len(targets) < FEWEST_SHARED:
            continue
        apart = False
        for member in members:
            apart |= leader_of(member, leader) != leader_of(members[0], leader)
        if apart and collusion(members, len(targets), votes, ledger) > PROOF:
            for member in members:
                join(members[0], member, leader)


@inlined
def _size(lists: _Lists, each: int) -> int:
    return int(lists.start[each + 1] - lists.start[each])


@inlined
def _count(which: Ints, lists: _Lists, counter: _Counter) -> int:
    """Count the entries of some lists, and say how many are distinct."""
    distinct = 0
    for each in which:
        prefetch(lists.entry, lists.start[each])
    for each in which:
        for entry in lists.entry[lists.start[each] : lists.start[each + 1]]:
            counter.met[distinct] = entry
            distinct += counter.times[entry] == 0
            counter.times[entry] += 1
    return distinct


@inlined
def _companions(seed: int, held: _Lists, holders: _Lists, counter: _Counter) -> int:
    """Put the dissents most often held with the seed at the front of `counter.met`, and say how many."""
    raters, most, kept = holders.entry[holders.start[seed] : holders.start[seed + 1]], 0, 0
    met = counter.met[: _count(raters, held, counter)]
    least = max(FEWEST, LEAST_OVERLAP * _size(holders, seed))
    for dissent in met:
        shared = counter.times[dissent]
        if shared < least or shared < LEAST_OVERLAP * _size(holders, dissent):
            counter.times[dissent] = 0
        else:
            met[kept], kept = dissent, kept + 1
            most = most if dissent == seed else max(most, shared)
    return _keep_frequent(met[:kept], most / 2, counter)


@inlined
def _followers(targets: Ints, holders: _Lists, counter: _Counter) -> int:
    """Put the raters who hold enough of the targets at the front of `counter.met`, and say how many."""
    met = counter.met[: _count(targets, holders, counter)]
    return _keep_frequent(met, max(FEWEST, LEAST_HELD * len(targets)), counter)


@inlined
def _keep_frequent(met: Ints, least: float, counter: _Counter) -> int:
    kept = 0
    for entry in met:
        met[kept] = entry
        kept += counter.times[entry] >= least
        counter.times[entry] = 0
    return kept
