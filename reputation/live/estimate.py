"""From an item's sums to its live score.

The pass's table gives the score of an item whose votes have some weight and mean. The live score is the
table's for the sums as they are, plus what the pass made of this item beyond the table.

No pass has searched the fresh votes for coordination. So they are held back as far as they push their item
one way by more than chance would, and a pass then decides whether they were a raid or news.
"""

import math
from typing import Any

from reputation.kernels.arrays import Floats, Ints, Records
from reputation.kernels.compiled import in_place, inlined
from reputation.live.rows import KNEE, LEVELS, SCORE, VARIANCE, WEIGHTS, Source
from reputation.methods.constants import EVIDENCE_RAMP, FEWEST_TOGETHER, IMAGINED_VARIANCE
from reputation.methods.statistics import Z_90, ramp

HOLDING_RAMP = (1.0, 3.0)
"""In nats. It comes well before a pass's, since holding honest votes back only delays them."""
SUSPECT_SHIFT = 0.01
"""Holding back less of the scale than this is no reason for a pass."""
NO_WEIGHT = 1e-9
"""Subtraction leaves rounding dust."""


@in_place
def estimate(
    rows: Ints, engine_items: Records, scales: Records, items: Records, boards: Records, out: Floats
) -> None:
    """Fill in rows of scores, low ends and high ends, or NaN. Marks the boards that have become `suspect`."""
    for place, row in enumerate(rows):
        plain, item = engine_items[row], items[row]
        board, scale = boards[plain.board], scales[plain.board]
        score = low = high = math.nan
        if plain.count == 0 or board.source == Source.NONE:
            pass
        elif board.source == Source.MEAN:
            score = min(max(plain.total / plain.count, scale.low), scale.high)
        elif board.source == Source.MIZZARO:
            score = plain.score
        elif not item.changed:
            score, low, high = item.score, item.low, item.high
        else:
            levels = _average(item, board) if board.source == Source.AVERAGE else _moved(item, board, scale)
            score, low, high = _value(levels[0], scale), _value(levels[1], scale), _value(levels[2], scale)
        out[0, place], out[1, place], out[2, place] = score, low, high


@inlined
def kept(item: Any, board: Any) -> float:
    """The share of an item's fresh votes that counts. As in a burst, one of them always does."""
    surprise = _surprise(item, board)
    if board.source != Source.PASS or not item.fresh:
        return 1.0
    if item.raided * surprise > 0:
        return 0.0
    held = ramp(surprise**2 / 2, HOLDING_RAMP) if item.fresh >= FEWEST_TOGETHER else 0.0
    return float(1 - held * (1 - 1 / item.fresh))


@inlined
def _surprise(item: Any, board: Any) -> float:
    """In standard errors: how far the fresh votes are from the item's Bayesian average at the pass."""
    push = item.fresh_total - item.fresh_weight * _bayesian(item.pass_weight, item.pass_total, board)
    return float(push / math.sqrt(board.noise * max(item.fresh_squares, NO_WEIGHT**2)))


@inlined
def _bayesian(weight: float, total: float, board: Any) -> float:
    return float((total + board.total / max(board.weight, NO_WEIGHT)) / (weight + 1))


@inlined
def _average(item: Any, board: Any) -> tuple[float, float, float]:
    fade = 0.5**board.halvings
    score = _bayesian(fade * item.fresh_weight, fade * item.fresh_total, board)
    reach = Z_90 * math.sqrt(2 * IMAGINED_VARIANCE / (fade * item.fresh_weight + 1))
    return score, score - reach, score + reach


@inlined
def _moved(item: Any, board: Any, scale: Any) -> tuple[float, float, float]:
    """As with a case, the interval reaches to where the score would be with nothing held back."""
    score, low, high = _with_fresh(item, board, scale, kept(item, board))
    whole, lowest, highest = _with_fresh(item, board, scale, 1.0)
    if abs(whole - score) > SUSPECT_SHIFT and _surprise(item, board) ** 2 / 2 > EVIDENCE_RAMP[1]:
        board.suspect = True
    return score, min(low, lowest), max(high, highest)


@inlined
def _with_fresh(item: Any, board: Any, scale: Any, share: float) -> tuple[float, float, float]:
    weight, total = item.weight + share * item.fresh_weight, item.total + share * item.fresh_total
    fade = 0.5**board.halvings
    score, variance = _look_up(board.table, fade * weight, fade * total)
    below = above = Z_90 * math.sqrt(variance)
    if item.pass_weight > 0:
        then, variance_then = _look_up(board.table, item.pass_weight, item.pass_total)
        width, narrowing = scale.high - scale.low, variance / variance_then
        standing = min(max(fade * item.weight / item.pass_weight, 0.0), 1.0) * min(narrowing, 1.0)
        score += standing * ((item.score - scale.low) / width - then)
        if item.low > scale.low:  # Or the scale has cut the interval off.
            below += standing * (math.sqrt(narrowing) * (item.score - item.low) / width - below)
        if item.high < scale.high:
            above += standing * (math.sqrt(narrowing) * (item.high - item.score) / width - above)
    return score, score - below, score + above


@inlined
def _look_up(table: Any, weight: float, total: float) -> tuple[float, float]:
    """A score and its variance."""
    mean = min(max(total / weight, 0.0), 1.0) if weight > NO_WEIGHT else 0.5
    row, column = (WEIGHTS - 1) * max(weight, 0.0) / (weight + KNEE), (LEVELS - 1) * mean
    return _between(table, row, column, SCORE), max(_between(table, row, column, VARIANCE), NO_WEIGHT**2)


@inlined
def _between(table: Any, row: float, column: float, part: int) -> float:
    top, left = min(int(row), WEIGHTS - 2), min(int(column), LEVELS - 2)
    down, across = row - top, column - left
    upper = (1 - across) * table[top, left, part] + across * table[top, left + 1, part]
    lower = (1 - across) * table[top + 1, left, part] + across * table[top + 1, left + 1, part]
    return float((1 - down) * upper + down * lower)


@inlined
def _value(level: float, scale: Any) -> float:
    return float(min(max(scale.low + (scale.high - scale.low) * level, scale.low), scale.high))
