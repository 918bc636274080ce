"""Crews: accounts that keep meeting on obscure items, and nearly always to praise them, or to blame.

One-sidedness alone is not enough, since most customers are happy. Meeting alone is not either, and on a board
of classes, juries or batches, where raters of mixed opinions keep meeting too, it says nothing at all.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Singles
from reputation.kernels.compiled import compiled, in_place, inlined, prefetch
from reputation.methods import constants
from reputation.methods.constants import EVIDENCE_RAMP, FEWEST_MEETINGS, OBSCURE
from reputation.methods.coordination.audiences import Audiences
from reputation.methods.links import flatten, join
from reputation.methods.statistics import excess_count, ramp
from reputation.methods.votes import Votes, span


class Crews(NamedTuple):
    held: Singles
    """Per vote."""
    evidence: Floats
    member: Floats
    """Per rater: the signs of being in a crew, and how surely they are in one that has a case."""


class _Records(NamedTuple):
    """Per rater, of their votes on obscure items that others rated too."""

    obscure: Ints
    company: Ints
    """How many votes, and how many by others are beside them."""
    side: Ints
    """1 if nearly all praise, -1 if nearly all blame, else 0."""


class _Scratch(NamedTuple):
    """Per rater, and zero between accounts."""

    meetings: Ints
    """On how many items they meet the account in hand."""
    partner: Singles
    """From 0 to 1: that they meet it too often."""
    met: Ints


def find_crews(votes: Votes, audiences: Audiences, leader: Ints) -> Crews:
    """Each crew's accounts are joined in `leader`."""
    size, records = len(leader), _records(votes, audiences)
    crews = Crews(np.zeros(len(votes.item), np.float32), np.zeros(size), np.zeros(size))
    scratch = _Scratch(np.zeros(size, np.int32), np.zeros(size, np.float32), np.empty(size + 1, np.int32))
    if not records.side.any():
        return crews
    telling = 1 - ramp(
        _share_who_meet(votes, audiences, records, _sample(records), scratch), constants.CUSTOM_RAMP
    )
    crew = np.arange(size)
    for side in (1, -1) if telling else ():
        _search(votes, audiences, records, side, telling, scratch, crews, crew)
    _keep_large_crews(votes, crew, crews, leader)
    return crews


def _sample(records: _Records) -> Ints:
    """Some raters of mixed opinions, chosen by a hash that the numbering of raters does not change."""
    mixed = np.flatnonzero((records.obscure >= FEWEST_MEETINGS) & (records.side == 0))
    lot = records.company[mixed] * (5**0.5 - 1) / 2 % 1
    return mixed.compress(lot * len(mixed) <= max(constants.SAMPLED_RATERS, lot.min(initial=1) * len(mixed)))


@inlined
def _is_on(side: int, level: float) -> bool:
    return side * (level - 0.5) > constants.PRAISE - 0.5 - 1e-6


@inlined
def _obscure(audiences: Audiences, item: int) -> slice:
    """An item's seats, or none if it is popular."""
    first, last = audiences.start[item], audiences.start[item + 1]
    return slice(first, last if last - first <= OBSCURE else first)


@compiled
def _records(votes: Votes, audiences: Audiences) -> _Records:
    obscure, company, praise, blame = np.zeros((4, len(votes.experience)), np.int32)
    for vote, rater in enumerate(votes.rater):
        others = audiences.start[votes.item[vote] + 1] - audiences.start[votes.item[vote]] - 1
        counts = (others > 0) & (others < OBSCURE)
        obscure[rater] += counts
        company[rater] += counts * others
        praise[rater] += counts & _is_on(1, votes.level[vote])
        blame[rater] += counts & _is_on(-1, votes.level[vote])
    enough = np.maximum(FEWEST_MEETINGS, constants.ONE_SIDED * obscure)
    return _Records(obscure, company, (praise >= enough).astype(np.int8) - (blame >= enough).astype(np.int8))


@in_place
def _share_who_meet(
    votes: Votes, audiences: Audiences, records: _Records, raters: Ints, scratch: _Scratch
) -> float:
    total = 0.0
    for rater in raters:
        met, evidence = _find_partners(votes, audiences, records, rater, scratch)
        total += ramp(evidence, EVIDENCE_RAMP)
        _forget(met, scratch)
    return total / (len(raters) + 1)


@in_place
def _search(
    votes: Votes,
    audiences: Audiences,
    records: _Records,
    side: int,
    telling: float,
    scratch: _Scratch,
    crews: Crews,
    crew: Ints,
) -> None:
    """`telling` is how unusual it is on this board to keep meeting, from 0 to 1."""
    sided = 0
    for level in votes.level:
        sided += _is_on(side, level)
    usual = (sided + 1) / (len(votes.level) + 2)
    for rater in range(len(crew)):
        if records.side[rater] != side:
            continue
        met, meeting = _find_partners(votes, audiences, records, rater, scratch)
        if meeting > 0:
            evidence = min(
                meeting, _one_sidedness(votes, audiences, rater, side, usual, scratch), EVIDENCE_RAMP[1]
            )
            crews.evidence[rater] = telling * max(evidence, 0.0)
            strength = ramp(crews.evidence[rater], EVIDENCE_RAMP)
            if strength > 0:
                crews.member[rater] = strength
                _hold(votes, audiences, rater, side, strength, scratch, crews.held, crew)
        _forget(met, scratch)


@in_place
def _find_partners(
    votes: Votes, audiences: Audiences, records: _Records, rater: int, scratch: _Scratch
) -> tuple[int, float]:
    """Returns how many raters the account meets, and the evidence that it meets some too often."""
    met, evidence, search = 0, 0.0, math.log(len(votes.experience))
    for item in votes.item[span(votes.start, rater)]:
        prefetch(audiences.seats, audiences.start[item])
    for item in votes.item[span(votes.start, rater)]:
        for seat in audiences.seats[_obscure(audiences, item)]:
            prefetch(scratch.meetings, seat.rater)
        for seat in audiences.seats[_obscure(audiences, item)]:
            if seat.experience >= FEWEST_MEETINGS:
                scratch.met[met] = seat.rater
                met += scratch.meetings[seat.rater] == 0
                scratch.meetings[seat.rater] += 1
    for other in scratch.met[:met]:
        if scratch.meetings[other] >= FEWEST_MEETINGS and other != rater:
            expected = votes.experience[other] * (records.company[rater] / len(votes.item))
            surprise = max(excess_count(scratch.meetings[other], expected) - search, 0)
            scratch.partner[other] = min(surprise / EVIDENCE_RAMP[0], 1)
            evidence += surprise
    return met, evidence


@inlined
def _forget(met: int, scratch: _Scratch) -> None:
    for other in scratch.met[:met]:
        scratch.meetings[other] = scratch.partner[other] = 0


@inlined
def _one_sidedness(
    votes: Votes, audiences: Audiences, rater: int, side: int, usual: float, scratch: _Scratch
) -> float:
    """The evidence that an account and its partners keep to the side more than bystanders do."""
    crew = crew_sided = others = others_sided = 0.0
    for item in votes.item[span(votes.start, rater)]:
        for seat in audiences.seats[_obscure(audiences, item)]:
            member, sided = max(scratch.partner[seat.rater], seat.rater == rater), _is_on(side, seat.level)
            crew, crew_sided = crew + member, crew_sided + member * sided
            others, others_sided = others + 1 - member, others_sided + (1 - member) * sided
    chance = max(usual, (others_sided + constants.BYSTANDERS * usual) / (others + constants.BYSTANDERS))
    dissent = constants.CREW_DISSENT * (1 - chance)
    return crew_sided * math.log((1 - dissent) / chance) + (crew - crew_sided) * math.log(
        constants.CREW_DISSENT
    )


@inlined
def _hold(
    votes: Votes,
    audiences: Audiences,
    rater: int,
    side: int,
    strength: float,
    scratch: _Scratch,
    held: Singles,
    crew: Ints,
) -> None:
    """On each item, the account shares one vote with its partners, as far as bystanders there disagree.

    With no bystanders it is held back only mildly, since the fans of a series look just the same.
    """
    for vote in range(votes.start[rater], votes.start[rater + 1]):
        if not _is_on(side, votes.level[vote]):
            continue
        partners = bystanders = gap = 0.0
        for seat in audiences.seats[_obscure(audiences, votes.item[vote])]:
            if scratch.partner[seat.rater] > 0 and _is_on(side, seat.level):
                partners += scratch.partner[seat.rater]
                join(rater, seat.rater, crew)
            elif seat.rater != rater and scratch.partner[seat.rater] == 0:
                bystanders, gap = bystanders + 1, gap + side * (votes.level[vote] - seat.level)
        stray = ramp(
            gap / (bystanders + constants.FEWEST_TOGETHER) / audiences.deviation, constants.STRAY_RAMP
        )
        held[vote] = strength * partners / (partners + 1) * max(stray, constants.MILDLY)


@compiled
def _keep_large_crews(votes: Votes, crew: Ints, crews: Crews, leader: Ints) -> None:
    """One generous rater with some partners is no crew."""
    flatten(crew)
    suspects: Any = np.flatnonzero(crews.member)
    size = np.bincount(crew[suspects])
    for rater in suspects:
        if size[crew[rater]] < constants.FEWEST_TOGETHER:
            crews.held[span(votes.start, rater)] = crews.member[rater] = 0
        else:
            join(rater, crew[rater], leader)
