"""What is known to be true of the items."""

from dataclasses import dataclass

from reputation.errors import InputError
from reputation.files.rows import Rows
from reputation.files.sheet import quoted

ANY_BOARD = ""


@dataclass(frozen=True)
class Truth:
    merit: dict[str, float]
    """By item, and higher is better: its value, or else minus its rank."""
    ranked: bool = False


def truth_by_board(rows: Rows) -> dict[str, Truth]:
    item, board = rows.ids["item"], rows.ids.get("board")
    truths = {name: Truth({}, rows.ranked) for name in (board.names if board else [ANY_BOARD])}
    for row, merit in enumerate((-rows.number if rows.ranked else rows.number).tolist()):
        name = item.names[item.number[row]]
        truth = truths[board.names[board.number[row]] if board else ANY_BOARD]
        if truth.merit.setdefault(name, merit) != merit:
            raise InputError(
                f"{rows.origin} {rows.line[row]}: an earlier row says otherwise of {quoted(name)}"
            )
    return truths
