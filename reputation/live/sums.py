"""Keeps each item's sums of votes: a pass sets them, and a vote that changes is swapped in constant time."""

from typing import Any

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Records
from reputation.kernels.compiled import in_place, inlined, prefetch
from reputation.live.rows import Source

AHEAD = 8
SAME_WITHIN = 1e-5
"""Levels and weights are kept in single precision."""


@in_place
def follow(
    rows: Ints, ease: Floats, prior: Floats, ratings: Records, engine_items: Records, scales: Records,
    votes: Records, raters: Records, items: Records, boards: Records,
) -> None:  # fmt: skip
    """Bring these votes up to date with the engine's `ratings`. One that has not changed is left as it is."""
    for place, row in enumerate(rows):
        coming = ratings[rows[min(place + AHEAD, len(rows) - 1)]]
        prefetch(raters, coming.rater)
        prefetch(items, coming.item)
        rating, vote = ratings[row], votes[row]
        on = engine_items[rating.item].board
        item, rater, board, scale = items[rating.item], raters[rating.rater], boards[on], scales[on]
        weight = prior[place] if rating.mizzaro_weight > 0 else 0.0
        level = min(max((rating.value - ease[place] - scale.low) / (scale.high - scale.low), 0.0), 1.0)
        if abs(weight - vote.prior) <= SAME_WITHIN * weight and not abs(level - vote.level) > SAME_WITHIN:
            continue
        item.changed = item.unread = True
        board.changes += 1
        if vote.prior:
            _count(vote, item, board, -1)
        elif rater.trust:
            vote.bias = rater.bias
        else:
            vote.bias = board.newcomer_bias
        vote.level, vote.prior, vote.fresh = level, weight, True
        vote.trust = rater.trust or board.newcomer_trust or 1.0
        if weight:
            _count(vote, item, board, 1)


@in_place
def place_votes(
    rows: Ints, ratings: Records, rater: Ints, item: Ints, rater_key: Ints, item_key: Ints,
    seen: Records, votes: Records,
) -> None:  # fmt: skip
    """Put the votes that a pass has `seen` in their rows. A snapshot keeps the order of a board's `rows`."""
    at = 0
    for row in rows:
        rating = ratings[row]
        if at < len(seen) and rating.rater == rater_key[rater[at]] and rating.item == item_key[item[at]]:
            votes[row] = seen[at]
            at += 1
        else:
            votes[row].prior = 0


@inlined
def unbiased(vote: Any) -> float:
    """It stays on the scale, so that an account gains little by making itself look harsh."""
    return min(max(float(vote.level) - float(vote.bias), 0.0), 1.0)


@inlined
def _count(vote: Any, item: Any, board: Any, sign: int) -> None:
    weight = np.float64(vote.prior) * vote.trust
    total = weight * unbiased(vote)
    if vote.fresh:
        item.fresh += sign
        item.fresh_weight += sign * weight
        item.fresh_total += sign * total
        item.fresh_squares += sign * weight * weight
    else:
        item.weight += sign * weight
        item.total += sign * total
    if board.source == Source.AVERAGE:
        board.weight += sign * weight
        board.total += sign * total
