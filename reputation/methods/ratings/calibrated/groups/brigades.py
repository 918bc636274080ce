"""Find brigades: a crowd of new accounts that pushes one item towards one end of the scale.

A *suspect* is a rating near that end from an account with few ratings. Suspects are a brigade only if no
innocent account fits: that the item's other raters think so too (a rush), that there are no more of them
than usual, or that the item has changed. Evidence is in nats, of likelihood ratios.
"""

import math
from typing import NamedTuple

import numpy as np

from reputation.arrays import Floats, Ints
from reputation.compiled import in_place
from reputation.methods.ratings.calibrated.groups.links import join
from reputation.methods.ratings.calibrated.lanes import inlined
from reputation.methods.ratings.calibrated.votes import Singles, Table, grouped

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
    time, item, count, by_time = table.time, table.item, table.count, None
    if (time[1:] < time[:-1]).any():
        by_time = np.argsort(time)
        time, item = time.take(by_time), item.take(by_time)
    start, row = grouped(item, table.n_items)
    row = row if by_time is None else by_time.take(row)
    rater, experience = table.rater.take(row), count.clip(max=NEW_UP_TO[-1] + 1).astype(np.uint8)
    history = _History(rater, experience.take(rater), table.value.take(row), table.time.take(row))
    from_new = np.bincount(experience, count, NEW_UP_TO[-1] + 1).cumsum()
    say = np.ones(table.n_raters)
    _search(start, history, _Board(time, from_new, math.log(table.n_items) + MARGIN), say, leader)
    return say


@in_place
def _search(start: Ints, every: _History, board: _Board, say: Floats, leader: Ints) -> None:
    for item in range(len(start) - 1):
        a, b = start[item], start[item + 1]
        history = _History(every.rater[a:b], every.experience[a:b], every.value[a:b], every.time[a:b])
        for end in (0.0, 1.0):
            strongest, found = 0.0, (_Push(end, 0.0, 0), 0, 0, 1.0)
            for new_up_to in NEW_UP_TO:
                for near in NEAR:
                    push = _Push(end, near, new_up_to)
                    suspects = _count(history, push, 0, b - a)
                    if suspects.new_near < FEWEST:
                        continue
                    for first, last in (_densest(history, push, suspects.new_near), (0, b - a)):
                        evidence, share = _evidence(history, push, first, last, suspects, board)
                        if evidence > strongest:
                            strongest, found = evidence, (push, first, last, share)
            push, first, last, share = found
            one = -1
            for each in range(first, last):
                if _is_suspect(history, each, push):
                    rater = history.rater[each]
                    one, say[rater] = rater if one < 0 else one, min(say[rater], share)
                    join(one, rater, leader)


class _Counts(NamedTuple):
    new: int
    new_near: int
    old: int
    old_near: int


@inlined
def _is_near(history: _History, each: int, push: _Push) -> bool:
    return bool(abs(history.value[each] - push.end) < push.near)


@inlined
def _is_suspect(history: _History, each: int, push: _Push) -> bool:
    return bool(_is_near(history, each, push) & (history.experience[each] <= push.new_up_to))


@inlined
def _count(history: _History, push: _Push, first: int, last: int) -> _Counts:
    new = near = both = 0
    for each in range(first, last):
        new += history.experience[each] <= push.new_up_to
        near += _is_near(history, each, push)
        both += _is_suspect(history, each, push)
    return _Counts(new, both, last - first - new, near - both)


@inlined
def _densest(history: _History, push: _Push, suspects: int) -> tuple[int, int]:
    """The stretch with the most suspects beyond its share (Kadane's algorithm). It never splits a moment."""
    size, excess, most, start, stretch = len(history.time), 0, 0, 0, (0, 0)
    for each in range(size):
        excess += size * _is_suspect(history, each, push) - suspects
        if each + 1 == size or history.time[each + 1] > history.time[each]:
            if excess > most:
                most, stretch = excess, (start, each + 1)
            if excess <= 0:
                excess, start = 0, each + 1
    return stretch


@inlined
def _evidence(
    history: _History, push: _Push, first: int, last: int, ever: _Counts, board: _Board
) -> tuple[float, float]:
    """That the suspects in a stretch are a brigade, or 0; and the say that each would keep."""
    size, during = len(history.time), _count(history, push, first, last)
    suspects, others = during.new_near, size - during.new
    others_near = ever.new_near + ever.old_near - suspects
    honest = during.new * (others_near + 0.5) / (others + 1)
    disagreement = _two_shares(suspects, during.new, others_near, others)
    stark = _odds(suspects, during.new) > STARK * _odds(others_near, others)
    if min(suspects, others) < FEWEST or not stark or disagreement < DISAGREEMENT:
        return 0.0, 1.0

    usual = (board.from_new[push.new_up_to] - ever.new + 1) / (len(board.time) - size + 2)
    crowding = _one_share(suspects, suspects + during.old_near, usual)
    began, ended = _middle_half(history, push, first, last, suspects)
    period = _period(history, began, ended, board) if first >= FEWEST else 1.0
    haste, burst = _haste(suspects, size, period), _haste(suspects, size, BURST * period)
    since = _count(history, push, _rank(history.time, history.time[began], False), size)
    changed = since.old_near >= 2 and since.old_near * during.new > since.old * suspects * 2 / 3
    contradiction = _two_shares(suspects, during.new, since.old_near, since.old)
    if changed or contradiction + haste < UNCHANGED or crowding + burst < board.bar:
        return 0.0, 1.0
    return disagreement + crowding + burst, (1 + honest) / suspects


@inlined
def _middle_half(history: _History, push: _Push, first: int, last: int, suspects: int) -> tuple[int, int]:
    """Where the suspects' quartiles are. A stray honest suspect hardly moves them."""
    began, ended, seen = first, first, 0
    for each in range(first, last):
        began = each if 4 * seen <= suspects else began
        ended = each if 4 * seen <= 3 * suspects else ended
        seen += _is_suspect(history, each, push)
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
