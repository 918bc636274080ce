"""The whole paper: its table of tasks, its figures and its conclusions."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import polars as pl
from matplotlib.figure import Figure

from reputation.errors import InputError
from reputation.evaluation.rankings import figures
from reputation.evaluation.rankings.claims import check_claims
from reputation.evaluation.rankings.tasks import make_tasks, summarise, with_truth
from reputation.evaluation.replay.summary import match_truth
from reputation.files import Truth
from reputation.files.writing import csv_pieces, save
from reputation.model.definition import Definition
from reputation.model.logs import Log


def reproduce_paper(
    logs: Sequence[Log],
    truths: Mapping[str, Truth],
    folder: Path,
    focus: str | None,
    seed: int,
    notify: Callable[[str], None],
) -> pl.DataFrame:
    """Write the results and figures to `folder`, and return the claims. `focus` is the board of 2 and 7."""
    known, notes = match_truth([(log, Definition()) for log in logs], truths)
    tasks, left_out = make_tasks([log for log in logs if log.board in known], known, seed)
    for note in notes + left_out:
        notify(note)
    if not (tasks := with_truth(tasks)):
        raise InputError("no board has rankings that can be set against the truth")
    if not (chosen := [task for task in tasks if focus in (None, task.board)]):
        raise InputError(f"board {focus!r} is not among those analysed")
    largest, summary = max(chosen, key=lambda task: len(task.merit)), summarise(tasks)

    def saver(number: str) -> Callable[[Figure], None]:
        def keep(figure: Figure) -> None:
            figure.savefig(path := folder / f"rankings-figure-{number}.png", dpi=100)
            notify(f"wrote {path}")

        return keep

    save(table := folder / "rankings-results.csv", csv_pieces(summary))
    notify(f"wrote {table}")
    figures.ranks_and_positions(largest, saver("2"))
    for page, first in enumerate(range(0, len(tasks), figures.MOST_PANELS), 1):
        name = "3-5" if page == 1 else f"3-5-page-{page}"
        figures.people_and_methods(tasks[first : first + figures.MOST_PANELS], saver(name))
    figures.beats_and_loses(summary, saver("6"))
    figures.map_of_raters(largest, saver("7"))
    return check_claims(summary)
