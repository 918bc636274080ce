"""`reputation reproduce`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from reputation.errors import InputError
from stream_app.cli import options
from stream_app.cli.output import Format, print_table
from stream_app.cli.reading_options import reads_a_file
from stream_app.cli.terminal import progress, say

if TYPE_CHECKING:
    import polars as pl

    from reputation.files import Reading


@reads_a_file
def reproduce(
    out: Annotated[Path, Option(metavar="DIR", help="Where figures and results go.")] = Path("reproduced"),
    quick: Annotated[
        bool, Option("--quick", help="Fewer points and realisations, at the same sizes.")
    ] = False,
    realisations: Annotated[
        int | None, Option(min=1, max=10_000, help="Data sets for each point: 100, or 2 with --quick.")
    ] = None,
    rankings: Annotated[
        str | None, Option(metavar="FILE", help="Run the rankings paper's analyses on this file instead.")
    ] = None,
    truth: Annotated[str | None, Option(metavar="FILE", help="The true orders, for --rankings.")] = None,
    focus: Annotated[
        str | None, Option(metavar="BOARD", help="The board of figures 2 and 7, if not that with most items.")
    ] = None,
    seed: options.SeedOption = 0,
    format: options.FormatOption = Format.TABLE,
    *,
    reading: "Reading",
) -> None:
    """Run a paper's experiments, draw its figures, and say which of its claims hold."""
    if (rankings is None) != (truth is None) or (focus and not rankings):
        raise InputError("the rankings paper needs both --rankings and --truth")
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {out}: {error.strerror}") from None
    if rankings and truth:
        from reputation.evaluation.rankings.paper import reproduce_paper
        from reputation.files import read_logs, read_truth

        logs, truths = read_logs(rankings, notify=say, **reading), read_truth(truth, say, reading["encoding"])
        with progress("Lee, Steyvers and Miller (2014)"):
            claims = reproduce_paper(logs, truths, out, focus, seed, say)
    else:
        claims = _ratings_paper(out, quick, realisations, seed)
    print_table(claims, format)


def _ratings_paper(out: Path, quick: bool, realisations: int | None, seed: int) -> "pl.DataFrame":
    from reputation.evaluation.ratings_paper import experiments
    from reputation.evaluation.ratings_paper.claims import check_claims
    from reputation.evaluation.ratings_paper.figures import draw_figures
    from reputation.files.writing import csv_pieces, save

    settings = experiments.settings(quick)
    realisations = realisations or (experiments.QUICK_REALISATIONS if quick else experiments.REALISATIONS)
    with progress("Medo and Wakeling (2010)", len(settings) * realisations) as advance:
        results = experiments.run_experiments(settings, realisations, seed, advance)
    save(table := out / "ratings-results.csv", csv_pieces(results))
    for path in [table, *draw_figures(results, out)]:
        say(f"wrote {path}")
    return check_claims(results)
