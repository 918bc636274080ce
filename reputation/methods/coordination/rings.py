"""Rings: accounts that push the same items the same way, more often than shared taste explains.

A *push* is an item and a side of its average. Of the accounts that hold one push, some hold another by
chance: as many as rate that item at all, times the chance of then pushing it. Where opinions of two items
have correlation r, the chance of a second push is about the plain chance to the power (1 - r) / (1 + r)
(Ledford and Tawn 1996). Both are measured on the accounts that do not hold the first push.
"""

import math
from typing import NamedTuple

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Singles
from reputation.kernels.compiled import in_place, inlined, prefetch
from reputation.methods import constants
from reputation.methods.constants import FEWEST_TOGETHER, MOST_PUSHES
from reputation.methods.coordination.audiences import Audiences
from reputation.methods.links import join
from reputation.methods.statistics import excess_share, ramp
from reputation.methods.votes import Votes, placed, sort_by, span

LEAST_OVERLAP = 0.25
"""Of a push's holders, the share that must hold another for the two to be compared."""


class _Pushes(NamedTuple):
    """Rater `r` holds `push[start[r]:start[r + 1]]`. Push `p` has `holder[first[p]:first[p + 1]]`."""

    start: Ints
    push: Ints
    vote: Ints
    first: Ints
    holder: Ints
    side: Ints
    """Per vote: 1 or -1 if it is a push, else 0."""


class _Scratch(NamedTuple):
    shared: Ints
    """Per push: how many of the seed's holders hold it. Zero between seeds."""
    met: Ints
    rate: Floats
    """Per push: the share of the seed's holders that hold it, and the share expected. Zero between seeds."""
    level: Singles
    holds: Ints
    """Per rater: their vote on the seed's item or else NaN, and whether it is the seed."""
    members: Ints


def find_rings(votes: Votes, audiences: Audiences, leader: Ints) -> Singles:
    """The share of each vote to hold back. Each ring's accounts are joined in `leader`."""
    held, n_raters, n_pushes = np.zeros(len(votes.item), np.float32), len(leader), 2 * votes.n_items
    level, holds = np.full(n_raters, np.nan, np.float32), np.zeros(n_raters, np.uint8)
    shared, met = np.zeros((2, n_pushes + 1), np.int32)
    scratch = _Scratch(
        shared,
        met,
        np.zeros((n_pushes, 2)),
        level,
        holds,
        np.empty(n_raters, np.int32),
    )
    push, vote = np.empty((2, len(held) + 1), np.int32)
    for depth in constants.RING_DEPTHS:
        start, side = np.zeros(n_raters + 1, np.int64), np.zeros(len(held), np.int8)
        least = depth * audiences.deviation
        _list_pushes(votes, audiences.average, least, np.empty(MOST_PUSHES + 1), start, push, vote, side)
        first, place = sort_by(push[: start[-1]], n_pushes)
        holder = placed(np.arange(n_raters, dtype=np.int32).repeat(np.diff(start)), place)
        search = math.log(1 + np.count_nonzero(np.diff(first) >= FEWEST_TOGETHER))
        _search(
            votes, audiences, _Pushes(start, push, vote, first, holder, side), search, scratch, held, leader
        )
    return held


@in_place
def _list_pushes(
    votes: Votes,
    average: Floats,
    least: float,
    largest: Floats,
    start: Ints,
    push: Ints,
    vote: Ints,
    side: Ints,
) -> None:
    """Each rater's strongest pushes, if they have two. Those tied for the last place are all left out."""
    end = 0
    for rater in range(len(start) - 1):
        first, last, bar = votes.start[rater], votes.start[rater + 1], least
        if last - first > MOST_PUSHES:
            for place in range(len(largest)):
                largest[place] = least
            for each in range(first, last):
                _keep_largest(abs(votes.level[each] - average[votes.item[each]]), largest)
            bar = largest[0]
        for each in range(first, last):
            gap = votes.level[each] - average[votes.item[each]]
            push[end], vote[end], pushing = 2 * votes.item[each] + (gap > 0), each, abs(gap) > bar + 1e-9
            side[each] = pushing * (2 * (gap > 0) - 1)
            end += pushing
        start[rater + 1] = end = end if end - start[rater] > 1 else start[rater]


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
    audiences: Audiences,
    pushes: _Pushes,
    search: float,
    scratch: _Scratch,
    held: Singles,
    leader: Ints,
) -> None:
    """Each push in turn is the seed. `search` is the evidence that looking through all of them can find."""
    for seed in range(len(pushes.first) - 1):
        holders = pushes.holder[span(pushes.first, seed)]
        if len(holders) < FEWEST_TOGETHER:
            continue
        met = scratch.met[: _count_companions(seed, holders, pushes, scratch)]
        evidence, targets, reach = -search, 0, -1.0
        for other in met:
            shared, scratch.shared[other] = scratch.shared[other], 0
            if reach < 0:
                reach = _mark_audience(seed, audiences, pushes, scratch)
            chance = _chance(seed, other, shared, reach, search, audiences, pushes, scratch)
            found = excess_share(shared, len(holders), chance) - search
            if found > 0:
                evidence, met[targets], targets = evidence + found, other, targets + 1
                scratch.rate[other, 0], scratch.rate[other, 1] = shared / len(holders), chance
        if len(met):
            for seat in audiences.seats[span(audiences.start, seed // 2)]:
                scratch.level[seat.rater] = np.nan
        strength = ramp(evidence, constants.EVIDENCE_RAMP)
        if strength > 0:
            size = _list_members(holders, met[:targets], pushes, scratch)
            scratch.met[targets] = seed
            _hold(
                votes,
                scratch.members[:size],
                scratch.met[: targets + 1],
                strength,
                pushes,
                scratch,
                held,
                leader,
            )
        for target in met[:targets]:
            scratch.rate[target, 0] = 0


@inlined
def _count_companions(seed: int, holders: Ints, pushes: _Pushes, scratch: _Scratch) -> int:
    """List the pushes that enough of the holders share, with their counts, and say how many there are."""
    distinct = kept = 0
    for holder in holders:
        prefetch(pushes.push, pushes.start[holder])
    for holder in holders:
        for push in pushes.push[span(pushes.start, holder)]:
            scratch.met[distinct] = push
            distinct += scratch.shared[push] == 0
            scratch.shared[push] += 1
    for push in scratch.met[:distinct]:
        if push != seed and scratch.shared[push] >= max(FEWEST_TOGETHER, LEAST_OVERLAP * len(holders)):
            scratch.met[kept], kept = push, kept + 1
        else:
            scratch.shared[push] = 0
    return kept


@inlined
def _mark_audience(seed: int, audiences: Audiences, pushes: _Pushes, scratch: _Scratch) -> float:
    """Returns the share of the board's votes that the seed's average holder cast."""
    holders = cast = 0
    for seat in audiences.seats[span(audiences.start, seed // 2)]:
        holds = pushes.side[seat.vote] == 2 * (seed % 2) - 1 and seat.experience > 1
        scratch.level[seat.rater] = seat.level if seat.experience > 1 else np.nan
        scratch.holds[seat.rater] = holds
        holders, cast = holders + holds, cast + holds * seat.experience
    return cast / holders / len(audiences.seats)


@inlined
def _chance(
    seed: int,
    other: int,
    shared: int,
    reach: float,
    search: float,
    audiences: Audiences,
    pushes: _Pushes,
    scratch: _Scratch,
) -> float:
    """That an honest holder of the seed holds the other push too, or 1 where it cannot matter."""
    seats, side = audiences.seats[span(audiences.start, other // 2)], 2 * (other % 2) - 1
    holders, least_meeting = pushes.first[seed + 1] - pushes.first[seed], min(reach * len(seats), 1.0)
    listed = pushes.first[other + 1] - pushes.first[other] - shared
    if excess_share(shared, holders, least_meeting * (listed + 0.5) / (len(seats) - shared + 1)) <= search:
        return 1.0
    outsiders = pushing = n = x = y = xx = xy = yy = 0.0
    for seat in seats:
        theirs = scratch.level[seat.rater]
        if np.isnan(theirs) or not scratch.holds[seat.rater]:
            outsiders, pushing = outsiders + 1, pushing + (pushes.side[seat.vote] == side)
            if not np.isnan(theirs):
                n, x, y = n + 1, x + theirs, y + seat.level
                xx, xy, yy = xx + theirs * theirs, xy + theirs * seat.level, yy + seat.level * seat.level
    bystanders = audiences.start[seed // 2 + 1] - audiences.start[seed // 2] - holders
    meeting = max((n + 0.5) / (bystanders + 1), least_meeting)
    spread = math.sqrt(max((n * xx - x * x) * (n * yy - y * y), 1e-12))
    alike = side * (2 * (seed % 2) - 1) * (n * xy - x * y) / spread
    # Few bystanders, or ones who all gave the seed's item the same step, say little of taste.
    seen = min((n * xx - x * x) / (n * (n + FEWEST_TOGETHER) + 1e-9) / (audiences.deviation**2 / 2), 1.0)
    taste = min(constants.LEAST_TASTE + max(alike, 0.0), 1.0)
    taste += (1 - seen) * max(constants.UNSEEN_TASTE - taste, 0.0)
    return float(meeting * ((pushing + 0.5) / (outsiders + 1)) ** ((1 - taste) / (1 + taste)))


@inlined
def _list_members(holders: Ints, targets: Ints, pushes: _Pushes, scratch: _Scratch) -> int:
    """The holders whose other pushes are likelier from the ring than from an honest rater. Says how many."""
    commonest = with_none = with_all = 0.0
    for target in targets:
        commonest = max(commonest, scratch.rate[target, 0])
    for target in targets:
        ring, honest = (
            (1 - constants.LAPSE) * scratch.rate[target, 0] / commonest,
            min(scratch.rate[target, 1], 0.9),
        )
        scratch.rate[target, 0] = math.log(ring / (1 - ring) * (1 - honest) / honest)
        with_none, with_all = (
            with_none + math.log((1 - ring) / (1 - honest)),
            with_all + math.log(ring / honest),
        )
    size = 0
    for holder in holders:
        evidence = with_none
        for push in pushes.push[span(pushes.start, holder)]:
            evidence += scratch.rate[push, 0]
        scratch.members[size] = holder
        size += evidence > min(constants.EVIDENCE_RAMP[0], with_all / 2)
    return size


@inlined
def _hold(
    votes: Votes,
    members: Ints,
    targets: Ints,
    strength: float,
    pushes: _Pushes,
    scratch: _Scratch,
    held: Singles,
    leader: Ints,
) -> None:
    """On each target, the members keep one vote between them."""
    cast = 0
    for target in targets:
        scratch.shared[target] = 1
    for member in members:
        cast += votes.experience[member]
        for push in pushes.push[span(pushes.start, member)]:
            scratch.shared[push] += scratch.shared[push] > 0
    if len(members) >= FEWEST_TOGETHER and 2 * cast < len(held):  # A majority is never the minority's ring.
        for member in members:
            join(members[0], member, leader)
            for each in range(pushes.start[member], pushes.start[member + 1]):
                together, vote = scratch.shared[pushes.push[each]] - 1, pushes.vote[each]
                if together > 0:
                    held[vote] = max(held[vote], strength * (1 - 1 / together))
    for target in targets:
        scratch.shared[target] = 0
