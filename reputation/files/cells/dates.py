"""Times that are spelled for people. dateutil reads each distinct date, and Polars the many clock times."""

import re
from datetime import datetime

import polars as pl

from reputation.files.sheet import LINE, Question, Sheet, quoted
from reputation.kernels.arrays import Floats

ZONES = {"PST": -8, "PDT": -7, "MDT": -6, "EST": -5, "EDT": -4, "CET": 1, "CEST": 2, None: 0}
"""Hours ahead of UTC. Other names, such as CST and IST, mean several zones."""

_CLOCK = (
    r"(?i)(?:\b|T)(?<hour>[01]?\d|2[0-3]):(?<minute>[0-5]\d)(?::(?<second>[0-6]\d(?:\.\d+)?))?"
    r"(?:\s*(?<half>[ap])\.?m\b\.?)?"
)
_DAY_OR_MONTH_FIRST = re.compile(r"(?i)(?:(?:mon|tue|wed|thu|fri|sat|sun)\D*)?(\d\d?)[-/. ]\d\d?[-/., ]+\d")
_NO_YEAR = datetime(1, 1, 1)


def from_words(rows: pl.DataFrame, sheet: Sheet, order: str | None) -> Floats:
    """Unix seconds, from the columns `text` and `LINE`."""
    text = pl.col("text")
    # To dateutil, as to POSIX, GMT+1 is behind Greenwich.
    date = text.str.replace(_CLOCK, " 00:00 ").str.replace(r"(?:GMT|UTC)([+-])", "$1")
    rows = rows.with_columns(text.str.extract_groups(_CLOCK).struct.unnest(), date=date)
    dates = rows.unique("date", keep="first", maintain_order=True).select("date", "text", LINE).rows()
    midnight = pl.col("date").replace_strict(_midnights(dates, sheet, order), return_dtype=pl.Float64)
    hour, minute, second = (
        pl.col(part).cast(pl.Float64).fill_null(0) for part in ("hour", "minute", "second")
    )
    half = pl.col("half").str.to_lowercase()
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p"))
    return rows.select(midnight + 60 * (60 * hour + minute) + second).to_series().to_numpy()


def _midnights(dates: list[tuple[str, str, int]], sheet: Sheet, order: str | None) -> dict[str, float]:
    """Each distinct date's time. Day or month comes first throughout: whichever makes sense of all."""
    orders = [order] if order else ["day-first", "month-first"]
    readings: dict[str, dict[str, float]] = {each: {} for each in orders}
    for date, text, line in dates:
        for each in list(readings):
            if (midnight := _midnight(date, each == "day-first")) is None:
                del readings[each]
            else:
                readings[each][date] = midnight
        if not readings:
            advice = "write it like 2024-01-31 14:30:00, or ignore the column with --columns time=-"
            raise Question(f"{sheet.origin} {line}: cannot read the time {quoted(text)}", advice)
    first, *others = readings.values()
    for date, text, line in dates if others else ():
        if first[date] != others[0][date] and "." not in date:  # Nobody writes month.day.year.
            advice = "say which with --columns dates=day-first or --columns dates=month-first"
            raise Question(
                f"{sheet.origin} {line}: {quoted(text)} could start with the day or the month", advice
            )
    return first


def _midnight(date: str, day_first: bool) -> float | None:
    """dateutil takes the order for a hint, and fills in what is missing. Neither passes here."""
    from dateutil.parser import parse

    ordered = _DAY_OR_MONTH_FIRST.match(date)
    try:
        found = parse(date, default=_NO_YEAR, dayfirst=day_first and bool(ordered), tzinfos=_zone)
        if (
            found.year >= 2069 and str(found.year) not in date
        ):  # POSIX's century for 70, whatever today's date
            found = found.replace(year=found.year - 100)
        seconds = found.timestamp()
    except (ValueError, ArithmeticError, KeyError):
        return None
    out_of_order = ordered and int(ordered[1]) != (found.day if day_first else found.month)
    return None if out_of_order or found.year == _NO_YEAR.year else seconds


def _zone(name: str | None, offset: int | None) -> int:
    return 3600 * ZONES[name] if offset is None else offset
