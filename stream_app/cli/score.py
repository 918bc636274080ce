"""`reputation score`"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from typer import Option

from reputation.errors import InputError
from stream_app.cli import options
from stream_app.cli.output import Format, cases_as_text, print_table
from stream_app.cli.terminal import progress, say


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Importing Numba makes so many objects that searching them for cycles is much of a small file's time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_collector_paused()
def score(
    file: options.FileArgument,
    scale: options.ScaleOption = None,
    method: options.MethodsOption = None,
    raters: options.RatersOption = False,
    cases: Annotated[bool, Option("--cases", help="Print the cases of coordination, not the items.")] = False,
    pairs: Annotated[bool, Option("--pairs", help="Print how often each item would beat another.")] = False,
    paper: options.PaperOption = False,
    beta: options.BetaOption = 1.0,
    format: options.FormatOption = Format.TABLE,
    board: options.BoardOption = None,
    columns: options.ColumnsOption = None,
    grid: options.GridOption = False,
    unlisted: options.UnlistedOption = "unseen",
) -> None:
    """Score a file of ratings or rankings with the engine that the stream uses."""
    from reputation.files import read_logs
    from reputation.model.scale import Scale
    from reputation.scoring.offline import score_logs

    if raters + cases + pairs > 1:
        raise InputError("--raters, --cases and --pairs print different tables: give only one")
    given = None if scale is None else Scale.parse(scale)
    with progress(f"Scoring {file}"):
        logs = read_logs(file, board=board, columns=columns, grid=grid, unlisted=unlisted, notify=say)
        scores = score_logs(logs, given, method or (), paper, beta)
    for note in scores.notes:
        say(note)
    if cases:
        print_table(cases_as_text(scores.cases, format), format)
    else:
        print_table(scores.pairs if pairs else scores.raters if raters else scores.items, format)
