"""JSON Lines, or one JSON array: either the stream's own events, or flat records under any names."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import msgspec
import numpy as np
import polars as pl

from reputation.errors import InputError
from reputation.events.decode import decode_event
from reputation.events.types import Event, Ranking, Unlisted
from reputation.files.boards import by_board
from reputation.files.sheet import LINE, Sheet, numbered
from reputation.files.source import Source
from reputation.model.batch import Batch
from reputation.model.kinds import CODE_OF, KIND_OF
from reputation.model.logs import Log, RatingLog
from reputation.model.ranking_log import RankingLog
from reputation.model.snapshot import UNDATED

RECORDS_AT_ONCE = 50_000
MOST_FIELDS = 1000

_ARRAY = re.compile(rb"\s*\[\s*[{\]]")
_OBJECT = re.compile(rb'\s*+(?:[/`#].*\n)*+\{\s*["}]')
_BEYOND_RATINGS = re.compile(rb'"type"\s*:\s*"(?:retraction|ranking)"|"order"\s*:\s*\[')
_decode_record = msgspec.json.Decoder(dict[str, Any]).decode


class _Defaults(msgspec.Struct):
    """The fields for which a file's options may stand in."""

    board: Any = None
    unlisted: Any = None


def is_json(source: Source) -> bool:
    return bool(_OBJECT.match(source.data) or _ARRAY.match(source.data))


def holds_events(source: Source) -> bool:
    """Whether there is more than ratings, which a sheet holds as well and reads more freely."""
    return bool(_BEYOND_RATINGS.search(source.data))


def read_records(source: Source) -> Sheet:
    unit, messages = _messages(source)
    frames, lines, header = [], [], dict[str, None]()
    while chunk := list(islice(messages, RECORDS_AT_ONCE)):
        records = []
        for line, message in chunk:
            try:
                records.append(_decode_record(message))
            except (ValueError, RecursionError) as error:
                raise InputError(f"{source.name}, {unit} {line}: {error}") from None
            lines.append(line)
        header |= dict.fromkeys(key for record in records for key in record)
        if len(header) > MOST_FIELDS:
            raise InputError(f"{source.name} has over {MOST_FIELDS:,} different fields, which is the limit")
        frames.append(pl.DataFrame({key: _texts(records, key) for key in header}))
    if not header:
        raise InputError(f"{source.name} is empty")
    rows = numbered(pl.concat(frames, how="diagonal")).with_columns(pl.Series(LINE, lines, pl.UInt32))
    return Sheet(source.name, unit, list(header), len(header), [rows])


def read_events(source: Source, board: str, unlisted: Unlisted) -> list[Log]:
    unit, messages = _messages(source)
    origin, events, lines = f"{source.name}, {unit}", list[Any](), []
    for line, message in messages:
        try:
            events.append(_event(message, board, unlisted))
        except InputError as error:
            raise InputError(f"{origin} {line}: {error}") from None
        lines.append(line)
    batch = Batch.of(events, UNDATED).with_columns(line=np.array(lines))
    logs: list[Log] = []
    for name, rows in by_board(batch.board, batch.time):
        needs = CODE_OF.take(batch.action[rows])
        if (odd := batch.line[rows][needs != needs[0]]).size:
            raise InputError(f"{origin} {odd[0]}: board {name!r} cannot hold both ratings and rankings")
        if KIND_OF[batch.action[rows[0]]] == "rankings":
            logs.append(RankingLog.of(name, [events[row] for row in rows]))
        else:
            logs.append(RatingLog.of(name, batch.as_ratings(rows, "line"), origin))
    return logs


def _messages(source: Source) -> tuple[str, Iterator[tuple[int, bytes]]]:
    if not _ARRAY.match(source.data):
        return "line", (pair for pair in enumerate(io.BytesIO(source.data), 1) if not pair[1].isspace())
    try:
        return "record", enumerate(map(bytes, msgspec.json.decode(source.data, type=list[msgspec.Raw])), 1)
    except (ValueError, RecursionError) as error:
        raise InputError(f"cannot read {source.name}: {error}") from None


def _event(message: bytes, board: str, unlisted: Unlisted) -> Event:
    event, given = decode_event(message), msgspec.json.decode(message, type=_Defaults)
    event.board = board if given.board is None else str(event.board)
    if isinstance(event, Ranking) and given.unlisted is None:
        event.unlisted = unlisted
    return event


def _texts(records: list[dict[str, Any]], key: str) -> pl.Series:
    """A nested value is no id and no number, so it counts as blank."""
    cells = [record.get(key) for record in records]
    return pl.Series(
        [None if cell is None or type(cell) in (list, dict) else str(cell) for cell in cells], dtype=pl.String
    )
