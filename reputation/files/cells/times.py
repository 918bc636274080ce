"""Columns of times, as Unix seconds. A time with no zone is in UTC."""

import numpy as np
import polars as pl

from reputation.events.times import MILLISECONDS_FROM
from reputation.files.cells.buffer import Buffer
from reputation.files.cells.dates import from_words
from reputation.files.cells.numbers import loose_numbers, plain_numbers
from reputation.files.cells.values import MISSING
from reputation.files.sheet import LINE, Notify, Sheet, trimmed
from reputation.kernels.arrays import Floats
from reputation.model.snapshot import UNDATED

DAY = 86400
SERIAL_1970, SERIAL_2100 = 25569, 73051
"""Spreadsheets count days."""
ISO = [f"%Y-%m-%d{gap}%H:%M:%S%.f{zone}" for gap in "T " for zone in ("", "Z", "%#z")] + ["%Y-%m-%d"]
ISO += [f"%Y%m%dT%H%M%S%.f{zone}" for zone in ("", "Z", "%#z")]

_DATE_AND_CLOCK = r"\d[-/.]\d+[-/.]\d.*\d:\d\d"


class Times:
    """Gathers a column batch by batch. Dates such as 01/02/2024 wait for the end, which may settle them."""

    def __init__(self, expected: int) -> None:
        self._seconds = Buffer(float, expected)
        self._waiting: list[pl.DataFrame] = []
        self._all_numbers = True

    def add(self, cells: pl.Series, line: pl.Series) -> None:
        if cells.dtype in (pl.Datetime, pl.Date):
            seconds, self._all_numbers = cells.dt.epoch("us") / 1e6, False
        elif (seconds := _from_numbers(cells)).null_count() > cells.null_count():
            cells = trimmed(cells)
            cells = cells.set(cells.str.to_lowercase().is_in(MISSING).fill_null(False), None)
            seconds = _from_numbers(cells.str.replace(",", ".", literal=True))
            if (words := cells.filter(seconds.is_null()).drop_nulls()).len():
                seconds, self._all_numbers = seconds.fill_null(_from_iso(cells, words[0])), False
                rows = pl.DataFrame({"text": cells, LINE: line}).with_row_index(
                    "row", len(self._seconds.filled)
                )
                self._waiting.append(rows.filter(seconds.is_null() & cells.is_not_null()))
        self._seconds.add(seconds.to_numpy())

    def finish(self, sheet: Sheet, order: str | None, notify: Notify) -> Floats:
        seconds: Floats = self._seconds.filled
        if self._all_numbers:
            seconds = _unless_days(seconds, notify)
        elif self._waiting and len(rows := pl.concat(self._waiting)):
            seconds[rows["row"].to_numpy()] = from_words(rows, sheet, order)
        return np.fmax(seconds, UNDATED, out=seconds)


def holds_times(cells: pl.Series, named_so: bool) -> bool:
    """For a grid, in which a column called "Time" may be an item's ratings."""
    if cells.dtype == pl.Datetime or (cells.dtype == pl.String and cells.str.contains(_DATE_AND_CLOCK).any()):
        return True
    return named_so and bool(cells.count()) and not (loose_numbers(cells) < SERIAL_1970).any()


def _from_numbers(cells: pl.Series) -> pl.Series:
    """Seconds, or thousandths, millionths or billionths of one, by their size."""
    numbers = plain_numbers(cells)
    if not numbers.has_nulls() and np.abs(numbers.to_numpy()).max(initial=0) < MILLISECONDS_FROM:
        return numbers
    time = pl.first()
    for _ in range(3):
        time = pl.when(time.abs() < MILLISECONDS_FROM).then(time).otherwise(time / 1000)
    return numbers.to_frame().select(pl.when(time.abs() < MILLISECONDS_FROM).then(time)).to_series()


def _unless_days(seconds: Floats, notify: Notify) -> Floats:
    """Numbers that would all fall in 1970 may be days: 45306.5 to a spreadsheet, or 20240115."""
    first, last = np.fmin.reduce(seconds), np.fmax.reduce(seconds)
    if first >= SERIAL_1970 and last < SERIAL_2100:
        notify("took the times for a spreadsheet's day numbers")
        return np.round((seconds - SERIAL_1970) * DAY, 3)
    if first >= 1900_01_01 and last < 2100_01_01:
        digits = pl.Series(seconds, nan_to_null=True).cast(pl.String)
        dates = digits.str.to_date("%Y%m%d.0", strict=False)
        if dates.null_count() == digits.null_count():
            return dates.dt.epoch("s").cast(pl.Float64).to_numpy(writable=True)
    return seconds


def _from_iso(cells: pl.Series, example: str) -> pl.Series:
    """The quick way, for the cells that are spelled like the example, if that is ISO 8601."""
    for spelling in ISO if example[:4].isdecimal() else ():
        if pl.Series([example]).str.to_datetime(spelling, time_unit="us", strict=False).count():
            return (
                cells.str.to_datetime(spelling, time_unit="us", strict=False, cache=False).dt.epoch("us")
                / 1e6
            )
    return pl.repeat(None, len(cells), dtype=pl.Float64, eager=True)
