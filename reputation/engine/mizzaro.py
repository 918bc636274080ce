"""Mizzaro's update in closed form (Medo and Wakeling 2010, equations 2 to 4).

As printed, a rating updates every earlier rater of its item. But the equations keep two sums invariant,
over the items `a` that rater `i` has rated:

    steadiness_i = Σ s_a        u_i = Σ s_a · g(r_ia, o_a) / Σ s_a

So a rater's score is summed from their items when it is needed, and a popular item costs nothing extra.
A prolific rater would then cost a long sum each time. Those few are *watchers*: they are listed on their
items, which keep their sums current. Either way a rating costs about the square root of the board's size.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from reputation.engine.lists import LENGTH, START, Lists, append, members
from reputation.kernels.arrays import Ints, Records
from reputation.kernels.compiled import inlined, prefetch

SAFE_NEWCOMER, SAFE_FLOOR = 0.5, 1e-6
PAPER_NEWCOMER, PAPER_FLOOR = 1e-8, 1e-12

AHEAD = 12
FEWEST_TO_WATCH = 32
CANCELLATION = 1e6
"""Subtraction leaves rounding dust, so a sum is redone once it has lost this many times what is left."""

SUMS = np.dtype([("steadiness", "f8"), ("agreement", "f8"), ("withdrawn", "f8"), ("watching", "i8")])


class Live(NamedTuple):
    """The arrays that the update works on. Those after `tallies` derive from the others."""

    boards: Records
    raters: Records
    items: Records
    ratings: Records
    tallies: Records
    sums: Records
    by_board: Lists
    by_rater: Lists
    by_item: Lists
    watchers: Lists


@inlined
def agreement(value: float, score: float, width: float) -> float:
    """`g`, equation 3."""
    return 1 - math.sqrt(min(abs(value - score) * (1 / width), 1.0))


@inlined
def size(live: Live, row: int) -> int:
    """How many ratings a row stands for. The counts and the plain mean take in all of them."""
    return int(1 + live.tallies[row].further) if row < len(live.tallies) else 1


@inlined
def fetch_ahead(live: Live, rows: Ints, event: int) -> None:
    """The update mostly waits on memory. So ask early for what the next events need, a link at a time."""
    far, near, nearest = (
        live.ratings[rows[event + AHEAD]],
        live.ratings[rows[event + AHEAD // 2]],
        live.ratings[rows[event + 2]],
    )
    prefetch(live.raters, far.rater)
    prefetch(live.sums, far.rater)
    prefetch(live.by_rater.heads, far.rater)
    prefetch(live.items, far.item)
    prefetch(live.by_item.heads, far.item)
    prefetch(live.watchers.heads, far.item)
    prefetch(live.by_rater.blocks, live.by_rater.heads[near.rater, START])
    prefetch(
        live.by_item.blocks, live.by_item.heads[near.item, START] + live.by_item.heads[near.item, LENGTH]
    )
    for row in members(live.by_rater, nearest.rater)[:FEWEST_TO_WATCH]:
        prefetch(live.ratings, row)


@inlined
def enlist(live: Live, row: int) -> None:
    """List a new row under its rater and item."""
    rating = live.ratings[row]
    append(live.by_item, rating.item, row)
    append(live.by_rater, rating.rater, row)
    sums, own = live.sums[rating.rater], members(live.by_rater, rating.rater)
    if sums.watching:
        append(live.watchers, rating.item, row)
    elif len(own) >= FEWEST_TO_WATCH:
        board = live.raters[rating.rater].board
        if len(own) ** 2 > len(members(live.by_board, board)):
            for each in own:
                append(live.watchers, live.ratings[each].item, each)
            sums.watching, sums.withdrawn = True, np.inf  # Summed afresh when first needed.


@inlined
def add(live: Live, row: int) -> None:
    """Make a stored rating count: equation 2."""
    rating = live.ratings[row]
    rater, item = live.raters[rating.rater], live.items[rating.item]
    board = live.boards[rater.board]
    width = board.high - board.low
    sums = _current_sums(live, rating.rater, width)
    weight = max(_score(sums), board.floor) if rater.count else board.newcomer
    _move_item(live, row, weight, board)
    rating.mizzaro_weight = weight
    rater.count += size(live, row)
    rater.ever_live = item.ever_live = True
    sums.steadiness += item.steadiness
    sums.agreement += item.steadiness * agreement(rating.value, item.score, width)
    rater.score, rater.steadiness = _score(sums), sums.steadiness


@inlined
def withdraw(live: Live, row: int) -> None:
    """The inverse of `add`, with the weight that the rating arrived with."""
    rating = live.ratings[row]
    rater, item, sums = live.raters[rating.rater], live.items[rating.item], live.sums[rating.rater]
    board = live.boards[rater.board]
    sums.steadiness -= item.steadiness
    sums.agreement -= item.steadiness * agreement(rating.value, item.score, board.high - board.low)
    sums.withdrawn += item.steadiness
    rater.count -= size(live, row)
    weight, rating.mizzaro_weight = rating.mizzaro_weight, 0.0
    _move_item(live, row, -weight, board)


@inlined
def reassess(live: Live, rater_row: int) -> None:
    """Bring a rater's score up to date after a withdrawal."""
    rater = live.raters[rater_row]
    board = live.boards[rater.board]
    sums = _current_sums(live, rater_row, board.high - board.low)
    rater.score, rater.steadiness = _score(sums), sums.steadiness


@inlined
def _score(sums: Any) -> float:
    return min(max(float(sums.agreement / sums.steadiness), 0.0), 1.0) if sums.steadiness > 0 else 0.0


@inlined
def _current_sums(live: Live, rater: int, width: float) -> Any:
    sums = live.sums[rater]
    if not sums.watching or sums.withdrawn > CANCELLATION * sums.steadiness:
        steadiness = agreed = 0.0
        for row in members(live.by_rater, rater):
            rating = live.ratings[row]
            if rating.mizzaro_weight > 0:
                item = live.items[rating.item]
                steadiness += item.steadiness
                agreed += item.steadiness * agreement(rating.value, item.score, width)
        sums.steadiness, sums.agreement, sums.withdrawn = steadiness, agreed, 0.0
    return sums


@inlined
def _move_item(live: Live, row: int, weight: float, board: Any) -> None:
    """Add a rating to its item or, with a negative weight, take it out. Watchers follow: equation 4."""
    rating = live.ratings[row]
    item = live.items[rating.item]
    old_score, old_steadiness = item.score, item.steadiness
    added = size(live, row) if weight > 0 else -size(live, row)
    item.count += added
    item.total += added * rating.value
    item.steadiness += weight
    item.withdrawn += max(-weight, 0.0)
    if added < 0 and (item.count == 0 or item.withdrawn > CANCELLATION * item.steadiness):
        _sum_item(live, rating.item)
    else:
        item.score += weight / item.steadiness * (rating.value - item.score)
    if item.count:
        item.score = min(max(item.score, board.low), board.high)

    width, score, steadiness = board.high - board.low, item.score, item.steadiness
    for other in members(live.watchers, rating.item):
        watched = live.ratings[other]
        if watched.mizzaro_weight > 0:
            sums = live.sums[watched.rater]
            before = old_steadiness * agreement(watched.value, old_score, width)
            sums.agreement += steadiness * agreement(watched.value, score, width) - before
            sums.steadiness += steadiness - old_steadiness
            sums.withdrawn += max(-weight, 0.0)


@inlined
def _sum_item(live: Live, item_row: int) -> None:
    item = live.items[item_row]
    item.score = item.steadiness = item.total = item.withdrawn = 0.0
    for row in members(live.by_item, item_row):
        rating = live.ratings[row]
        if rating.mizzaro_weight > 0:
            item.total += size(live, row) * rating.value
            item.steadiness += rating.mizzaro_weight
            item.score += rating.mizzaro_weight / item.steadiness * (rating.value - item.score)
