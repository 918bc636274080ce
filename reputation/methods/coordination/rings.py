"""Rings: accounts that push the same items the same way, more often than shared taste explains.

Each push in turn is the *seed*. Of its holders, some hold another push by chance: as many as rate that item
at all, times the chance of then pushing it. Where opinions of two items have correlation r, that is about the
plain chance to the power (1 - r) / (1 + r) (Ledford and Tawn 1996). Both are measured on *bystanders*, who
rated the seed's item without pushing it.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from reputation.kernels.arrays import Ints, Records, Singles
from reputation.kernels.compiled import in_place, inlined, prefetch
from reputation.methods import constants
from reputation.methods.constants import FEWEST_TOGETHER
from reputation.methods.coordination.audiences import Audiences
from reputation.methods.coordination.pushes import Pushes, pushes_at_each_depth
from reputation.methods.links import join
from reputation.methods.statistics import MOMENTS, add, clear, correlation, excess_share, ramp, variance
from reputation.methods.votes import Votes, span

_TARGET = np.dtype([("share", "<f8"), ("chance", "<f8"), ("evidence", "<f8"), ("members", "<i8")])
"""A push that goes with the seed: the share of the seed's holders who hold it, the share expected, what
holding it says of membership, and how many members hold it, or -1 for a push that is no target."""
HOLDING, OUTSIDE, STANDING_BY = range(3)
"""The kinds of rater in another push's audience. Those who stand by are outside as well."""


class _Scratch(NamedTuple):
    """For one seed at a time."""

    shared: Ints
    targets: Records
    """Per push. `shared` counts the seed's holders who hold it."""
    listed: Ints
    """The pushes that are met, then those worth comparing, then the targets."""
    level: Singles
    holds: Ints
    """Per rater: their vote on the seed's item or else NaN, and whether it is the seed."""
    members: Ints
    moments: Records


def find_rings(votes: Votes, audiences: Audiences, leader: Ints) -> Singles:
    """The share of each vote to hold back. Each ring's accounts are joined in `leader`."""
    held, size = np.zeros(len(votes.item), np.float32), 2 * votes.n_items + 1
    scratch = _Scratch(
        np.zeros(size, np.int32),
        np.full(size, np.array((0, 0, 0, -1), _TARGET)),
        np.empty(size, np.int32),
        np.full(len(leader), np.nan, np.float32),
        np.zeros(len(leader), np.uint8),
        np.empty(len(leader), np.int32),
        np.empty(3, MOMENTS),
    )
    for pushes in pushes_at_each_depth(votes, audiences):
        search = math.log(1 + np.count_nonzero(np.diff(pushes.first) >= FEWEST_TOGETHER))
        _search(votes, audiences, pushes, search, scratch, held, leader)
    return held


@in_place
def _search(
    votes: Votes,
    audiences: Audiences,
    pushes: Pushes,
    search: float,
    scratch: _Scratch,
    held: Singles,
    leader: Ints,
) -> None:
    """`search` is the evidence that chance supplies when one push is picked from them all."""
    for seed in range(len(pushes.first) - 1):
        holders = pushes.holder[span(pushes.first, seed)]
        if len(holders) < FEWEST_TOGETHER:
            continue
        companions = scratch.listed[: _list_companions(seed, holders, pushes, scratch)]
        if len(companions) == 0:
            continue
        reach, evidence, n_targets = _mark_audience(seed, audiences, pushes, scratch), -search, 0
        common = 0
        for other in companions:
            chance = _chance(seed, other, reach, search, votes, audiences, pushes, scratch)
            found = excess_share(scratch.shared[other], len(holders), chance) - search
            if found > 0:
                target = scratch.targets[other]
                target.share, target.chance = scratch.shared[other] / len(holders), chance
                scratch.listed[n_targets] = other
                evidence, n_targets = evidence + found, n_targets + 1
            common += found > 0 or 2 * scratch.shared[other] > len(holders)
            scratch.shared[other] = 0
        for seat in audiences.seats[span(audiences.start, seed // 2)]:
            scratch.level[seat.rater] = np.nan
        # A faction has many pushes in common, of which only those at an end of the scale look like a ring's.
        strength = ramp(evidence, constants.EVIDENCE_RAMP) * ramp(
            n_targets / max(common, 1), constants.FOCUS_RAMP
        )
        if strength > 0:
            members = scratch.members[: _list_members(holders, scratch.listed[:n_targets], pushes, scratch)]
            scratch.listed[n_targets] = seed
            strength *= 1 - ramp(_share_cast(members, audiences), constants.MAJORITY_RAMP)
            _hold(members, scratch.listed[: n_targets + 1], strength, pushes, scratch, held, leader)


@inlined
def _list_companions(seed: int, holders: Ints, pushes: Pushes, scratch: _Scratch) -> int:
    """List the pushes that enough of the holders share, and say how many there are."""
    distinct = kept = 0
    for holder in holders:
        prefetch(pushes.push, pushes.start[holder])
    for holder in holders:
        for push in pushes.push[span(pushes.start, holder)]:
            scratch.listed[distinct] = push
            distinct += scratch.shared[push] == 0
            scratch.shared[push] += 1
    for push in scratch.listed[:distinct]:
        if push != seed and scratch.shared[push] >= max(
            FEWEST_TOGETHER, constants.LEAST_OVERLAP * len(holders)
        ):
            scratch.listed[kept] = push
            kept += 1
        else:
            scratch.shared[push] = 0
    return kept


@inlined
def _side(push: int) -> int:
    return 2 * (push % 2) - 1


@inlined
def _mark_audience(seed: int, audiences: Audiences, pushes: Pushes, scratch: _Scratch) -> float:
    """Returns the share of the board's votes that the seed's average holder cast."""
    holders = cast = 0
    for seat in audiences.seats[span(audiences.start, seed // 2)]:
        holds = pushes.side[seat.vote] == _side(seed) and seat.experience > 1
        scratch.level[seat.rater], scratch.holds[seat.rater] = seat.level, holds
        holders, cast = holders + holds, cast + holds * seat.experience
    return cast / holders / len(audiences.seats)


@in_place
def _chance(
    seed: int,
    other: int,
    reach: float,
    search: float,
    votes: Votes,
    audiences: Audiences,
    pushes: Pushes,
    scratch: _Scratch,
) -> float:
    """That an honest holder of the seed holds the other push too, or 1 where it cannot matter."""
    seats = audiences.seats[span(audiences.start, other // 2)]
    audience = len(audiences.seats[span(audiences.start, seed // 2)])
    shared, holders = scratch.shared[other], pushes.first[seed + 1] - pushes.first[seed]
    by_activity = min(reach * len(seats), 1.0)
    by_chance = (pushes.first[other + 1] - pushes.first[other] - shared + 0.5) / (len(seats) - shared + 1)
    if (
        len(seats) > constants.FAR_LARGER * audience
        or excess_share(shared, holders, by_activity * by_chance) <= search
    ):
        return 1.0

    holding, outside, standing_by = (
        scratch.moments[HOLDING],
        scratch.moments[OUTSIDE],
        scratch.moments[STANDING_BY],
    )
    clear(scratch.moments)
    pushing = astray = 0
    for seat in seats:
        theirs, pushes_too = scratch.level[seat.rater], pushes.side[seat.vote] == _side(other)
        holds = not np.isnan(theirs) and scratch.holds[seat.rater] > 0
        add(holding if holds else outside, seat.level, 0.0)
        if not holds:
            pushing += pushes_too
        if not np.isnan(theirs):
            astray += holds != pushes_too
            if not holds:
                add(standing_by, theirs, seat.level)
    meeting = max((standing_by.n + 0.5) / (audience - holders + 1), by_activity)
    taste = (
        1.0 if pushes.only_meeting else _taste(standing_by, _side(seed) * _side(other), audiences.deviation)
    )
    again = ((pushing + 0.5) / (outside.n + 1)) ** ((1 - taste) / (1 + taste))

    # People who share a taste scatter as anyone does. If they scatter more, the others may be the ring.
    least = (votes.step**2 + audiences.deviation**2) / 20
    scatter = (variance(holding) + least) / (variance(outside) + least)
    chance = meeting * (again + (1 - again) * ramp(scatter, constants.FACTION_RAMP))
    # Taste comes in degrees, so that many hold just one of two pushes. A ring holds both.
    suspect = ramp(shared / (shared + astray), constants.LOCKSTEP_RAMP) * (
        1 - ramp(scatter, constants.FRAMED_RAMP)
    )
    stray = _side(other) * (holding.x / holding.n - outside.x / max(outside.n, 1)) / audiences.deviation
    suspect *= ramp(stray, constants.RING_STRAY_RAMP) if outside.n else 0.0
    return float(chance + (1 - suspect) * max(shared / holders - chance, 0.0))


@inlined
def _taste(standing_by: Any, sign: int, deviation: float) -> float:
    """Few bystanders, or ones who all gave the seed's item the same step, say little of it."""
    measured = min(constants.LEAST_TASTE + max(sign * correlation(standing_by), 0.0), 1.0)
    seen = min(
        2 * variance(standing_by) / deviation**2 * standing_by.n / (standing_by.n + FEWEST_TOGETHER), 1.0
    )
    return float(measured + (1 - seen) * max(constants.UNSEEN_TASTE - measured, 0.0))


@inlined
def _list_members(holders: Ints, targets: Ints, pushes: Pushes, scratch: _Scratch) -> int:
    """The holders whose other pushes are likelier from the ring than from an honest rater. Says how many."""
    commonest = with_none = with_all = 0.0
    for push in targets:
        commonest = max(commonest, scratch.targets[push].share)
    for push in targets:
        target = scratch.targets[push]
        ring, honest = (1 - constants.LAPSE) * target.share / commonest, target.chance
        target.evidence = math.log(ring / (1 - ring) * (1 - honest) / honest)
        with_none += math.log((1 - ring) / (1 - honest))
        with_all += math.log(ring / honest)
    size = 0
    for holder in holders:
        evidence = with_none
        for push in pushes.push[span(pushes.start, holder)]:
            evidence += scratch.targets[push].evidence
        scratch.members[size] = holder
        size += evidence > min(constants.EVIDENCE_RAMP[0], with_all / 2)
    return size


@inlined
def _share_cast(members: Ints, audiences: Audiences) -> float:
    cast = 0.0
    for member in members:
        cast += audiences.cast[member]
    return cast


@inlined
def _hold(
    members: Ints,
    targets: Ints,
    strength: float,
    pushes: Pushes,
    scratch: _Scratch,
    held: Singles,
    leader: Ints,
) -> None:
    """On each target, the members keep one vote between them."""
    for push in targets:
        scratch.targets[push].members = 0
    for member in members:
        for push in pushes.push[span(pushes.start, member)]:
            scratch.targets[push].members += scratch.targets[push].members >= 0
    if len(members) >= FEWEST_TOGETHER and strength > 0:
        for member in members:
            join(members[0], member, leader)
            for each in range(pushes.start[member], pushes.start[member + 1]):
                together, vote = scratch.targets[pushes.push[each]].members, pushes.vote[each]
                if together > 0:
                    held[vote] = max(held[vote], strength * (1 - 1 / together))
    for push in targets:
        scratch.targets[push].evidence, scratch.targets[push].members = 0, -1
