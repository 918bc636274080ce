"""A few rows of a pass's columns, as objects."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from reputation.methods import METHODS
from reputation.methods.fit import flag_names
from reputation.scoring.passes import Columns

_METHOD_NAMES = {name for names in METHODS.values() for name in names}


class ItemRow(msgspec.Struct, omit_defaults=True):
    """An item after the latest pass. `low` to `high` is the 90% interval of `score`, if it has one."""

    item: str
    rank: int
    count: int
    score: float
    low: float | None
    high: float | None
    methods: dict[str, float]
    component: int | None = None


class RaterRow(msgspec.Struct, omit_defaults=True):
    """A rater after the latest pass. `reputation` runs from 0 to 1."""

    rater: str
    count: int
    reputation: float | None
    flags: tuple[str, ...]
    methods: dict[str, float]
    bias: float | None = None
    noise: float | None = None
    group: int | None = None


def item_rows(ids: Sequence[str], columns: Columns) -> list[ItemRow]:
    return [ItemRow(each, **fields) for each, fields in zip(ids, _fields(columns), strict=True)]


def rater_rows(ids: Sequence[str], columns: Columns) -> list[RaterRow]:
    rows = []
    for each, fields in zip(ids, _fields(columns), strict=True):
        fields.update(flags=flag_names(fields["flags"]), group=fields.get("group") or None)
        rows.append(RaterRow(each, **fields))
    return rows


def _fields(columns: Columns) -> Iterator[dict[str, Any]]:
    methods = [name for name in columns if name in _METHOD_NAMES]
    for values in zip(*(column.tolist() for column in columns.values()), strict=True):
        fields = {
            name: value if value == value else None for name, value in zip(columns, values, strict=True)
        }
        fields["methods"] = {name: fields.pop(name) for name in methods}
        yield fields
