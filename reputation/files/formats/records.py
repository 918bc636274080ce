"""JSON Lines, or one JSON array. Rankings must be the stream's own events, and all else makes a sheet."""

import io
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

import msgspec
import polars as pl

from reputation.errors import InputError
from reputation.files.headers import claims
from reputation.files.roles import Roles
from reputation.files.sheet import LINE, RETRACTS, Sheet, numbered, quoted
from reputation.files.source import Source

Record: TypeAlias = dict[str, Any]

RECORDS_AT_ONCE = 50_000
MOST_FIELDS = 1000

_ARRAY = re.compile(rb"\s*\[\s*[{\]]")
_OBJECT = re.compile(rb'\s*+(?:[/`#].*\n)*+\{\s*["}]')
_decode_record = msgspec.json.Decoder(Record).decode


class Records(NamedTuple):
    sheet: Sheet
    """With a column for each top-level field. It has none if there are only rankings."""
    rankings: dict[int, Record]
    """Rankings and their retractions, by line."""


def is_json(source: Source) -> bool:
    return bool(_OBJECT.match(source.data) or _ARRAY.match(source.data))


def read_records(source: Source, roles: Roles) -> Records:
    unit, messages = _messages(source)
    frames, header, rankings = [], dict[str, None](), dict[int, Record]()
    lines, retracts = list[int](), list[bool]()
    while chunk := list(islice(messages, RECORDS_AT_ONCE)):
        records = []
        for line, message in chunk:
            try:
                record = _decode_record(message)
            except (ValueError, RecursionError) as error:
                raise InputError(f"{source.name}, {unit} {line}: {error}") from None
            kind = record.get("type")
            if kind == "ranking" or (kind == "retraction" and not _names_an_item(record, roles)):
                rankings[line] = record
            else:
                records.append(record)
                lines.append(line)
                retracts.append(kind == "retraction")
        header |= dict.fromkeys(key for record in records for key in record)
        if len(header) > MOST_FIELDS:
            raise InputError(f"{source.name} has over {MOST_FIELDS:,} different fields, which is the limit")
        frames.append(
            pl.DataFrame({"": [None] * len(records)} | {key: _texts(records, key) for key in header})
        )
    rows = pl.concat(frames, how="diagonal_relaxed") if lines else pl.DataFrame()
    rows = pl.DataFrame([cells for cells in rows if cells.count()])
    if not (rows.width or rankings):
        raise InputError(
            f"{source.name} has no flat records: give one for each judgement, a line each or in an array"
        )
    if "type" in rows:
        _check_types(rows["type"], bool(rankings), lambda row: f"{source.name}, {unit} {lines[row]}")
    if retracts and all(retracts) and "value" not in rows:
        rows = rows.with_columns(value=pl.lit(None, pl.String))
    marks = [pl.Series(LINE, lines, pl.UInt32), *[pl.Series(RETRACTS, retracts)] * any(retracts)]
    batches = [numbered(rows).with_columns(marks)] if rows.width else []
    return Records(Sheet(source.name, unit, rows.columns, rows.width, batches), rankings)


def _check_types(types: pl.Series, has_rankings: bool, locate: Callable[[int], str]) -> None:
    """Among the stream's own events, a mistyped retraction must not pass for a rating."""
    if has_rankings or types.str.to_lowercase().is_in(["retraction", "ranking"]).any():
        for row in (~types.is_in(["rating", "retraction"])).arg_true().head(1):
            raise InputError(
                f"{locate(row)}: the type is rating, retraction or ranking, not {quoted(types[row])}"
            )


def _names_an_item(record: Record, roles: Roles) -> bool:
    named = [name.casefold() for name in roles.named.get("item", ())]
    return any(
        key.casefold() in named or "item" in claims(key) for key, cell in record.items() if cell is not None
    )


def _messages(source: Source) -> tuple[str, Iterator[tuple[int, bytes]]]:
    if not _ARRAY.match(source.data):
        return "line", (pair for pair in enumerate(io.BytesIO(source.data), 1) if not pair[1].isspace())
    try:
        return "record", enumerate(map(bytes, msgspec.json.decode(source.data, type=list[msgspec.Raw])), 1)
    except (ValueError, RecursionError) as error:
        raise InputError(f"cannot read {source.name}: {error}") from None


def _texts(records: list[Record], key: str) -> pl.Series:
    """A nested value is no id and no number, so it counts as blank. In JSON, 7.0 is 7."""
    cells = [record.get(key) for record in records]
    texts = [
        cell
        if type(cell) is str
        else None
        if cell is None or type(cell) in (list, dict)
        else str(cell).removesuffix(".0")
        for cell in cells
    ]
    return pl.Series(texts, dtype=pl.String)
