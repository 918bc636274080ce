"""Bursts: far more votes push one item one way, in a short time, than its other votes account for.

A *push* is a vote on one side of its item's average. A window of time is expected to hold the same share of
the item's pushes as of its other votes, so a rush of people who differ is no burst. It is also expected to
be as busy as the windows beside it, so a lasting change is none. New accounts' pushes are counted apart as
well, which is all there is to go on where votes have no times. Votes are counted by their weights.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Records, Singles
from reputation.kernels.compiled import in_place, inlined
from reputation.methods import constants
from reputation.methods.constants import BURST_WIDTHS, FEWEST_TO_FLAG, FEWEST_TOGETHER
from reputation.methods.coordination.audiences import Audiences, weight_of
from reputation.methods.statistics import excess_count, ramp
from reputation.methods.votes import Votes, per_rater, span
from reputation.model.snapshot import UNDATED

_WINDOW = np.dtype([("first", "<i8"), ("end", "<i8"), ("expected", "<f8"), ("evidence", "<f8")])


class _Board(NamedTuple):
    clustering: Floats
    """Per item and width: the chance that two votes on another item are that close in time."""
    new: float
    """The share of votes that come from new accounts."""
    latest: float


class _Search(NamedTuple):
    side: int
    depth: float
    new_only: bool
    width: int
    """A place in `BURST_WIDTHS`."""


class _Scratch(NamedTuple):
    """For one item at a time."""

    seat: Ints
    time: Floats
    """Of each push."""
    pushed: Floats
    """Before each push: how many there are."""
    others: Floats
    """Before each seat: how many votes do not push, among the accounts that are searched."""
    searched: Ints
    """Per seat: whether it is in a window that has been judged."""
    windows: Records


def find_bursts(votes: Votes, audiences: Audiences) -> Singles:
    """The share of each vote to hold back."""
    seats, count = audiences.seats, np.diff(audiences.start)
    held, close = np.zeros(len(seats), np.float32), np.zeros((len(count), len(BURST_WIDTHS)))
    new, latest = _survey(audiences, close)
    clustering = (close.sum(axis=0) - close) / max(np.count_nonzero(count >= FEWEST_TOGETHER) - 0.5, 0.5)
    room = count.max() + 1
    scratch = _Scratch(
        np.empty(room, np.int64),
        np.empty(room),
        np.empty(room),
        np.empty(room),
        np.empty(room, np.uint8),
        np.empty(room, _WINDOW),
    )
    _search(audiences, _Board(clustering, new, latest), scratch, held)
    return _sparing_a_majority(votes, audiences, held) if held.any() else held


def _sparing_a_majority(votes: Votes, audiences: Audiences, held: Singles) -> Singles:
    """Established accounts whose bursts make up much of the board are a camp that met in one sitting."""
    established = votes.experience >= FEWEST_TO_FLAG
    camp = ramp(np.sum(audiences.cast * per_rater(votes, held), where=established), constants.MAJORITY_RAMP)
    spared: Singles = held * (1 - np.float32(camp) * established.take(votes.rater))
    return spared


@in_place
def _survey(audiences: Audiences, close: Floats) -> tuple[float, float]:
    """Each item's share of pairs of votes within each width; new accounts' share; and the last time."""
    new, total, latest = 0.0, 0.0, UNDATED
    for item in range(len(close)):
        seats = audiences.seats[span(audiences.start, item)]
        latest = max(latest, seats[-1].time)
        for seat in range(len(seats)):
            weight = weight_of(audiences, seats[seat].vote)
            new, total = new + weight * (seats[seat].experience < FEWEST_TO_FLAG), total + weight
        if len(seats) < FEWEST_TOGETHER:
            continue
        for width in range(len(BURST_WIDTHS)):
            earliest = pairs = 0
            for seat in range(len(seats)):
                while seats[earliest].time < seats[seat].time - BURST_WIDTHS[width]:
                    earliest += 1
                pairs += seat - earliest
            close[item, width] = 2 * pairs / (len(seats) * (len(seats) - 1))
    return new / total, latest


@in_place
def _search(audiences: Audiences, board: _Board, scratch: _Scratch, held: Singles) -> None:
    for item in range(len(audiences.average)):
        seats = audiences.seats[span(audiences.start, item)]
        if len(seats) < FEWEST_TOGETHER:
            continue
        for side in (-1, 1):
            for seat in range(len(seats)):
                scratch.searched[seat] = False
            for _ in range(constants.LOOKS):
                best, search = _strongest(audiences, item, side, board, scratch)
                if best <= constants.EVIDENCE_RAMP[0]:
                    break
                found = _scan(
                    seats, search, _list_pushes(audiences, item, search, scratch), item, board, scratch
                )
                rest = _average_outside(audiences, item, scratch.windows[:found], scratch)
                for each in range(found - 1, -1, -1):  # The latest first, so that no burst confirms another.
                    _hold(audiences, item, scratch.windows[each], rest, scratch, held)


@inlined
def _strongest(
    audiences: Audiences, item: int, side: int, board: _Board, scratch: _Scratch
) -> tuple[float, _Search]:
    seats = audiences.seats[span(audiences.start, item)]
    best, strongest = 0.0, _Search(side, 0.0, False, 0)
    for depth in constants.BURST_DEPTHS:
        for new_only in (False, True):
            pushes = _list_pushes(audiences, item, _Search(side, depth, new_only, 0), scratch)
            for width in range(len(BURST_WIDTHS)):
                search = _Search(side, depth, new_only, width)
                for each in range(_scan(seats, search, pushes, item, board, scratch)):
                    if scratch.windows[each].evidence > best:
                        best, strongest = scratch.windows[each].evidence, search
    return best, strongest


@in_place
def _list_pushes(
    audiences: Audiences, item: int, search: _Search, scratch: _Scratch
) -> tuple[int, float, float]:
    """Returns how many pushes are listed, how many there are by any account, and how many other votes."""
    seats = audiences.seats[span(audiences.start, item)]
    bar = search.side * audiences.average[item] + search.depth * audiences.deviation + 1e-6
    listed, pushes, rest, others = 0, 0.0, 0.0, 0.0
    scratch.pushed[0] = 0
    for seat in range(len(seats)):
        pushing, fresh = search.side * seats[seat].level > bar, not scratch.searched[seat]
        eligible = (seats[seat].experience < FEWEST_TO_FLAG) | (not search.new_only)
        scratch.seat[listed], scratch.time[listed], scratch.others[seat] = seat, seats[seat].time, others
        weight = weight_of(audiences, seats[seat].vote)
        scratch.pushed[listed + 1] = scratch.pushed[listed] + weight
        listed += pushing & eligible & fresh
        pushes, rest = pushes + weight * pushing, rest + weight * (not pushing)
        others += weight * (eligible & (not pushing))
    scratch.others[len(seats)] = others
    return listed, pushes, rest


@in_place
def _scan(
    seats: Records,
    search: _Search,
    counts: tuple[int, float, float],
    item: int,
    board: _Board,
    scratch: _Scratch,
) -> int:
    """List the windows that hold too many pushes, the strongest of any that overlap, and say how many."""
    (listed, pushes, others), width = counts, BURST_WIDTHS[search.width]
    time, times, pushed = scratch.time[:listed], seats["time"], scratch.pushed
    born = times[min(_rank(times, UNDATED + 1), len(times) - 1)]
    usual = max(width / max(board.latest - born, constants.DAY, width), board.clustering[item, search.width])
    found = end = 0
    for first in range(listed - FEWEST_TOGETHER + 1):
        if time[first + FEWEST_TOGETHER - 1] > time[first] + width or (
            first and time[first] == time[first - 1]
        ):
            continue
        while end < listed and time[end] <= time[first] + width:
            end += 1
        count = pushed[end] - pushed[first]
        share = (usual if time[first] > UNDATED else 1.0) * (board.new if search.new_only else 1.0)
        if count * (1 - share) <= constants.SURGE * (pushes - count + 1) * share:
            continue
        inside = scratch.others[_rank(times, np.nextafter(time[first] + width, np.inf))]
        inside -= scratch.others[_rank(times, time[first])]
        # Few votes may lie outside the window, so their share of pushes is taken at its upper bound.
        by_others = inside * (pushes - count + 3) / (others - inside + 1)
        before = pushed[first] - pushed[_rank(time, time[first] - 2 * width)]
        after = pushed[_rank(time, time[first] + 3 * width)] - pushed[end]
        expected = max((pushes - count + 1) * share / (1 - share), by_others, before / 2, after / 2)
        evidence = excess_count(count, constants.SURGE * expected + constants.CHANCE_ARRIVALS)
        evidence -= math.log(max(pushed[listed], 1))
        overlaps = found > 0 and first < scratch.windows[found - 1].end
        if evidence > (scratch.windows[found - 1].evidence if overlaps else constants.EVIDENCE_RAMP[0]):
            found += not overlaps
            window = scratch.windows[found - 1]
            window.first, window.end, window.expected, window.evidence = first, end, expected, evidence
    return found


@inlined
def _average_outside(audiences: Audiences, item: int, windows: Records, scratch: _Scratch) -> float:
    """An item's Bayesian average, without the pushes in some windows."""
    seats = audiences.seats[span(audiences.start, item)]
    total, count = audiences.strength * audiences.centre, audiences.strength
    for seat in range(len(seats)):
        weight = weight_of(audiences, seats[seat].vote)
        total, count = total + weight * seats[seat].level, count + weight
    for window in windows:
        for seat in scratch.seat[window.first : window.end]:
            weight = weight_of(audiences, seats[seat].vote)
            total, count = total - weight * seats[seat].level, count - weight
    return float(total / count)


@inlined
def _hold(
    audiences: Audiences, item: int, window: Any, rest: float, scratch: _Scratch, held: Singles
) -> None:
    """Leave a window its expected pushes and one more, unless the item's other votes bear it out."""
    seats = audiences.seats[span(audiences.start, item)]
    pushes, total = scratch.seat[window.first : window.end], 0.0
    count = scratch.pushed[window.end] - scratch.pushed[window.first]
    for seat in pushes:
        total += weight_of(audiences, seats[seat].vote) * seats[seat].level
    gap = total / count - rest
    later, followed = FEWEST_TOGETHER + constants.CONFIRMERS * count, 0.0
    for seat in range(pushes[-1] + 1, min(pushes[-1] + 1 + 10 * len(pushes), len(seats))):
        weight = (1 - held[seats[seat].vote]) * (seats[seat].time > seats[pushes[-1]].time)
        weight *= weight_of(audiences, seats[seat].vote)
        later, followed = later + weight, followed + weight * (seats[seat].level - rest)
    share = ramp(window.evidence, constants.EVIDENCE_RAMP) * max(1 - (window.expected + 1) / count, 0)
    share *= ramp(abs(gap) / audiences.deviation, constants.STRAY_RAMP)
    share *= 1 - ramp(followed / later * gap / (gap * gap + 1e-12), constants.CONFIRMATION_RAMP)
    for seat in pushes:
        held[seats[seat].vote], scratch.searched[seat] = share, True


@inlined
def _rank(ascending: Floats, value: float) -> int:
    """How many are below the value."""
    low, high = 0, len(ascending)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ascending[middle] < value else (low, middle)
    return low
