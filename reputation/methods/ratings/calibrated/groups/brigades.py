"""Find brigades: a crowd of new accounts that pushes one item towards one end of the scale.

A *suspect* is a rating near that end from an account with few ratings. Suspects are a brigade only if no
innocent account fits: that the item's other raters think so too (a rush), that there are no more of them
than usual, or that the item has changed. Evidence is in nats, of likelihood ratios.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from reputation.arrays import Floats, Ints
from reputation.compiled import in_place, inlined
from reputation.methods.links import join
from reputation.methods.ratings.calibrated.votes import Singles, Table, placed, sort_by

NEW_UP_TO = (3, 9)
"""Each of these is tried as the most ratings that a new account has."""
NEAR = (0.11, 0.36)
"""Each of these is tried as how close to the end a suspect is."""
FEWEST = 5
"""Suspects, and ratings to compare them with."""
STARK = 20
"""New accounts in a brigade have this many times the others' odds of rating near the end."""
BURST = 4
"""A burst comes this many times faster than the item's ratings do."""
DISAGREEMENT, UNCHANGED, MARGIN = 5.0, 3.0, 3.0
"""The evidence needed that suspects differ from the others, that the item has not changed, and that they
are too many, the last beyond what searching every item would find by chance."""


class _History(NamedTuple):
    """Ratings in order of time: one item's, or every item's in turn."""

    rater: Ints
    experience: Ints
    """How many ratings the rater has."""
    value: Singles
    time: Floats


class _Push(NamedTuple):
    """What is being looked for."""

    end: float
    near: float
    new_up_to: int


class _Board(NamedTuple):
    time: Floats
    """Of every rating, ascending."""
    from_new: Floats
    """At `n`, how many ratings come from accounts with up to `n`."""
    bar: float


def find_brigades(table: Table, leader: Ints) -> Floats:
    """Join each brigade in `leader`. Returns each rater's say: a brigade has one, plus its honest share."""
    count, n_items = table.votes.per_rater, table.votes.n_items
    columns: tuple[Any, ...] = table.item, table.rater, table.value, table.time
    if (table.time[1:] < table.time[:-1]).any():
        order = np.argsort(table.time)
        columns = tuple(column.take(order) for column in columns)
    item, rater, value, time = columns
    start, place = sort_by(item, n_items)
    rater, experience = placed(rater, place), count.clip(max=NEW_UP_TO[-1] + 1).astype(np.uint8)
    history = _History(rater, experience[rater], placed(value, place), placed(time, place))
    from_new, say = np.bincount(experience, count, NEW_UP_TO[-1] + 1).cumsum(), np.ones(len(count))
    _search(start, history, _Board(time, from_new, math.log(n_items) + MARGIN), say, leader)
    return say


@in_place
def _search(start: Ints, every: _History, board: _Board, say: Floats, leader: Ints) -> None:
    for item in range(len(start) - 1):
        a, b = start[item], start[item + 1]
        history = _History(every.rater[a:b], every.experience[a:b], every.value[a:b], every.time[a:b])
        for end in (0.0, 1.0):
            push, first, last, share = _strongest(history, end, board)
            one = -1
            for each in range(first, last):
                if _is_suspect(history.value[each], history.experience[each], push):
                    rater = history.rater[each]
                    one, say[rater] = rater if one < 0 else one, min(say[rater], share)
                    join(one, rater, leader)


@inlined
def _strongest(history: _History, end: float, board: _Board) -> tuple[_Push, int, int, float]:
    """The best-supported brigade towards one end: its stretch, empty for none, and each member's say."""
    whole = 0, len(history.time)
    strongest, found = 0.0, (_Push(end, 0.0, 0), 0, 0, 1.0)
    for new_up_to in NEW_UP_TO:
        for near in NEAR:
            push = _Push(end, near, new_up_to)
            ever = _count(history, push, *whole)
            if ever.new_near >= FEWEST:
                for first, last in (_densest(history, push, ever.new_near), whole):
                    evidence, share = _evidence(history, push, first, last, ever, board)
                    if evidence > strongest:
                        strongest, found = evidence, (push, first, last, share)
    return found


class _Counts(NamedTuple):
    new: int
    new_near: int
    old: int
    old_near: int


@inlined
def _is_suspect(value: float, experience: int, push: _Push) -> bool:
    return (abs(value - push.end) < push.near) & (experience <= push.new_up_to)


@inlined
def _count(history: _History, push: _Push, first: int, last: int) -> _Counts:
    value, experience = history.value[first:last], history.experience[first:last]
    new = near = both = 0
    for each in range(len(value)):
        new += experience[each] <= push.new_up_to
        near += abs(value[each] - push.end) < push.near
        both += _is_suspect(value[each], experience[each], push)
    return _Counts(new, both, len(value) - new, near - both)


@inlined
def _densest(history: _History, push: _Push, suspects: int) -> tuple[int, int]:
    """The stretch with the most suspects beyond its share (Kadane's algorithm). It never splits a moment."""
    size = len(history.time)
    excess = most = start = first = last = 0
    for each in range(size):
        excess += size * _is_suspect(history.value[each], history.experience[each], push) - suspects
        if each + 1 == size or history.time[each + 1] > history.time[each]:
            if excess > most:
                most, first, last = excess, start, each + 1
            start, excess = max(start, (excess <= 0) * (each + 1)), max(excess, 0)
    return first, last


@inlined
def _evidence(
    history: _History, push: _Push, first: int, last: int, ever: _Counts, board: _Board
) -> tuple[float, float]:
    """That the suspects in a stretch are a brigade, or 0; and the say that each would keep."""
    size, during = len(history.time), _count(history, push, first, last)
    suspects, others = during.new_near, size - during.new
    others_near = ever.new_near + ever.old_near - suspects
    if min(suspects, others) < FEWEST or _odds(suspects, during.new) < STARK * _odds(others_near, others):
        return 0.0, 1.0

    disagreement = _two_shares(suspects, during.new, others_near, others)
    usual = (board.from_new[push.new_up_to] - ever.new + 1) / (len(board.time) - size + 2)
    crowding = _one_share(suspects, suspects + during.old_near, usual)
    began, ended = _middle_half(history, push, first, last, suspects)
    period = _period(history, began, ended, board) if first >= FEWEST else 1.0
    haste, burst = _haste(suspects, size, period), _haste(suspects, size, BURST * period)
    since = _count(history, push, _rank(history.time, history.time[began], False), size)
    changed = since.old_near >= 2 and since.old_near * during.new > since.old * suspects * 2 / 3
    contradiction = _two_shares(suspects, during.new, since.old_near, since.old)
    bar = board.bar + (math.log(size) if last - first < size else 0.0)  # A stretch is one of many.
    if changed or disagreement < DISAGREEMENT or contradiction + haste < UNCHANGED or crowding + burst < bar:
        return 0.0, 1.0
    honest = (during.new - suspects) * _odds(others_near, others)
    return disagreement + crowding + burst, (1 + honest) / suspects


@inlined
def _middle_half(history: _History, push: _Push, first: int, last: int, suspects: int) -> tuple[int, int]:
    """Where the suspects' quartiles are. A stray honest suspect hardly moves them."""
    began, ended, seen = first, first, 0
    for each in range(first, last):
        began = each if 4 * seen <= suspects else began
        ended = each if 4 * seen <= 3 * suspects else ended
        seen += _is_suspect(history.value[each], history.experience[each], push)
    return began, ended


@inlined
def _period(history: _History, began: int, ended: int, board: _Board) -> float:
    """A stretch's share of the item's life, by the clock or by the board's other traffic if that is more."""
    born, start, end = history.time[0], history.time[began], history.time[ended]
    traffic = _rank(board.time, end, True) - _rank(board.time, start, False)
    traffic -= _rank(history.time, end, True) - _rank(history.time, start, False)
    lifetime_traffic = len(board.time) - _rank(board.time, born, False) - len(history.time)
    by_clock: float = (end - start) / (board.time[-1] - born + 1e-9)
    return max(by_clock, (traffic + 1) / (lifetime_traffic + 100))


@inlined
def _haste(suspects: int, ratings: int, period: float) -> float:
    """That suspects came faster than the item's ratings do, given the period that their middle half took."""
    return 2 * _one_share(suspects / 2, ratings - suspects / 2, period)


@inlined
def _rank(ascending: Floats, value: float, inclusive: bool) -> int:
    low, high = 0, len(ascending)
    while low < high:
        middle = (low + high) // 2
        if ascending[middle] < value or (inclusive and ascending[middle] == value):
            low = middle + 1
        else:
            high = middle
    return low


@inlined
def _odds(hits: float, tries: float) -> float:
    return (hits + 0.5) / (tries - hits + 0.5)


@inlined
def _likelihood(hits: float, tries: float, share: float) -> float:
    return hits * math.log(share + 1e-12) + (tries - hits) * math.log(1 - share + 1e-12)


@inlined
def _one_share(hits: float, tries: float, usual: float) -> float:
    """That a share is above the usual one."""
    if hits <= usual * tries:
        return 0.0
    return _likelihood(hits, tries, hits / tries) - _likelihood(hits, tries, usual)


@inlined
def _two_shares(hits: float, tries: float, other_hits: float, other_tries: float) -> float:
    """That one share is above another."""
    pooled = (hits + other_hits) / (tries + other_tries)
    return _one_share(hits, tries, pooled) + _one_share(other_tries - other_hits, other_tries, 1 - pooled)
