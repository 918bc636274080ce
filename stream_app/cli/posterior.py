"""`reputation posterior`"""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from stream_app.cli import options
from stream_app.cli.output import Format, print_table
from stream_app.cli.reading_options import reads_a_file
from stream_app.cli.terminal import progress, say

if TYPE_CHECKING:
    from reputation.files import Reading

SAMPLING = "Sampling"


@reads_a_file
def posterior(
    file: options.FileArgument,
    raters: options.RatersOption = False,
    ranks: Annotated[bool, Option("--ranks", help="Print each item's chance of each rank.")] = False,
    pairs: Annotated[bool, Option("--pairs", help="Print the chance that each item beats another.")] = False,
    format: options.FormatOption = Format.TABLE,
    seed: options.SeedOption = 0,
    chains: Annotated[int, Option(help="Independent chains.", rich_help_panel=SAMPLING)] = 4,
    draws: Annotated[int, Option(help="Draws kept from each chain.", rich_help_panel=SAMPLING)] = 1000,
    most_sweeps: Annotated[
        int | None,
        Option(min=1, help="Give up on converging at this many sweeps a chain.", rich_help_panel=SAMPLING),
    ] = None,
    *,
    reading: "Reading",
) -> None:
    """Sample the Thurstonian model's full posterior for a file of rankings."""
    from reputation import api

    table = options.chosen_table({"--raters": raters, "--ranks": ranks, "--pairs": pairs}) or "items"
    with progress(f"Sampling {file}"):
        result = api.posterior(
            file, chains=chains, draws=draws, seed=seed, most_sweeps=most_sweeps, **reading
        )
    print_table(getattr(result, table.removeprefix("--")), format)
    for note in result.notes:  # After the table, where a warning cannot scroll out of sight.
        say(note)
