"""Columns of times, as Unix seconds. A time with no zone is in UTC."""

import re
from contextlib import suppress
from datetime import UTC, datetime

import numpy as np
import polars as pl

from reputation.events.times import MILLISECONDS_FROM
from reputation.files.cells.buffer import Buffer
from reputation.files.cells.numbers import plain_numbers
from reputation.files.sheet import LINE, Notify, Sheet, quoted, trimmed
from reputation.kernels.arrays import Floats, Ints
from reputation.model.snapshot import UNDATED

DAY = 86400
SERIAL_1970, SERIAL_2100 = 25569, 73051
"""Spreadsheets count days."""
ISO = [f"%Y-%m-%d{gap}%H:%M:%S%.f{zone}" for gap in "T " for zone in ("", "Z", "%#z")] + ["%Y-%m-%d"]
CLEAR_DATES = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%Y %b %d", "%Y%m%d")
ORDERED_DATES = {"day-first": ("%d %m %Y", "%d %m %y"), "month-first": ("%m %d %Y", "%m %d %y")}

_PARTS = (
    r"(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?<date>.+?)"
    r"(?:(?:T|,? +(?:at )?)(?<hour>[01]?\d|2[0-3]):(?<minute>[0-5]\d)(?::(?<second>[0-6]\d(?:\.\d+)?))?"
    r"\s*(?<half>[ap]m)?\s*(?:Z|UTC|GMT)?(?:(?<sign>[+-])(?<hours>\d\d?):?(?<minutes>\d\d)?)?)?$"
)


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
            seconds = _from_numbers(cells.str.replace(",", ".", literal=True))
            if (words := cells.filter(seconds.is_null()).drop_nulls()).len():
                seconds, self._all_numbers = seconds.fill_null(_from_iso(cells, words[0])), False
                rows = pl.DataFrame({"text": cells, LINE: line})
                self._waiting.append(rows.filter(seconds.is_null() & cells.is_not_null()))
        self._seconds.add(seconds.to_numpy())

    def finish(self, sheet: Sheet, line: Ints, order: str | None, notify: Notify) -> Floats:
        seconds: Floats = self._seconds.filled
        if self._all_numbers:
            seconds = _unless_days(seconds, notify)
        elif self._waiting and len(rows := pl.concat(self._waiting)):
            seconds[np.searchsorted(line, rows[LINE].to_numpy())] = _from_words(rows, sheet, order)
        return np.fmax(seconds, UNDATED, out=seconds)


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


def _from_words(rows: pl.DataFrame, sheet: Sheet, order: str | None) -> Floats:
    rows = rows.with_columns(pl.col("text").str.extract_groups(_PARTS).struct.unnest())
    dates = rows.unique("date", keep="first", maintain_order=True).select("date", "text", LINE).rows()
    midnight = pl.col("date").replace_strict(_midnights(dates, sheet, order), return_dtype=pl.Float64)
    hour, minute, second, hours, minutes = (
        pl.col(part).cast(pl.Float64, strict=False).fill_null(0)
        for part in ("hour", "minute", "second", "hours", "minutes")
    )
    half = pl.col("half").str.to_lowercase()
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "pm"))
    ahead = pl.when(pl.col("sign") == "-").then(-1).otherwise(1) * (60 * hours + minutes)
    return rows.select(midnight + 60 * (60 * hour + minute - ahead) + second).to_series().to_numpy()


def _midnights(dates: list[tuple[str, str, int]], sheet: Sheet, order: str | None) -> dict[str, float]:
    """Each distinct date's time. Day or month comes first throughout: whichever makes sense of all."""
    readings: dict[str, dict[str, float]] = {each: {} for each in ([order] if order else ORDERED_DATES)}
    for date, text, line in dates:
        for each in list(readings):
            if (midnight := _midnight(date or "", ORDERED_DATES[each])) is None:
                del readings[each]
            else:
                readings[each][date] = midnight
        if not readings:
            fix = "write it like 2024-01-31 14:30:00, or ignore the column with --columns time=-"
            raise sheet.error(line, f"cannot read the time {quoted(text)}: {fix}")
    first, *others = readings.values()
    for date, text, line in dates if others else ():
        if first[date] != others[0][date] and "." not in date:  # Nobody writes month.day.year.
            fix = "say which with --columns dates=day-first or dates=month-first"
            raise sheet.error(line, f"{quoted(text)} could start with the day or the month: {fix}")
    return first


def _midnight(date: str, ordered: tuple[str, ...]) -> float | None:
    words = " ".join(re.split(r"(?:(?<=\d)(?:st|nd|rd|th))?[-/., ]+", date)).strip()
    for spelling in CLEAR_DATES + ordered:
        with suppress(ValueError):
            return datetime.strptime(words, spelling).replace(tzinfo=UTC).timestamp()
    return None
