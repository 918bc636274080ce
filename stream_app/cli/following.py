"""What `reputation watch` does."""

import sys
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, suppress
from typing import Any, Literal, TypeAlias

import msgspec
from aiokafka import ConsumerRecord

from reputation.events.types import DEFAULT_BOARD
from reputation.events.updates import removal
from stream_app.cli.output import Format
from stream_app.cli.terminal import printable, say
from stream_app.client.subscription import OutputTopic, Removal, Update, read_records, read_updates
from stream_app.kafka.topics import Topics, find_topics
from stream_app.settings import Settings

Row: TypeAlias = dict[str, Any]
Followed: TypeAlias = OutputTopic | Literal["rejected"]

COLUMNS = {
    "live": "board item rater count mean mizzaro steadiness removed version score low high",
    "scores": "board item rater count score low high reputation flags bias noise group removed version",
    "rejected": "board cause reason topic partition offset event",
}
EXCERPT_LENGTH = 200
"""Of a rejected event, in a table."""


class _Addressed(msgspec.Struct):
    board: str | int = DEFAULT_BOARD


async def follow(topic: Followed, board: str | None, current: bool, once: bool, format: Format) -> None:
    settings, columns = Settings(), COLUMNS[topic].split()
    topics = await find_topics(settings, topic)
    if format is Format.CSV:
        _write(",".join(columns) + "\n")
    announced = False
    async with aclosing(_rows(settings, topics, topic, board, current)) as polls:
        async for rows, more_held in polls:
            _write(_lines(rows, columns, format) if rows else "")
            if not (more_held or announced):
                if once:
                    return
                say(f"watching {settings.topic(topic)}")
                announced = True


async def _rows(
    settings: Settings, topics: Topics, topic: Followed, board: str | None, current: bool
) -> AsyncGenerator[tuple[list[Row], bool]]:
    """Rows to print, each time with whether more remain of those that the topic held at the start."""
    if topic == "rejected":
        async with aclosing(read_records(settings, topics.rejected, current)) as polls:
            async for records, more in polls:
                yield [row for row in map(_rejection_row, records) if board in (None, row["board"])], more
    else:
        async with aclosing(read_updates(settings, topics, topic, board, current)) as polls:
            async for updates in polls:
                yield list(map(_update_row, updates)), False


def _update_row(update: Update) -> Row:
    if isinstance(update, Removal):
        return removal(update.board, update.subject, update.id, update.version)
    row: Row = msgspec.to_builtins(update)
    return row


def _rejection_row(record: ConsumerRecord) -> Row:
    event, board = record.value or b"", None
    with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        board = str(msgspec.json.decode(event, type=_Addressed).board)
    row: Row = {"board": board} | {name: value.decode() for name, value in record.headers}
    numbers = {name: int(row[name]) for name in ("partition", "offset")}
    return row | numbers | {"event": event.decode(errors="backslashreplace")}


def _lines(rows: Sequence[Row], columns: list[str], format: Format) -> str:
    if format is Format.JSON:
        return msgspec.json.Encoder().encode_lines(rows).decode()
    if format is Format.TABLE:
        return "".join(printable(_described(row, columns)) + "\n" for row in rows)
    import polars as pl

    from reputation.files.writing import to_csv

    cells = {name: [_cell(row.get(name), "") for row in rows] for name in columns}
    return to_csv(pl.DataFrame(cells), header=False)


def _described(row: Row, columns: list[str]) -> str:
    if "cause" in row:
        return f"{row['cause']}  {row['reason']}  {row['event'][:EXCERPT_LENGTH]}"
    cells = {name: _cell(row.get(name), ".3f") for name in columns if name not in ("board", "version")}
    return "  ".join([row["board"], *(f"{name} {cell}" for name, cell in cells.items() if cell)])


def _cell(value: Any, float_format: str) -> str:
    if isinstance(value, tuple):
        return " ".join(map(str, value))
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else format(value, float_format if isinstance(value, float) else "")


def _write(text: str) -> None:
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()
