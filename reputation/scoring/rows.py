"""How users see a pass's columns. Tables, the web server's rows and the scores topic all follow this."""

from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from typing import Any, TypeVar

import msgspec
import numpy as np

from reputation.methods import METHODS
from reputation.methods.fit import flag_names
from reputation.scoring.passes import Columns

Row = TypeVar("Row", bound=msgspec.Struct)

CODED: dict[str, Callable[[int], Any]] = {"flags": flag_names, "group": lambda number: number or None}
"""The columns whose numbers stand for something else, and what a user sees for each number."""


class CriterionRow(msgspec.Struct):
    """An item on one criterion or, with null, by its ratings that have none. `rank` is on that criterion."""

    criterion: str | None
    rank: int
    count: int
    score: float
    low: float | None
    high: float | None
    mean: float


class ItemRow(msgspec.Struct, omit_defaults=True):
    """An item after the latest pass. `low` to `high` is the 90% interval of `score`, if it has one.

    On a board with criteria, the answer about a single item has its `criteria`.
    """

    item: str
    rank: int
    count: int
    score: float
    low: float | None
    high: float | None
    methods: dict[str, float]
    component: int | None = None
    win_rate: float | None = None
    known: bool | None = None
    criteria: list[CriterionRow] | None = None


class RaterRow(msgspec.Struct, omit_defaults=True):
    """A rater after the latest pass. `reputation` runs from 0 to 1.

    `known_error` is their root-mean-square error on the `known_count` items that have a known value.
    """

    rater: str
    count: int
    reputation: float | None
    flags: tuple[str, ...]
    methods: dict[str, float]
    bias: float | None = None
    noise: float | None = None
    group: int | None = None
    trusted: bool | None = None
    known_count: int | None = None
    known_error: float | None = None


def item_rows(ids: Sequence[str], columns: Columns) -> list[ItemRow]:
    return without_unscored(make_rows(ItemRow, _nan_as_none(columns), item=ids), columns)


def rater_rows(ids: Sequence[str], columns: Columns) -> list[RaterRow]:
    return make_rows(RaterRow, _nan_as_none(columns), rater=ids)


def criterion_rows(ids: Sequence[str], columns: Columns) -> list[CriterionRow]:
    return make_rows(CriterionRow, _nan_as_none(columns), criterion=[each or None for each in ids])


def make_rows(struct: type[Row], columns: Columns, **given: Iterable[Any]) -> list[Row]:
    """Each field is `given` or takes the column of its name, if any. `methods` gathers the methods' own."""
    values: dict[str, Iterable[Any]] = {
        name: map(CODED[name], column.tolist()) if name in CODED else column.tolist()
        for name, column in columns.items()
    }
    methods = [name for name in columns if any(name in of_kind for of_kind in METHODS.values())]
    by_row = zip(*(values[name] for name in methods), strict=True) if methods else repeat(())
    values |= given | {"methods": map(dict, map(zip, repeat(methods), by_row))}
    return list(map(struct, *(values.get(name, repeat(None)) for name in struct.__struct_fields__)))


def without_unscored(rows: list[Any], columns: Columns) -> list[Any]:
    """An item that has come since the last pass has no value yet by the methods that need one."""
    for name in columns.keys() & METHODS["ratings"].keys():
        for row in np.isnan(columns[name]).nonzero()[0].tolist():
            del rows[row].methods[name]
    return rows


def _nan_as_none(columns: Columns) -> Columns:
    return {name: np.where(np.isnan(each), np.array(None), each) for name, each in columns.items()}
