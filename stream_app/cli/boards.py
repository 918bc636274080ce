"""`reputation board`, `ban`, `unban` and `delete`"""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, confirm

from reputation.errors import InputError
from stream_app.cli import options
from stream_app.cli.output import Format, print_table
from stream_app.cli.running import look_up, with_control
from stream_app.cli.terminal import say

if TYPE_CHECKING:
    from state.scoreboard.layout import Summary
    from stream_app.ledger.records import Command


def board(
    name: str,
    scale: options.ScaleOption = None,
    rankings: Annotated[bool, Option("--rankings", help="Make a board of rankings.")] = False,
    method: Annotated[str | None, Option(metavar="NAME", help="The method that decides the score.")] = None,
    paper: Annotated[
        bool | None, Option("--paper/--no-paper", help="Run Mizzaro, YZLM and dKVD as printed.")
    ] = None,
    beta: Annotated[float | None, Option(help="How hard YZLM punishes a noisy rater.")] = None,
    half_life: options.HalfLifeOption = None,
    format: options.FormatOption = Format.TABLE,
) -> None:
    """Make, change or show a board. What is not given stays as it is."""
    import polars as pl

    from reputation.model.half_life import parse_half_life
    from reputation.model.scale import Scale
    from state.scoreboard.read import find_summary
    from stream_app.admin.status import summary_row
    from stream_app.ledger.records import Define

    if scale and rankings:
        raise InputError("rankings have no scale: give one option or the other")
    given = None if scale is None else Scale.parse(scale)
    seconds = None if half_life is None else parse_half_life(half_life)
    command = Define(name, "rankings" if rankings else None, given, method, paper, beta, half_life=seconds)
    summary = look_up(lambda store: find_summary(store, name)) if command == Define(name) else _give(command)
    if summary is None:
        raise InputError(f"there is no board {name!r}: make it with --scale or --rankings")
    print_table(pl.DataFrame([summary_row(summary)]), format)


def ban(board: str, rater: str) -> None:
    """Take a rater's past and future events out of a board's scores."""
    from stream_app.ledger.records import Ban

    _give(Ban(board, rater))
    say(f"banned {rater!r} from {board!r}")


def unban(board: str, rater: str) -> None:
    """Put a banned rater's events back."""
    from stream_app.ledger.records import Ban

    _give(Ban(board, rater, banned=False))
    say(f"unbanned {rater!r} from {board!r}")


def delete(
    board: str,
    item: Annotated[str | None, Argument(help="Without one, the whole board goes.")] = None,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Delete an item with its ratings, or a whole board. This cannot be undone."""
    from stream_app.ledger.records import Delete

    what = f"board {board!r}" if item is None else f"item {item!r} of board {board!r}"
    if item is None and not yes:
        confirm(f"Delete {what}? (--yes skips this question)", abort=True, err=True)
    _give(Delete(board, item))
    say(f"deleted {what}")


def _give(command: "Command") -> "Summary | None":
    return with_control(lambda control: control.give(command))
