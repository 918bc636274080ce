"""A pass's columns as the tables that users see, whether they come from a file or from the stream."""

import hashlib
from collections.abc import Sequence

import polars as pl

from reputation.errors import InputError
from reputation.kernels.arrays import pick
from reputation.methods.fit import Case
from reputation.scoring.criteria import CriterionScores
from reputation.scoring.passes import Columns
from reputation.scoring.rows import CODED

_TEXT, _IDS, _TIME = pl.String(), pl.List(pl.String), pl.Float64()
CASE_COLUMNS = pl.Schema(
    {
        "board": _TEXT,
        "case": _TEXT,
        "kind": _TEXT,
        "state": _TEXT,
        "items": _IDS,
        "raters": pl.Int64(),
        "first": _TIME,
        "last": _TIME,
        "effect": pl.Float64(),
        "group": pl.Int32(),
        "evidence": _TEXT,
        "accounts": _IDS,
    }
)


def item_table(board: str, ids: Sequence[str], columns: Columns) -> pl.DataFrame:
    return best_first(_table(board, "item", ids, columns), "score", "item")


def best_first(table: pl.DataFrame, column: str, subject: str) -> pl.DataFrame:
    """One component after another, where there are components."""
    by = ["component"] * ("component" in table.columns) + [column, subject]
    return table.sort(by, descending=[name == column for name in by], nulls_last=True)


def rater_table(board: str, ids: Sequence[str], columns: Columns) -> pl.DataFrame:
    """Best first. `flags` are separated by spaces, and `group` is null for a rater who is in none."""
    return _table(board, "rater", ids, columns).sort("reputation", "rater", descending=[True, False])


def criterion_table(board: str, item_ids: Sequence[str], scores: CriterionScores | None) -> pl.DataFrame:
    """In order of criterion, and best first within each. Ratings with no criterion have a null."""
    if scores is None:
        raise InputError(f"no rating on board {board!r} has a criterion")
    table = _table(board, "item", pl.Series(item_ids).gather(scores.item), scores.columns)
    criterion = pl.Series("criterion", scores.names).replace("", None).gather(scores.criterion)
    return table.insert_column(1, criterion).sort("criterion", "rank", "item")


def case_table(
    board: str, item_ids: Sequence[str], rater_ids: Sequence[str], cases: Sequence[Case]
) -> pl.DataFrame:
    """Largest effect first. `raters` counts the `accounts`, and `first` and `last` are Unix seconds."""
    rows = [
        {
            "board": board,
            "case": case_id(case, item_ids, rater_ids),
            "kind": case.kind,
            "state": "open",
            "items": pick(item_ids, case.items),
            "raters": len(case.raters),
            "first": case.first,
            "last": case.last,
            "effect": case.effect,
            "group": case.group or None,
            "evidence": case.evidence,
            "accounts": pick(rater_ids, case.raters),
        }
        for case in cases
    ]
    return pl.DataFrame(rows, CASE_COLUMNS)


def case_id(case: Case, item_ids: Sequence[str], rater_ids: Sequence[str]) -> str:
    """It rests on what stays as a case grows: a burst's item and direction, or else the first account."""
    burst = ("up " if case.upwards else "down ") + item_ids[case.items[0]]
    name = burst if case.kind == "burst" else "by " + rater_ids[case.raters[0]]
    return "c" + hashlib.blake2b(name.encode(), digest_size=5).hexdigest()


def _table(board: str, kind: str, ids: Sequence[str] | pl.Series, columns: Columns) -> pl.DataFrame:
    named = {
        "board": pl.repeat(board, len(ids), eager=True),
        kind: pl.Series(ids[:], dtype=pl.String),
    }
    table = pl.DataFrame(named | columns, nan_to_null=True)
    return table.with_columns(_decoded(table[name]) for name in CODED if name in columns)


def _decoded(column: pl.Series) -> pl.Series:
    """A cell holds one value, so several names are joined by spaces."""
    decode = CODED[column.name]
    names = isinstance(decode(0), tuple)
    cells = {code: " ".join(decode(code)) if names else decode(code) for code in column.unique()}
    dtype = pl.String() if names else column.dtype
    return column.replace_strict(cells, return_dtype=dtype).cast(dtype)
