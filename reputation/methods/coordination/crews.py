"""Crews: accounts that keep meeting on obscure items, and nearly always to praise them, or to blame.

Meeting is not enough, or every class and every jury would be a crew: those judge some items good and others
bad. One-sidedness is not enough either, since most customers are happy. An account needs both.
"""

import math
from typing import NamedTuple

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Singles
from reputation.kernels.compiled import compiled, in_place, inlined, prefetch
from reputation.methods import constants
from reputation.methods.constants import OBSCURE, PRAISE
from reputation.methods.coordination.audiences import Audiences
from reputation.methods.links import join, settle
from reputation.methods.statistics import excess_count, ramp
from reputation.methods.votes import Votes, span

FEWEST_MEETINGS = 3
ONE_SIDED = 0.75
"""Only accounts with this share of their obscure votes on one side are looked into."""


class _Scratch(NamedTuple):
    """Per rater, and zero between accounts."""

    meetings: Ints
    """On how many items they meet the account in hand."""
    partner: Singles
    """From 0 to 1: that they meet it too often."""
    met: Ints


def find_crews(votes: Votes, audiences: Audiences, leader: Ints) -> tuple[Singles, Floats]:
    """The share of each vote to hold back, and the evidence on each rater. Crews are joined in `leader`."""
    held, evidence, size = np.zeros(len(votes.item), np.float32), np.zeros(len(leader)), len(leader) + 1
    scratch = _Scratch(np.zeros(size, np.int32), np.zeros(size, np.float32), np.empty(size, np.int32))
    crew = np.arange(len(leader))
    for side in (1, -1):
        usual = (np.count_nonzero(side * (votes.level - 0.5) > PRAISE - 0.5 - 1e-6) + 1) / (len(held) + 2)
        _search(votes, audiences, side, usual, scratch, held, evidence, crew)
    _join_crews(votes, crew, held, leader)
    return held, evidence


@compiled
def _join_crews(votes: Votes, crew: Ints, held: Singles, leader: Ints) -> None:
    """Let go of those with too few suspects: one generous rater with some partners is no crew."""
    settle(crew)
    suspects = [rater for rater in range(len(crew)) if held[span(votes.start, rater)].max() > 0]
    size = np.zeros(len(crew), np.int32)
    for rater in suspects:
        size[crew[rater]] += 1
    for rater in suspects:
        if size[crew[rater]] < constants.FEWEST_TOGETHER:
            held[span(votes.start, rater)] = 0
        else:
            join(rater, crew[rater], leader)


@inlined
def _is_on(side: int, level: float) -> bool:
    return side * (level - 0.5) > PRAISE - 0.5 - 1e-6


@in_place
def _search(
    votes: Votes,
    audiences: Audiences,
    side: int,
    usual: float,
    scratch: _Scratch,
    held: Singles,
    evidence: Floats,
    leader: Ints,
) -> None:
    """`usual` is the share of the board's votes that are on the side."""
    start, seats, search = audiences.start, audiences.seats, math.log(len(leader))
    for rater in range(len(leader)):
        first, last = votes.start[rater], votes.start[rater + 1]
        obscure = sided = company = 0
        for vote in range(first, last if last - first >= FEWEST_MEETINGS else first):
            size = start[votes.item[vote] + 1] - start[votes.item[vote]]
            if 1 < size <= OBSCURE:
                obscure, sided, company = (
                    obscure + 1,
                    sided + _is_on(side, votes.level[vote]),
                    company + size - 1,
                )
        if sided < max(FEWEST_MEETINGS, ONE_SIDED * obscure):
            continue
        met = scratch.met[: _count_meetings(votes, audiences, rater, scratch)]
        meeting = 0.0
        for other in met:
            if scratch.meetings[other] >= FEWEST_MEETINGS and other != rater:
                expected = (votes.experience[other]) * company / len(seats)
                surprise = max(excess_count(scratch.meetings[other], expected) - search, 0)
                scratch.partner[other], meeting = (
                    min(surprise / constants.EVIDENCE_RAMP[0], 1),
                    meeting + surprise,
                )
        if meeting > 0:
            found = min(meeting, _one_sidedness(votes, audiences, rater, side, usual, scratch))
            evidence[rater] = max(evidence[rater], found)
            if found > constants.EVIDENCE_RAMP[0]:
                _hold(
                    votes, audiences, rater, side, ramp(found, constants.EVIDENCE_RAMP), scratch, held, leader
                )
        for other in met:
            scratch.meetings[other] = scratch.partner[other] = 0


@inlined
def _obscure(audiences: Audiences, item: int) -> slice:
    """An item's seats, or none if it is popular."""
    first, last = audiences.start[item], audiences.start[item + 1]
    return slice(first, last if last - first <= OBSCURE else first)


@inlined
def _count_meetings(votes: Votes, audiences: Audiences, rater: int, scratch: _Scratch) -> int:
    distinct = 0
    for item in votes.item[span(votes.start, rater)]:
        prefetch(audiences.seats, audiences.start[item])
    for item in votes.item[span(votes.start, rater)]:
        for seat in audiences.seats[_obscure(audiences, item)]:
            if seat.experience >= FEWEST_MEETINGS:
                scratch.met[distinct] = seat.rater
                distinct += scratch.meetings[seat.rater] == 0
                scratch.meetings[seat.rater] += 1
    return distinct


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
    leader: Ints,
) -> None:
    """On each item, the account shares one vote with its partners there."""
    for vote in range(votes.start[rater], votes.start[rater + 1]):
        seats, partners = audiences.seats[_obscure(audiences, votes.item[vote])], 0.0
        if not _is_on(side, votes.level[vote]):
            continue
        for seat in seats:
            if scratch.partner[seat.rater] > 0 and _is_on(side, seat.level):
                partners += scratch.partner[seat.rater]
                join(rater, seat.rater, leader)
        held[vote] = max(held[vote], strength * partners / (partners + 1))
