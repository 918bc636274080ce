"""The sections on what would change: the items and raters that a method treats unlike the plain mean."""

import numpy as np
import polars as pl
from matplotlib.ticker import StrMethodFormatter

from reputation.evaluation import charts
from reputation.evaluation.replay import Replay
from reputation.evaluation.report.section import Section, Table
from reputation.methods.fit import flag_names
from reputation.passes import ranks
from reputation.scoring import BoardScores

SHOWN = 10
ESTABLISHED = 5


def items(replay: Replay) -> Section | None:
    if (method := _featured(replay)) is None:
        return None
    baseline = replay.baseline
    table = pl.concat([_item_moves(each.scores, baseline, method) for each in replay.boards])
    table, which = _established(table, "items", replay.kind)
    places = pl.format("{} → {}", "was", "now").alias("rank")
    shown = (_names(replay, "item"), pl.col("count").alias(replay.kind), pl.col(baseline, method), places)
    risers = table.filter(pl.col("now") < pl.col("was")).sort("move", "item", descending=[True, False])
    fallers = table.filter(pl.col("now") > pl.col("was")).sort("move", "item")
    sides = {"Rise most": risers, "Fall most": fallers}
    tables = [Table(rows.head(SHOWN).select(shown), caption) for caption, rows in sides.items() if len(rows)]
    moves = f"The {which} whose rank would change most, were they sorted by {method} in place of {baseline}."
    return Section(
        "Items that move",
        moves if tables else f"{method} and {baseline} give them the same order.",
        tables=tables,
    )


def raters(replay: Replay) -> Section | None:
    if (method := _featured(replay)) is None:
        return None
    table, which = _established(
        pl.concat([_rater_standing(each.scores, method) for each in replay.boards]), "raters", replay.kind
    )
    shown = [_names(replay, "rater"), pl.col("count").alias(replay.kind), pl.col("reputation")]
    lowest = table.sort("reputation", "rater").head(min(SHOWN, (len(table) + 1) // 2))
    highest = table.sort("reputation", "rater", descending=[True, False]).head(min(SHOWN, len(table) // 2))
    tables = [
        Table(rows.select(*shown, *["flags"] * (rows["flags"] != "").any()), caption)
        for caption, rows in {"Trusted most": highest, "Trusted least": lowest}.items()
        if len(rows)
    ]
    text = f"Everyone counts alike in {replay.baseline}. {method} makes most and least of these {which}."
    return Section("Raters that move", text, tables=tables)


def reputations(replay: Replay) -> Section | None:
    if not (methods := _judges(replay)):
        return None
    with charts.figure(height=2.4) as figure:
        panels = figure.subplots(1, len(methods), squeeze=False)[0]
        for axes, method in zip(panels, methods, strict=True):
            fits = [each.scores.verdict.fits[method] for each in replay.boards]
            values = np.concatenate([fit.reputation for fit in fits if fit.reputation is not None])
            axes.hist(values, bins=25, range=(0, 1), color=charts.colour(method))
            axes.set(title=method, xlabel="reputation", xlim=(0, 1), xticks=(0, 0.5, 1))
            axes.locator_params("y", nbins=4, integer=True)
            axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        panels[0].set_ylabel("raters")
        chart = charts.as_svg(figure)
    text = "Each method has its own meaning for a reputation from 0 to 1, so compare shapes, not values."
    return Section("The spread of reputations", text, [chart])


def _judges(replay: Replay) -> list[str]:
    """The methods that judge raters, best first."""
    fits = replay.boards[0].scores.verdict.fits
    return [method for method in replay.summary["method"] if fits[method].reputation is not None]


def _featured(replay: Replay) -> str | None:
    return next(iter(_judges(replay)), None)


def _item_moves(board: BoardScores, baseline: str, method: str) -> pl.DataFrame:
    score = dict(zip(board.verdict.fits, board.by_method(), strict=True))
    was, now = ranks(score[baseline]), ranks(score[method])
    columns = {"count": board.verdict.items["count"], baseline: score[baseline], method: score[method]}
    columns |= {"was": was, "now": now, "move": (was - now) / max(len(was), 1)}
    return pl.DataFrame(columns).with_columns(
        item=pl.Series(board.item_ids, dtype=pl.String), board=pl.lit(board.board)
    )


def _rater_standing(board: BoardScores, method: str) -> pl.DataFrame:
    fit, count = board.verdict.fits[method], board.verdict.raters["count"]
    bits = np.zeros(len(count), int) if fit.flags is None else fit.flags
    return pl.DataFrame({"count": count}).with_columns(
        reputation=pl.Series(fit.reputation, dtype=pl.Float64),
        flags=pl.Series([", ".join(flag_names(each)) for each in bits.tolist()], dtype=pl.String),
        rater=pl.Series(board.rater_ids, dtype=pl.String),
        board=pl.lit(board.board),
    )


def _established(table: pl.DataFrame, noun: str, kind: str) -> tuple[pl.DataFrame, str]:
    """Those with one or two ratings would otherwise fill every list."""
    established = table.filter(pl.col("count") >= ESTABLISHED)
    if 2 * SHOWN <= len(established) < len(table):
        return established, f"{noun} (of those with {ESTABLISHED} {kind} or more)"
    return table, noun


def _names(replay: Replay, subject: str) -> pl.Expr:
    return pl.col("board", subject) if len(replay.boards) > 1 else pl.col(subject)
