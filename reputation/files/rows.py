"""A sheet's rows, checked and put in arrays."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np
import polars as pl

from reputation.errors import InputError
from reputation.events.types import FIELDS, OPTIONAL_FIELDS
from reputation.files.cells.buffer import Buffer
from reputation.files.cells.ids import Numbering, as_ids, as_optional
from reputation.files.cells.numbers import as_numbers, plain_numbers
from reputation.files.cells.times import Times
from reputation.files.roles import Roles
from reputation.files.sheet import LINE, Notify, Sheet
from reputation.model.snapshot import UNDATED
from reputation.model.table import Table


def read_rows(sheet: Sheet, roles: Roles, board: str, notify: Notify) -> Table:
    """A column for each role that the sheet fills, with `time` and `line`. A blank `list` is empty text."""
    columns = roles.assign(sheet, notify)
    measure = "rank" if "rank" in columns else "value"
    expected = sheet.expected_rows
    numberings = {role: Numbering(expected) for role in FIELDS if role in columns.keys() - {measure, "time"}}
    times, numbers, lines = Times(expected), Buffer(float, expected), Buffer(np.uint32, expected)
    with ThreadPoolExecutor(1) as helper:  # Ids are numbered on another core, and in order.
        jobs: list[Future[None]] = []
        for batch in sheet.batches:
            cells = plain_numbers(batch[columns[measure]])
            if cells.has_nulls():
                batch = _without_empty_rows(batch)
                cells = batch[columns[measure]]
            earlier, jobs = (
                jobs,
                [helper.submit(ids.add, batch[columns[role]]) for role, ids in numberings.items()],
            )
            numbers.add(as_numbers(cells, measure, sheet, batch[LINE]))
            lines.add(batch[LINE].to_numpy())
            if "time" in columns:
                times.add(batch[columns["time"]], batch[LINE])
            _finish(earlier)
        _finish(jobs)
    if not len(lines.filled):
        raise InputError(f"{sheet.name} has no rows of data")
    line, blanks = lines.filled, {"board": board, "list": ""}
    read: dict[str, Any] = {measure: numbers.filled, "line": line}
    for role, numbering in numberings.items():
        if role in OPTIONAL_FIELDS:
            read[role] = as_optional(numbering, role, FIELDS[role], sheet, line)
        else:
            read[role] = as_ids(numbering, role, sheet, line, blanks.get(role))
    dated = "time" in columns
    read["time"] = times.finish(sheet, line, roles.dates, notify) if dated else np.full(len(line), UNDATED)
    return Table(columns=read)


def _finish(jobs: list[Future[None]]) -> None:
    for job in jobs:
        job.result()


def _without_empty_rows(batch: pl.DataFrame) -> pl.DataFrame:
    return batch.filter(pl.any_horizontal(is_filled(column) for column in batch.drop(LINE)))


def is_filled(cells: pl.Series) -> pl.Series:
    if cells.dtype == pl.String:
        return (cells.str.strip_chars() != "").fill_null(False)
    return (cells.fill_nan(None) if cells.dtype.is_float() else cells).is_not_null()
