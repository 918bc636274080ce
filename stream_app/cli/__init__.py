"""The `reputation` command. Each command imports what it needs when it runs, so that all start quickly."""

import atexit
import gc
import sys
from collections.abc import Callable

import typer

from reputation.errors import ReputationError
from stream_app.cli.boards import ban, board, delete, unban
from stream_app.cli.explain import explain
from stream_app.cli.knowledge import known, trust, untrust
from stream_app.cli.posterior import posterior
from stream_app.cli.reading import export, status, top, watch
from stream_app.cli.replay import replay
from stream_app.cli.reproduce import reproduce
from stream_app.cli.score import score
from stream_app.cli.send import send
from stream_app.cli.service import demo, up, web, worker
from stream_app.cli.simulate import simulate
from stream_app.cli.terminal import say

app = typer.Typer(
    help="Which items are good and which raters to trust, live.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _add(panel: str, *commands: Callable[..., None]) -> None:
    for command in commands:
        app.command(rich_help_panel=panel)(command)


_add("Run the service", demo, up, worker, web)
_add("Manage boards", board, ban, unban, trust, untrust, known, delete, send)
_add("Read what is running", watch, top, export, explain, status)
_add("Work on files, with no services", score, replay, posterior, simulate, reproduce)


def main() -> None:
    atexit.register(gc.freeze)  # Searching Numba's objects for cycles would only delay the exit.
    try:
        app()
    except ReputationError as error:
        say(f"error: {error}")
        sys.exit(1)
    except UnicodeEncodeError as error:
        say(f"error: {error.object[:200]!a} is not Unicode text")
        sys.exit(1)
