"""The sections that compare the methods."""

from datetime import UTC, datetime
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from reputation.evaluation import charts
from reputation.evaluation.measures import MEASURES, STABILITY, Measure
from reputation.evaluation.replay import Replay
from reputation.evaluation.report.section import Exhibit, Section
from reputation.simulation import Attack

MOST_BOARDS, MOST_BOARDS_WITH_HALF_LIVES = 50, 5
ATTACKS = {
    Attack.RANDOM: "Spammers give a fifth of all ratings, at random.",
    Attack.EXTREME: "Spammers give a fifth of all ratings, at either end of the scale.",
    Attack.BRIGADE: "New accounts rush to bury up to ten well-liked items, one for every two honest raters.",
    Attack.RING: "Twenty accounts bury the same items, each hiding behind twenty agreeable ratings.",
}


def half_lives(replay: Replay) -> Section | None:
    if not replay.fading:
        return None
    table = replay.half_lives if len(replay.boards) > 1 else replay.half_lives.drop("board")
    glossary = {
        "forecast_error": "how far an item's running average is from the judgement that it gets next.",
        "gain": "how much lower that is than with no half-life.",
        "noise": "the gain that chance could make, at 95% confidence.",
    }
    tables = [Exhibit(table)] * (len(replay.fading) <= MOST_BOARDS_WITH_HALF_LIVES)
    return Section(
        "Should old judgements fade?", replay.half_life_conclusion, tables=tables, glossary=glossary
    )


def comparison(replay: Replay) -> Section:
    summary = replay.summary
    shown = [MEASURES[name] for name in summary.columns if name in MEASURES]
    rest = pl.int_range(pl.len()) > 0
    gap = (
        pl.when(pl.col("method").is_in(replay.within_noise))
        .then(pl.lit("within noise"))
        .otherwise(pl.lit("behind"))
    )
    table = summary.select(
        "method",
        pl.when(rest).then(gap).when(replay.best is not None).then(pl.lit("best")).alias("verdict"),
        *(pl.col(each.name).alias(each.title) for each in shown),
    )
    glossary = {
        each.title: f"{each.meaning}; {'higher' if each.higher_is_better else 'lower'} is better."
        for each in shown
    }
    glossary["within noise"] = (
        "the gap to the best method is too small to tell from chance, at 95% confidence."
    )
    text = f"Methods are ordered by {replay.measure.title}." + " Boards count equally." * (
        len(replay.boards) > 1
    )
    return Section(
        "How the methods compare",
        text,
        tables=[Exhibit(table, lead_row=bool(replay.best))],
        glossary=glossary,
    )


def over_time(replay: Replay) -> Section | None:
    if replay.best is None:
        return None
    measure = replay.measure
    history = replay.history.group_by("checkpoint", "method", maintain_order=True).agg(
        pl.col("time", "events", measure.name, STABILITY.name).mean()
    )
    baseline = pl.col(measure.name).filter(pl.col("method") == replay.baseline).first().over("checkpoint")
    history = history.with_columns(gap=pl.col(measure.name) - baseline)
    panels = [
        (_titled(measure), measure.name, history),
        (f"Close up: the gap to {replay.baseline}", "gap", _without_outlier(history)),
        (_titled(STABILITY), STABILITY.name, history),
    ]
    with charts.figure(height=3.3) as figure:
        for axes, (title, column, shown) in zip(figure.subplots(1, 3, sharex=True), panels, strict=True):
            for (method,), rows in shown.group_by("method", maintain_order=True):
                charts.draw_method(axes, str(method), _clock(axes, replay, rows), rows[column].to_list())
            axes.set_title(title)
        charts.add_legend(figure)
        chart = charts.as_svg(figure)
    text = "At each checkpoint, every method scored all that had arrived by then, and nothing later."
    return Section("As the log unfolds", text, [chart])


def by_board(replay: Replay) -> Section | None:
    if len(replay.boards) == 1:
        return None
    boards = sorted(replay.boards, key=lambda each: -len(each.log))[:MOST_BOARDS]
    values = np.array([each.trials[replay.measure].measure(replay.measure) for each in boards])
    table = pl.DataFrame(
        {"board": [each.log.board for each in boards], replay.kind: [len(each.log) for each in boards]}
        | dict(zip(boards[0].scores.verdict.fits, values.T, strict=True)),
        nan_to_null=True,
    )
    which = "each board" if len(boards) == len(replay.boards) else f"the {MOST_BOARDS} largest boards"
    return Section("Board by board", f"{_titled(replay.measure)}, on {which}.", tables=[Exhibit(table)])


def attacks(replay: Replay) -> Section | None:
    if not replay.attacks:
        return None
    summary = replay.summary
    with charts.figure(height=0.9 + 0.3 * len(summary)) as figure:
        panels = figure.subplots(1, len(replay.attacks), sharey=True, squeeze=False)[0]
        for axes, attack in zip(panels, replay.attacks, strict=True):
            methods = summary["method"].to_list()[::-1]
            bars = axes.barh(
                methods, summary[f"{attack}_shift"].reverse(), color=list(map(charts.colour, methods))
            )
            axes.bar_label(bars, fmt="%.2f", padding=3)
            axes.set(title=f"Shift under {attack}", xmargin=0.25)
            axes.grid(False)
        chart = charts.as_svg(figure)
    found = summary.select("method", *(pl.col(f"{attack}_auc").alias(attack) for attack in replay.attacks))
    text = (
        "Fake accounts were added to the log, and it was scored again. The shift is how far the scores of "
        "the attacked items moved, as a root mean square in the scale's units. Lower is better."
    )
    caption = "How well reputations find the fake accounts (AUC: 1 is perfect, and 0.5 is chance)"
    glossary = {str(attack): ATTACKS[attack] for attack in replay.attacks}
    return Section("Under attack", text, [chart], [Exhibit(found.drop_nulls(), caption)], glossary)


def _titled(measure: Measure) -> str:
    return measure.title[0].upper() + measure.title[1:]


def _without_outlier(history: pl.DataFrame) -> pl.DataFrame:
    """One method far from the rest would flatten their lines into one."""
    reach = history.group_by("method").agg(pl.col("gap").abs().max().fill_null(0)).sort("gap")
    far = len(reach) > 2 and reach["gap"][-1] > 3 * reach["gap"][-2]
    return history.filter(pl.col("method") != reach["method"][-1]) if far else history


def _clock(axes: Axes, replay: Replay, rows: pl.DataFrame) -> list[Any]:
    """Dates where there are any. Several boards have only their progress in common."""
    if len(replay.boards) > 1:
        axes.set_xlabel("share of the log")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        return (rows["checkpoint"] / len(rows)).to_list()
    if rows["time"].is_between(1e8, 1e10).fill_null(False).all() and rows["time"].n_unique() > 1:
        return [datetime.fromtimestamp(time, UTC) for time in rows["time"]]
    axes.set_xlabel(replay.kind)
    axes.locator_params("x", nbins=4, integer=True)
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    return rows["events"].to_list()
