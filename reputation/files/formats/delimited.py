"""CSV and its relatives. The first lines settle the layout, and Polars parses the rest."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

import polars as pl

from reputation.errors import InputError
from reputation.files.roles import Roles
from reputation.files.sheet import LINE, TOP_ROWS, Sheet, Top, trimmed
from reputation.files.source import Source

DOUBLE_COLON = "\x1f"
"""Stands in for the `::` of MovieLens, since a separator must be one byte."""
SEPARATORS = ("\t", DOUBLE_COLON, ";", "|", ",")
"""On equal evidence the earlier wins, so that a decimal comma separates nothing."""
MOST_COLUMNS = 20_000
LONGEST_OPENING_LINE = 1_000_000
ROWS_AT_ONCE = 40_000
SURPLUS = "surplus"


def read_delimited(source: Source, roles: Roles) -> Sheet:
    opening = _opening(source)
    separator = _choose_separator(opening, roles)
    top, ends = _split(opening, separator)
    if not any(map(any, top)):
        raise InputError(f"{source.name}: found no table in the first {TOP_ROWS} lines")
    place = roles.find_header(top)
    header, skip = (None, 0) if place is None else (top[place], ends[place])
    width = len(header) if header else _usual_width(top)
    if width > MOST_COLUMNS:
        raise InputError(f"{source.name} has {width:,} columns, and the limit is {MOST_COLUMNS:,}")
    if separator == DOUBLE_COLON:
        source = Source(source.name, source.data.replace(b"::", separator.encode()))
    elif f'{separator} "' in opening or f"{separator} " in opening.split("\n")[max(skip - 1, 0)]:
        source = _close_up(source, separator)
    batches = _batches(source, separator, skip, width)
    title_rows = sum(map(any, top[: place or 0]))
    expected_rows = 2 * len(source.data) // max(len(opening) // len(top), 4 * width)
    return Sheet(
        source.name, "line", header, width, batches, True, title_rows, separator == ";", expected_rows
    )


def _opening(source: Source) -> str:
    lengths = list(map(len, islice(io.BytesIO(source.data), TOP_ROWS)))
    for line, length in enumerate(lengths, 1):
        if length > LONGEST_OPENING_LINE:
            raise InputError(
                f"{source.name}, line {line}: it is over the limit of {LONGEST_OPENING_LINE:,} bytes"
            )
    return source.text(sum(lengths))


def _choose_separator(opening: str, roles: Roles) -> str:
    def evidence(separator: str) -> tuple[int, int]:
        top, _ = _split(opening, separator)
        return max(map(roles.recognised, top), default=0), sum(len(row) >= roles.narrowest for row in top)

    best = max(SEPARATORS, key=evidence)
    if any(evidence(best)):
        return best
    return " " if any(evidence(" ")) and "," not in opening else max(SEPARATORS[::-1], key=opening.count)


def _split(opening: str, separator: str) -> tuple[Top, list[int]]:
    """The first rows, and the line that each ends on."""
    text = opening.replace("::", separator) if separator == DOUBLE_COLON else opening
    reader = csv.reader(text.replace("\r", "").split("\n"), delimiter=separator, skipinitialspace=True)
    try:
        rows = [([cell.strip() for cell in row], reader.line_num) for row in reader]
    except csv.Error:  # A cell is too long, so this is not the separator.
        rows = []
    return [row for row, _ in rows], [end for _, end in rows]


def _usual_width(top: Top) -> int:
    """The median row's, without a final empty cell. A row that is wider is then reported."""
    widths = sorted(len(row) - (not row[-1]) for row in top if any(row))
    return widths[len(widths) // 2]


def _close_up(source: Source, separator: str) -> Source:
    """Drop the spaces after separators, which would hide an opening quotation mark."""
    if b'"' not in source.data:
        return source
    return Source(source.name, re.sub(rb'("[^"]*")|([%b]) +' % separator.encode(), rb"\1\2", source.data))


def _batches(source: Source, separator: str, skip: int, width: int) -> Iterator[pl.DataFrame]:
    data, names = source.data, [*map(str, range(width)), SURPLUS]
    quotes = b'"' in data and (data.startswith(b'"') or b'\n"' in data or f'{separator}"'.encode() in data)
    rows = pl.scan_csv(
        data,
        has_header=False,
        separator=separator,
        quote_char='"' if quotes else None,
        skip_lines=skip,
        schema=dict.fromkeys(names, pl.String),
        missing_columns="insert",
        extra_columns="ignore",
        truncate_ragged_lines=True,
    )
    line = skip + 1
    try:
        for batch in rows.collect_batches(chunk_size=ROWS_AT_ONCE):
            batch = batch.with_row_index(LINE, line)
            line += len(batch)
            if quotes:  # A quoted cell may span lines.
                breaks = batch.select(pl.sum_horizontal(pl.col(names).str.count_matches("\n", literal=True)))
                extra = breaks.to_series()
                batch = batch.with_columns(pl.col(LINE) + extra.cum_sum() - extra)
                line += int(extra.sum())
            _check_width(source, batch, width)
            batch.drop_in_place(SURPLUS)  # `drop` would wait its turn behind the parser's threads.
            yield batch
    except pl.exceptions.ComputeError as error:
        raise _diagnose(source, separator, skip, error) from None


def _check_width(source: Source, batch: pl.DataFrame, width: int) -> None:
    if batch[SURPLUS].count() and len(lines := batch[LINE].filter(trimmed(batch[SURPLUS]).is_not_null())):
        problem = f"it has more than {width} cells: put a cell that holds the separator in quotation marks"
        raise InputError(f"{source.name}, line {lines[0]}: {problem}")


def _diagnose(source: Source, separator: str, skip: int, error: Exception) -> InputError:
    """Polars does not say on which line it failed."""
    source.text()
    cell = rb'(?:"(?:[^"]++|"")*+"|[^"\n%b]*+)' % separator.encode()
    sound = re.match(rb"(?:.*\n){%d}(?:%b\r?(?:[\n%b]|\Z))*+" % (skip, cell, separator.encode()), source.data)
    if sound and sound.end() < len(source.data):
        fix = 'put the cell in quotation marks, and write each one inside it as ""'
        return InputError(f"{source.line_at(sound.end())}: a quotation mark is out of place: {fix}")
    return InputError(f"cannot read {source.name}: {str(error).splitlines()[0]}")
