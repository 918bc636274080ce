"""Reading a log or a truth file, whatever its format. The content tells the format, not the name."""

from collections.abc import Callable
from os import PathLike, fspath
from pathlib import Path
from typing import Any, TypeAlias, Unpack

from reputation.errors import InputError
from reputation.events.types import FIELDS
from reputation.files.cells.values import Values
from reputation.files.exclusion import without_raters
from reputation.files.formats.delimited import read_delimited
from reputation.files.formats.frames import read_parquet, read_table
from reputation.files.formats.preflib import is_preflib, read_preflib
from reputation.files.formats.ranking_events import read_ranking_events
from reputation.files.formats.records import is_json, read_records
from reputation.files.id_lists import listed_ids, text_sheet
from reputation.files.long_form import long_layout
from reputation.files.options import Options, Reading
from reputation.files.roles import NONE, Roles
from reputation.files.rows import read_rows
from reputation.files.sheet import Notify, Question, Sheet
from reputation.files.sheet_logs import sheet_logs
from reputation.files.source import PARQUET, WORKBOOKS, Source, open_source
from reputation.files.truth import ANY_BOARD, Truth, truth_by_board
from reputation.model.logs import Log
from reputation.model.ranking_log import RankingLog

Readable: TypeAlias = str | PathLike[str] | Any
"""A path, `-` for standard input, or a pandas, Polars or Arrow table."""


def ignore(note: str) -> None:
    pass


def read_logs(source: Readable, *, notify: Notify = ignore, **reading: Unpack[Reading]) -> list[Log]:
    """One log per board, in time order. `notify` is told of each guess."""
    options = Options.of(**reading)
    roles, opener = Roles.parse(options.columns, options.grid), _opener(source, options.encoding)
    content, ranked = opener(), {}
    if isinstance(content, Source) and is_preflib(content):
        return without_raters(
            [read_preflib(content, options.board, options.unlisted)], options.exclude, notify
        )
    if isinstance(content, Source) and is_json(content):
        records = read_records(content, roles)
        sheet = records.sheet
        ranked = read_ranking_events(records, roles, options.board, options.unlisted, notify)
    else:
        sheet = _sheet(content, roles, notify)
    del content  # So that a large file's bytes are freed as soon as they are parsed.
    logs = []
    if sheet.width or not ranked:
        logs = sheet_logs(sheet, roles, options, lambda: _sheet(opener(), roles, ignore), notify)
    return without_raters(_together(logs, ranked, sheet), options.exclude, notify)


def read_truth(source: Readable, notify: Notify = ignore, encoding: str | None = None) -> dict[str, Truth]:
    """By board. Rows that name none are under `ANY_BOARD`."""
    roles = Roles({role: [NONE] for role in FIELDS.keys() - {"board", "item", "value"}})
    sheet = _sheet(_opener(source, encoding)(), roles, notify)
    try:
        rows = read_rows(sheet, long_layout(sheet, roles, notify), Values(), ANY_BOARD, None, notify)
    except Question as question:  # The options that would answer it are for the log.
        raise InputError(
            f"{question.problem}: give numbers, under the header item,value or item,rank"
        ) from None
    return truth_by_board(rows, sheet.origin)


def read_ids(source: Readable, role: str, notify: Notify = ignore, encoding: str | None = None) -> list[str]:
    """The raters, or the items, that a file or table lists."""
    content = _opener(source, encoding)()
    if isinstance(content, Source) and not (
        content.data.startswith((PARQUET, *WORKBOOKS)) or is_json(content)
    ):
        return listed_ids(text_sheet(content), role, notify)
    return listed_ids(_sheet(content, Roles(header="no"), notify), role, notify)


def _together(logs: list[Log], ranked: dict[int, RankingLog], sheet: Sheet) -> list[Log]:
    """The logs of a sheet and those of JSON's rankings, in the order of their first lines."""
    if not ranked:
        return logs
    by_line: dict[int, Log] = {**ranked}
    for log in logs:
        line = int(log.line.min()) if log.kind == "ratings" else -len(by_line)
        if any(log.board == other.board for other in ranked.values()):
            raise sheet.error(max(line, 1), f"board {log.board!r} cannot hold both ratings and rankings")
        by_line[line] = log
    return [by_line[line] for line in sorted(by_line)]


def _opener(source: Readable, encoding: str | None) -> Callable[[], Source | Any]:
    """A file is read anew at each call. A pipe can be read only once, so its bytes are kept."""
    if not isinstance(source, str | PathLike):
        return lambda: source
    if (path := fspath(source)) != "-" and Path(path).is_file():
        return lambda: open_source(path, encoding)
    content = open_source(path, encoding)
    return lambda: content


def _sheet(content: Source | Any, roles: Roles, notify: Notify) -> Sheet:
    if not isinstance(content, Source):
        return read_table(content, roles.grid)
    if content.data.startswith(PARQUET):
        return read_parquet(content)
    if content.data.startswith(WORKBOOKS):
        from reputation.files.formats.workbook import read_workbook

        return read_workbook(content, roles, notify)
    return read_records(content, roles).sheet if is_json(content) else read_delimited(content, roles)
