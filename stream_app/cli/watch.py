"""`reputation watch`"""

from contextlib import suppress
from typing import Annotated, Final

from typer import Option

from reputation.errors import InputError
from stream_app.cli.output import Format
from stream_app.cli.running import run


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
