"""Reading a log or a truth file, whatever its format. The content tells the format, not the name."""

from collections.abc import Mapping
from os import PathLike, fspath
from typing import Any, TypeAlias, get_args

from reputation.errors import InputError
from reputation.events import limits
from reputation.events.types import DEFAULT_BOARD, FIELDS, Unlisted
from reputation.files.boards import ranking_logs, rating_logs
from reputation.files.formats.delimited import read_delimited
from reputation.files.formats.frames import read_parquet, read_table
from reputation.files.formats.preflib import is_preflib, read_preflib
from reputation.files.formats.records import holds_events, is_json, read_events, read_records
from reputation.files.grid import unfold_grid
from reputation.files.roles import SKIP, Roles
from reputation.files.rows import read_rows
from reputation.files.sheet import Notify, Sheet
from reputation.files.source import Source, open_source
from reputation.files.truth import ANY_BOARD, Truth, truth_by_board
from reputation.model.logs import Log

Readable: TypeAlias = str | PathLike[str] | Any
"""A path, `-` for standard input, or a pandas, Polars or Arrow table."""

PARQUET, ZIP, OLD_EXCEL = b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def read_logs(
    source: Readable,
    *,
    board: str | None = None,
    columns: str | Mapping[str, str] | None = None,
    grid: bool = False,
    unlisted: Unlisted = "unseen",
    notify: Notify = lambda guess: None,
) -> list[Log]:
    """One log per board, in time order. `board` names the board of rows that have none."""
    board = DEFAULT_BOARD if board is None else board
    if not 0 < len(board) <= limits.ID_LENGTH:
        raise InputError(f"a board's name has 1 to {limits.ID_LENGTH} characters")
    if unlisted not in get_args(Unlisted):
        raise InputError(f"unlisted items are unseen or below, not {unlisted!r}")
    roles, content = Roles.parse(columns, grid), _open(source)
    if isinstance(content, Source) and is_preflib(content):
        return [read_preflib(content, board, unlisted)]
    if isinstance(content, Source) and is_json(content) and holds_events(content):
        return read_events(content, board, unlisted)
    sheet = _sheet(content, roles, notify)
    del content  # So that a large file's bytes are freed as soon as they are parsed.
    rows = read_rows(unfold_grid(sheet) if grid else sheet, roles, board, notify)
    if "rank" in rows.columns:
        return ranking_logs(rows, board, unlisted, sheet.origin)
    return rating_logs(rows, board, sheet.origin)


def read_truth(source: Readable, notify: Notify = lambda guess: None) -> dict[str, Truth]:
    """By board. Rows that name none are under `ANY_BOARD`."""
    roles = Roles(("item", "value"), dict.fromkeys(FIELDS.keys() - {"board", "item", "value"}, SKIP))
    sheet = _sheet(_open(source), roles, notify)
    return truth_by_board(read_rows(sheet, roles, ANY_BOARD, notify), sheet.origin)


def _open(source: Readable) -> Source | Any:
    return open_source(fspath(source)) if isinstance(source, str | PathLike) else source


def _sheet(content: Source | Any, roles: Roles, notify: Notify) -> Sheet:
    if not isinstance(content, Source):
        return read_table(content, roles.grid)
    if content.data.startswith(PARQUET):
        return read_parquet(content)
    if content.data.startswith((ZIP, OLD_EXCEL)):
        from reputation.files.formats.workbook import read_workbook

        return read_workbook(content, roles, notify)
    return read_records(content) if is_json(content) else read_delimited(content, roles)
