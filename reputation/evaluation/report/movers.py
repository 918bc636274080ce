"""The sections on what would change: the items and raters that a method treats unlike the plain mean."""

import numpy as np
import polars as pl
from matplotlib.ticker import StrMethodFormatter

from reputation.evaluation import charts
from reputation.evaluation.replay import Replay
from reputation.evaluation.report.section import Exhibit, Section
from reputation.methods.fit import flag_names
from reputation.scoring.offline import BoardScores

SHOWN = 10
ESTABLISHED = 5


def leaders(replay: Replay) -> Section | None:
    if (method := _featured(replay)) is None:
        return None
    largest = max(replay.boards, key=lambda each: len(each.log)).scores
    table = _item_scores(largest, replay.baseline, method)
    count = pl.col("count").alias(replay.kind)
    tables = [
        Exhibit(
            table.sort(by, "count", "item", descending=[True, True, False])
            .head(SHOWN)
            .select("item", count, replay.baseline, method),
            f"By {by}",
        )
        for by in (replay.baseline, method)
    ]
    which = f"the largest board, {largest.board}" if len(replay.boards) > 1 else "the board"
    return Section("Who would lead", f"The top of {which}, at the end of the log.", tables=tables)


def items(replay: Replay) -> Section | None:
    if (method := _featured(replay)) is None:
        return None
    baseline = replay.baseline
    table = pl.concat([_item_scores(each.scores, baseline, method) for each in replay.boards])
    table, which = _established(table, "items", replay.kind)
    was, now = (
        pl.col(by).round(9).rank("min", descending=True).over("board").cast(int) for by in (baseline, method)
    )
    table = table.with_columns(move=(was - now) / pl.len().over("board"), rank=pl.format("{} → {}", was, now))
    shown = _names(replay, "item"), pl.col("count").alias(replay.kind), pl.col(baseline, method, "rank")
    sides = {
        "Rise most": table.filter(pl.col("move") > 0).sort("move", "item", descending=[True, False]),
        "Fall most": table.filter(pl.col("move") < 0).sort("move", "item"),
    }
    tables = [
        Exhibit(rows.head(SHOWN).select(shown), caption) for caption, rows in sides.items() if len(rows)
    ]
    change = "changes" if tables else "changes nothing in"
    text = f"Sorting by {method} in place of {baseline} {change} the order of the {which}."
    return Section("Items that move", text, tables=tables)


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
        Exhibit(rows.select(*shown, *["flags"] * (rows["flags"] != "").any()), caption)
        for caption, rows in {"Trusted most": highest, "Trusted least": lowest}.items()
        if len(rows)
    ]
    text = f"The baseline counts all alike. These are the {which} that {method} trusts most and least."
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


def _item_scores(board: BoardScores, *methods: str) -> pl.DataFrame:
    score = dict(zip(board.verdict.fits, board.by_method(), strict=True))
    table = pl.DataFrame({"count": board.verdict.items["count"]} | {each: score[each] for each in methods})
    return table.with_columns(item=pl.Series(board.item_ids, dtype=pl.String), board=pl.lit(board.board))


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
        return established, f"{noun} with {ESTABLISHED} {kind} or more"
    return table, noun


def _names(replay: Replay, subject: str) -> pl.Expr:
    return pl.col("board", subject) if len(replay.boards) > 1 else pl.col(subject)
