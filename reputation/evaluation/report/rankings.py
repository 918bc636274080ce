"""The sections for rankings: the analyses of Lee, Steyvers and Miller (2014)."""

import polars as pl

from reputation.evaluation.charts import as_svg
from reputation.evaluation.rankings import figures
from reputation.evaluation.rankings.tasks import Task, make_tasks, summarise, with_truth
from reputation.evaluation.replay import Replay
from reputation.evaluation.report.section import Exhibit, Section


def sections(replay: Replay) -> list[Section]:
    """They are made together, because they share the posterior of each board."""
    if replay.kind != "rankings":
        return []
    boards = sorted(replay.boards, key=lambda each: -len(each.log))[: figures.MOST_PANELS]
    truths = {each.log.board: each.truth for each in boards if each.truth}
    tasks, notes = make_tasks([each.log for each in boards], truths)
    if len(boards) < len(replay.boards):
        notes.append(f"only the {len(boards)} largest boards are analysed")
    caveats = "".join(f" {note[0].upper()}{note[1:]}." for note in notes)
    if not tasks:
        return [Section("What the model infers", caveats.strip())]
    largest, judged = max(tasks, key=lambda task: len(task.merit)), with_truth(tasks)
    text = "The rankings, and the Thurstonian model's posterior"
    text += ", on the board with the most items." if len(tasks) > 1 else "."
    inferred = Section(
        "What the model infers", text + caveats, [figures.ranks_and_positions(largest, as_svg)]
    )
    text = "Distances on the map follow the number of pairs on which two raters differ."
    mapped = Section("Map of the raters", text, [figures.map_of_raters(largest, as_svg)])
    return [inferred, *(_against_people(judged) if judged else []), mapped]


def _against_people(tasks: list[Task]) -> list[Section]:
    summary = summarise(tasks)
    distances = summary.select("board", "pairs", pl.col("people").alias("median rater"), *tasks[0].methods)
    shares = pl.DataFrame(
        [
            (name, *summary.select(f"{name}_beats", f"{name}_loses").mean().row(0))
            for name in tasks[0].methods
        ],
        schema=["method", "beats", "loses to"],
        orient="row",
    )
    return [
        Section(
            "People and methods against the truth",
            "The model infers each rater's noise without the truth. A high r means it found the experts.",
            [figures.people_and_methods(tasks, as_svg)],
            [Exhibit(distances, "Pairs out of order")],
        ),
        Section(
            "How many people each method beats",
            "A method beats the raters whose rankings are strictly further from the truth than its own.",
            [figures.beats_and_loses(summary, as_svg)],
            [Exhibit(shares, "Mean share of raters")],
        ),
    ]
