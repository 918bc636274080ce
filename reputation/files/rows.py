"""A sheet's rows, checked and put in arrays."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np
import polars as pl

from reputation.errors import InputError
from reputation.events.types import OPTIONAL_FIELDS
from reputation.files.cells.buffer import Buffer
from reputation.files.cells.ids import Numbering, as_ids, as_optional
from reputation.files.cells.times import Times
from reputation.files.cells.types import as_text
from reputation.files.cells.values import Values, is_missing
from reputation.files.headers import ROLES
from reputation.files.layout import Layout, filled_rows
from reputation.files.sheet import LINE, RETRACTS, Notify, Sheet
from reputation.model.snapshot import UNDATED
from reputation.model.table import Table

MEASURES = ("value", "rank")


def read_rows(
    sheet: Sheet, layout: Layout, values: Values, board: str, dates: str | None, notify: Notify
) -> Table:
    """A column for each role of the layout, with `time` and `line`. A blank `list` is empty text."""
    roles, expected = layout.roles, sheet.expected_rows
    numberings = {role: Numbering(expected) for role in ROLES if role in roles - {*MEASURES, "time"}}
    times, numbers, lines = Times(expected), Buffer(float, expected), Buffer(np.uint32, expected)
    judged = _Judged(sheet, layout, values)
    with ThreadPoolExecutor(1) as helper:  # Ids are numbered on another core, and in order.
        jobs: list[Future[None]] = []
        for frame in map(judged.keep, layout.frames(sheet)):
            earlier, jobs = jobs, [helper.submit(ids.add, frame[role]) for role, ids in numberings.items()]
            if judged.measure:
                numbers.add(frame[judged.measure].to_numpy())
            lines.add(frame[LINE].to_numpy())
            if "time" in roles:
                times.add(frame["time"], frame[LINE])
            _finish(earlier)
        _finish(jobs)
    line, blanks = lines.filled, {"board": board, "list": "", "tie": ""}
    judged.finish(numbers.filled, len(line), notify)
    read: dict[str, Any] = {"line": line} | ({judged.measure: numbers.filled} if judged.measure else {})
    for role, numbering in numberings.items():
        if role in OPTIONAL_FIELDS:
            read[role] = as_optional(numbering, role, OPTIONAL_FIELDS[role], sheet, line, notify)
        else:
            read[role] = as_ids(numbering, role, sheet, line, blanks.get(role), notify)
    read["time"] = times.finish(sheet, dates, notify) if "time" in roles else np.full(len(line), UNDATED)
    return Table(columns=read)


class _Judged:
    """Keeps the rows that hold a judgement, with their values as numbers, and counts the others."""

    def __init__(self, sheet: Sheet, layout: Layout, values: Values) -> None:
        self._sheet, self._values, self._skipped = sheet, values, 0
        self.measure = next((role for role in MEASURES if role in layout.roles), None)
        self._needed = layout.spread.held if layout.spread else self.measure or "winner"
        self._unit = "cell" if layout.spread else "row"

    def keep(self, frame: pl.DataFrame) -> pl.DataFrame:
        given = frame
        if self.measure:
            cells = frame[self.measure]
            if RETRACTS in frame:
                cells = cells.set(frame[RETRACTS], None)
            frame = frame.with_columns(self._values.read(cells, self.measure, self._sheet, frame[LINE]))
        elif self._values.meanings:
            frame = frame.with_columns(self._values.reworded(frame["winner"]))
        if self._needed == self.measure:
            missing = frame[self._needed].is_null()
        else:
            missing = is_missing(cells := as_text(frame[self._needed]))
            sides = {"left", "right"} & set(frame.columns) if missing.any() else set()
            for side in sides:  # An item may be called NA.
                missing &= ~cells.eq_missing(as_text(frame[side])) | cells.is_null()
            if "loser" in frame:
                missing |= is_missing(as_text(frame["loser"]))
        if RETRACTS in frame:
            missing &= ~frame[RETRACTS]
        if not missing.any():
            return frame
        self._skipped += int(filled_rows(given.filter(missing).drop(LINE, RETRACTS, strict=False)).sum())
        return frame.filter(~missing)

    def finish(self, numbers: np.ndarray, kept: int, notify: Notify) -> None:
        sheet, skipped = self._sheet, self._skipped
        self._values.finish(numbers, sheet, notify)
        if not kept:
            raise InputError(f"{sheet.name} has no rows {f'with a {self._needed}' if skipped else 'of data'}")
        if skipped:
            notify(
                f"{sheet.name}: skipped {skipped:,} {self._unit}{'s' * (skipped > 1)} with no {self._needed}"
            )


def _finish(jobs: list[Future[None]]) -> None:
    for job in jobs:
        job.result()
