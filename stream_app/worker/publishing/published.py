"""Works out which of a board's scores have moved enough to be published, and makes their updates."""

from dataclasses import dataclass, field
from itertools import repeat
from typing import Any

import numpy as np

from reputation.events.updates import ItemScore, RaterScore
from reputation.kernels.arrays import Ints, Mask
from reputation.model.definition import Definition
from reputation.scoring.passes import Columns, Verdict
from reputation.scoring.rows import make_rows, without_unscored
from state.scoreboard.layout import Subject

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
        if len(self.keys) and len(keys) and self.columns:
            place = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
            before = {name: column.take(place) for name, column in self.columns.items()}
            moved = self.keys.take(place) != keys
            blank = np.full(len(keys), np.nan)
            for name in before.keys() | columns.keys():
                moved |= differs(before.setdefault(name, blank), columns.get(name, blank), ranges.get(name))
            columns = {name: np.where(moved, column, before[name]) for name, column in columns.items()}
        self.keys, self.columns = keys, columns
        return moved.nonzero()[0], gone

    def amend(self, keys: Ints, columns: Columns) -> None:
        """Take in rows that are published whether or not they have moved. A count of 0 is a tombstone."""
        others, left = ~np.isin(self.keys, keys), columns["count"] > 0
        order = (merged := np.append(self.keys[others], keys[left])).argsort(kind="stable")
        self.keys = merged[order]
        self.columns = {
            name: np.append(column[others], columns[name][left])[order]
            for name, column in self.columns.items()
        }


def known_ranges(definition: Definition, verdict: Verdict) -> tuple[dict[str, float], dict[str, float]]:
    """For item columns, and for rater columns. Any other column's range is the spread of its values."""
    if definition.scale is None:
        return {}, {"reputation": 1}
    width = definition.scale.width
    on_scale = ["score", "low", "high", *(name for name, fit in verdict.fits.items() if fit.score is None)]
    of_raters = dict.fromkeys(("bias", "noise", "known_error"), width)
    return dict.fromkeys(on_scale, width), {"reputation": 1, "mizzaro": 1} | of_raters


def score_updates(board: str, subject: Subject, ids: list[str], columns: Columns) -> list[Any]:
    """Their versions are left for the sender."""
    if subject == "rater":
        return make_rows(RaterScore, columns, board=repeat(board), rater=ids)
    return without_unscored(make_rows(ItemScore, columns, board=repeat(board), item=ids), columns)


def differs(before: Any, now: Any, known_range: Any) -> Any:
    """By enough to be published. A code that was left out of an update, such as a group, is 0."""
    if now.dtype.kind != "f":
        return np.where(np.isnan(before), 0, before) != now
    least = THRESHOLD * (np.ptp(now) if known_range is None else known_range)
    return ((np.abs(now - before) >= least) & (now != before)) | (np.isnan(now) != np.isnan(before))
