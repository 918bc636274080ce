"""The `reputation` command. Each command imports what it needs when it runs, so that all start quickly."""

import sys
from collections.abc import Callable

import typer

from reputation.errors import ReputationError
from stream_app.cli.posterior import posterior
from stream_app.cli.score import score
from stream_app.cli.terminal import say

app = typer.Typer(
    help="Which items are good and which raters to trust, live.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

COMMANDS: dict[str, list[Callable[..., None]]] = {
    "Run the service": [],
    "Manage boards": [],
    "Read what is running": [],
    "Work on files, with no services": [score, posterior],
}
for panel, commands in COMMANDS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)


@app.callback()
def _commands() -> None:
    pass


def main() -> None:
    try:
        app()
    except ReputationError as error:
        say(f"error: {error}")
        sys.exit(1)
