"""What is known to be true of the items."""

from dataclasses import dataclass

from reputation.errors import InputError
from reputation.files.sheet import quoted
from reputation.model.table import Table

ANY_BOARD = ""


@dataclass(frozen=True)
class Truth:
    merit: dict[str, float]
    """By item, and higher is better: its value, or else minus its rank."""
    ranked: bool = False


def truth_by_board(rows: Table, origin: str) -> dict[str, Truth]:
    board, ranked = rows.columns.get("board"), "rank" in rows.columns
    truths = {name: Truth({}, ranked) for name in (board.names if board else [ANY_BOARD])}
    for row, merit in enumerate((-rows.rank if ranked else rows.value).tolist()):
        item, truth = rows.item[row], truths[board[row] if board else ANY_BOARD]
        if truth.merit.setdefault(item, merit) != merit:
            raise InputError(f"{origin} {rows.line[row]}: an earlier row says otherwise of {quoted(item)}")
    return truths
