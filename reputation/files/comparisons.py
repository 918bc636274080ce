"""From rows that each compare two items to one log per board, in which each is a ranking of its own."""

import re
from dataclasses import replace

import numpy as np

from reputation.errors import InputError
from reputation.files.boards import logs_of_lists
from reputation.files.cells.values import MISSING, YES_OR_NO
from reputation.files.comparison_ids import comparison_ids
from reputation.files.sheet import Notify, Question, quoted
from reputation.kernels.arrays import Ints, Mask
from reputation.model.logs import Log
from reputation.model.ranking_log import RankingLog
from reputation.model.table import Ids, LazyIds, Table

LEFT, RIGHT, DRAW, UNKNOWN = range(4)
WORDS = {
    **dict.fromkeys(("left", "a", "modela"), LEFT),
    **dict.fromkeys(("right", "b", "modelb"), RIGHT),
    **dict.fromkeys(("tie", "draw", "bothbad", "bothgood"), DRAW),
}
"""What `winner` may hold in place of an id, without case or punctuation."""
HELP = (
    "give one of those, a side (left or right, a or b, model_a or model_b, or the name of its column), "
    "or a word that starts with tie or draw. Other codes take --values, such as --values 1=left,2=right,0=tie"
)


def comparison_logs(
    rows: Table, board: str, origin: str, sides: tuple[str, str], notify: Notify = lambda note: None
) -> list[Log]:
    """`rows` has `rater`, `time`, `line`, and either `left`, `right` and `winner` or `winner` and `loser`.

    It may have `tie`, which overrules the winner.
    `sides` is the headers of `left` and `right`. Every row counts, even if another is just like it.
    """
    by_side = "loser" not in rows.columns
    items, left, right = _numbered(*((rows.left, rows.right) if by_side else (rows.winner, rows.loser)))
    if (alone := left == right).any():
        rows = _without_self_comparisons(rows, alone, origin, notify)
        return comparison_logs(rows, board, origin, sides, notify)
    outcome = _outcomes(rows, items, left, right, origin, sides) if by_side else np.full(len(rows), LEFT)
    if "tie" in rows.columns:
        outcome[_drawn(rows, origin)] = DRAW
    item, rank = np.empty(2 * len(rows), np.int32), np.zeros(2 * len(rows), np.int32)
    swapped = outcome == RIGHT
    item[::2], item[1::2] = np.where(swapped, right, left), np.where(swapped, left, right)
    rank[1::2] = outcome != DRAW
    logs = logs_of_lists(rows, board, np.arange(0, len(item) + 1, 2), Ids(list(items), item), rank)
    return list(map(_with_ids, logs))


def _with_ids(log: RankingLog) -> RankingLog:
    lists = LazyIds(len(log), lambda: comparison_ids(log))
    return replace(log, lists=lists).with_columns(list=np.arange(len(log)))


def _numbered(left: Ids, right: Ids) -> tuple[dict[str, int], Ints, Ints]:
    """One number for each item, whichever side it is on."""
    items = {name: number for number, name in enumerate(dict.fromkeys([*left.names, *right.names]))}
    return items, left.number, _look_up(right, items)


def _look_up(ids: Ids, items: dict[str, int]) -> Ints:
    return np.array(
        [items.get(name, items.get(name.removesuffix(".0"), -1)) for name in ids.names], np.int32
    )[ids.number]


def _without_self_comparisons(rows: Table, alone: Mask, origin: str, notify: Notify) -> Table:
    where = f"{origin} {rows.line[alone.argmax()]}"
    if alone.all():
        raise InputError(f"{where}: this row compares an item with itself, and so does every other")
    notify(f"skipped rows that compare an item with itself: {alone.sum():,} (the first is {where})")
    return rows.take(np.flatnonzero(~alone))


def _outcomes(
    rows: Table, items: dict[str, int], left: Ints, right: Ints, origin: str, sides: tuple[str, str]
) -> Ints:
    """A word that is also an id, such as A, is a side throughout if some row has it but not that item."""
    words = WORDS | {_plain(sides[0]): LEFT, _plain(sides[1]): RIGHT}
    folded = {name.casefold() for name in items}
    meanings = np.array(
        [_meaning(name, words, name.casefold() in folded) for name in rows.winner.names], np.uint8
    )
    outcome: Ints = meanings[rows.winner.number]
    winner = _look_up(rows.winner, items)
    is_side = (outcome == LEFT) | (outcome == RIGHT)
    if (is_side & (winner >= 0) & (winner != left) & (winner != right)).any():
        winner[is_side] = -1
    outcome[winner == left], outcome[winner == right] = LEFT, RIGHT
    for row in np.flatnonzero(outcome == UNKNOWN)[:1].tolist():
        named, one, other = (quoted(ids[row]) for ids in (rows.winner, rows.left, rows.right))
        raise InputError(
            f"{origin} {rows.line[row]}: the winner {named} is neither {one} nor {other}: {HELP}"
        )
    return outcome


def _drawn(rows: Table, origin: str) -> Mask:
    answers = {**YES_OR_NO, "1": 1, "0": 0} | dict.fromkeys(MISSING, 0)
    drawn = np.array([answers.get(name.casefold(), -1) for name in rows.tie.names])[rows.tie.number]
    for row in np.flatnonzero(drawn < 0)[:1].tolist():
        problem = f"whether it is a tie must be yes or no, not {quoted(rows.tie[row])}"
        raise Question(f"{origin} {rows.line[row]}: {problem}", "to ignore the column, give --columns tie=-")
    is_drawn: Mask = drawn > 0
    return is_drawn


def _meaning(winner: str, words: dict[str, int], is_item: bool) -> int:
    """An item called Drawbridge that wins a row that it is not in is a mistake, and no draw."""
    word = _plain(winner)
    return words.get(word, DRAW if word.startswith(("tie", "draw")) and not is_item else UNKNOWN)


def _plain(word: str) -> str:
    return re.sub(r"[\W_]", "", word.casefold()) or word
