"""`reputation score`"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from typer import Option

from stream_app.cli import options
from stream_app.cli.output import Format, cases_as_text, print_table
from stream_app.cli.reading_options import reads_a_file
from stream_app.cli.terminal import progress, say

if TYPE_CHECKING:
    from reputation.files import Reading


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Importing Numba makes so many objects that searching them for cycles is much of a small file's time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_collector_paused()
@reads_a_file
def score(
    file: options.FileArgument,
    scale: options.ScaleOption = None,
    method: options.MethodsOption = None,
    raters: options.RatersOption = False,
    cases: Annotated[bool, Option("--cases", help="Print the cases of coordination, not the items.")] = False,
    pairs: Annotated[bool, Option("--pairs", help="Print how often each item would beat another.")] = False,
    by: options.ByOption = "item",
    paper: options.PaperOption = False,
    beta: options.BetaOption = 1.0,
    trusted: options.TrustedOption = None,
    known: options.KnownOption = None,
    half_life: options.HalfLifeOption = None,
    format: options.FormatOption = Format.TABLE,
    *,
    reading: "Reading",
) -> None:
    """Score a file of ratings, rankings or comparisons with the engine that the stream uses."""
    from reputation.files import read_logs
    from reputation.kernels.interpreting import small_calls_interpreted
    from reputation.model.scale import Scale
    from reputation.scoring.briefing import Briefing
    from reputation.scoring.offline import score_logs

    options.chosen_table(
        {"--raters": raters, "--cases": cases, "--pairs": pairs, "--by criterion": by == "criterion"}
    )
    given = None if scale is None else Scale.parse(scale)
    with progress(f"Scoring {file}"), small_calls_interpreted():
        briefing = Briefing.read(trusted, known, half_life, say, reading["encoding"])
        logs = read_logs(file, notify=say, **reading)
        scores = replace(score_logs(logs, given, method or (), paper, beta, briefing=briefing), by=by)
    for note in scores.notes:
        say(note)
    if cases:
        print_table(cases_as_text(scores.cases, format), format)
    else:
        print_table(scores.pairs if pairs else scores.raters if raters else scores.items, format)
