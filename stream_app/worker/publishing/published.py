"""Works out which of a board's scores have moved enough to be published, and makes their updates."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any

import numpy as np

from reputation.events.updates import ItemScore, RaterScore, Version
from reputation.kernels.arrays import Ints, Mask
from reputation.methods.fit import flag_names
from reputation.model.definition import Definition
from reputation.scoring.passes import Columns, Verdict

THRESHOLD = 1e-3
"""A value is published again once it has moved by this share of its range."""


@dataclass
class Published:
    """What the scores topic holds for one board's items, or its raters. With no columns, that is unknown."""

    keys: Ints
    columns: Columns = field(default_factory=dict)

    def advance(self, keys: Ints, columns: Columns, ranges: dict[str, float]) -> tuple[Ints, Ints]:
        """Take in a pass. Returns its rows that must be published, and the keys that have gone."""
        columns = {name: column for name, column in columns.items() if name != "rank"}
        gone = np.setdiff1d(self.keys, keys, assume_unique=True)
        moved: Mask = np.ones(len(keys), bool)
        if len(self.keys) and len(keys) and self.columns.keys() == columns.keys():
            place = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
            before = {name: column.take(place) for name, column in self.columns.items()}
            moved = self.keys.take(place) != keys
            for name, column in columns.items():
                moved |= _differs(before[name], column, ranges.get(name))
            columns = {name: np.where(moved, column, before[name]) for name, column in columns.items()}
        self.keys, self.columns = keys, columns
        return moved.nonzero()[0], gone


def known_ranges(definition: Definition, verdict: Verdict) -> tuple[dict[str, float], dict[str, float]]:
    """For item columns, and for rater columns. Any other column's range is the spread of its values."""
    if definition.scale is None:
        return {}, {"reputation": 1}
    width = definition.scale.width
    on_scale = ["score", "low", "high", *(name for name, fit in verdict.fits.items() if fit.score is None)]
    return dict.fromkeys(on_scale, width), {"reputation": 1, "mizzaro": 1, "bias": width, "noise": width}


def item_updates(board: str, ids: list[str], rows: Ints, verdict: Verdict, version: Version) -> list[Any]:
    *fields, component = _values(verdict.items, rows, "count", "score", "low", "high", "component")
    methods = _methods(verdict, verdict.items, rows)
    return list(map(ItemScore, repeat(board), ids, *fields, methods, repeat(version), component))


def rater_updates(board: str, ids: list[str], rows: Ints, verdict: Verdict, version: Version) -> list[Any]:
    names = "count", "reputation", "flags", "bias", "noise", "group"
    count, reputation, flags, bias, noise, group = _values(verdict.raters, rows, *names)
    methods = _methods(verdict, verdict.raters, rows)
    fields = count, reputation, map(flag_names, flags), methods, repeat(version), bias, noise
    return list(map(RaterScore, repeat(board), ids, *fields, [each or None for each in group]))


def _differs(before: Any, now: Any, known_range: float | None) -> Any:
    if now.dtype.kind != "f":
        return before != now
    least = THRESHOLD * (known_range or np.ptp(now))
    return ((np.abs(now - before) >= least) & (now != before)) | (np.isnan(now) != np.isnan(before))


def _values(columns: Columns, rows: Ints, *names: str) -> list[list[Any]]:
    return [columns[name].take(rows).tolist() if name in columns else [None] * len(rows) for name in names]


def _methods(verdict: Verdict, columns: Columns, rows: Ints) -> Iterator[dict[str, float]]:
    names = [name for name in verdict.fits if name in columns]
    by_row = zip(*_values(columns, rows, *names), strict=True) if names else repeat(())
    return map(dict, map(zip, repeat(names), by_row))
