"""`reputation top`, `export`, `status` and `watch`"""

from contextlib import suppress
from typing import Annotated, Final

from typer import Option

from reputation.errors import InputError
from stream_app.cli import options
from stream_app.cli.output import Format, print_table
from stream_app.cli.running import look_up, run
from stream_app.cli.terminal import printable, say


def top(
    board: str,
    limit: Annotated[int, Option("--limit", "-n", min=1, help="How many rows.")] = 10,
    method: Annotated[
        str | None, Option(metavar="NAME", help="Sort by this method, not by the score.")
    ] = None,
    raters: options.RatersOption = False,
    format: options.FormatOption = Format.TABLE,
) -> None:
    """Print a board's leaders."""
    _print_scores(board, raters, format, limit, method)


def export(
    board: str,
    raters: options.RatersOption = False,
    by: options.ByOption = "item",
    format: options.FormatOption = Format.TABLE,
) -> None:
    """Print all of a board's scores, best first."""
    if options.chosen_table({"--raters": raters, "--by criterion": by == "criterion"}) == "--by criterion":
        from state.scoreboard.criteria import all_criteria
        from state.scoreboard.read import read

        print_table(look_up(lambda store: read(store, board, all_criteria)), format)
    else:
        _print_scores(board, raters, format)


def status(format: options.FormatOption = Format.TABLE) -> None:
    """Show the workers, the lag, the rejections, and how fresh each board's scores are."""
    from stream_app.admin.status import read_status
    from stream_app.settings import Settings

    found = run(read_status(Settings()))
    for line in found.headlines():
        print(printable(line)) if format is Format.TABLE else say(line)
    if format is not Format.TABLE:
        print_table(found.table(), format)
    elif found.boards:
        print()
        print_table(found.table().drop("paper", "beta", "half_life", "lag"))


def watch(
    board: Annotated[str | None, Option(metavar="NAME", help="Only this board.")] = None,
    scores: Annotated[bool, Option("--scores", help="Follow the scores, not the live updates.")] = False,
    rejected: Annotated[bool, Option("--rejected", help="Follow the events that were rejected.")] = False,
    current: Annotated[bool, Option("--current", help="Start from the current state, not from now.")] = False,
    once: Annotated[bool, Option("--once", help="Print the current state, and exit.")] = False,
    format: Annotated[Format, Option(help="JSON is one object a line.")] = Format.TABLE,
) -> None:
    """Follow the live updates, the scores or the rejections, until interrupted."""
    from stream_app.cli.following import follow

    if scores and rejected:
        raise InputError("give --scores or --rejected, not both")
    topic: Final = "rejected" if rejected else "scores" if scores else "live"
    with suppress(KeyboardInterrupt):
        run(follow(topic, board, current or once, once, format))


def _print_scores(board: str, raters: bool, format: Format, limit: int = 0, by: str | None = None) -> None:
    from state.scoreboard.layout import Subject
    from state.scoreboard.read import read_summary
    from state.scoreboard.tables import read_table, read_top
    from state.store import Store

    subject: Subject = "rater" if raters else "item"

    async def show(store: Store) -> None:
        rows = read_top(store, board, subject, limit, by) if limit else read_table(store, board, subject)
        table, summary = await rows, await read_summary(store, board)
        for note in summary.notes if summary else ():
            say(note)
        print_table(table, format)

    look_up(show)
