"""A list of raters or of items: a column under a header that names it, or one bare id on each line."""

import csv
import io
from collections.abc import Sequence

import numpy as np
import polars as pl

from reputation.errors import InputError
from reputation.files.cells.ids import Numbering, as_ids
from reputation.files.cells.types import as_text
from reputation.files.headers import claims, squeezed, surely
from reputation.files.sheet import LINE, TOP_ROWS, Notify, Sheet, numbered, quoted, trimmed
from reputation.files.source import Source
from reputation.files.truth import ANY_BOARD
from reputation.model.table import Ids

MOST_COLUMNS = 200


def text_sheet(source: Source) -> Sheet:
    """With no header, and never split at spaces, since a line may hold no more than one name."""
    text = source.text()
    lines = csv.reader(io.StringIO(text), delimiter=max(",;\t|", key=text.count), skipinitialspace=True)
    try:
        rows = list(lines)
    except csv.Error as error:
        raise InputError(f"{source.name}, line {lines.line_num}: {error}") from None
    if (width := max(map(len, rows), default=0) or 1) > MOST_COLUMNS:
        raise InputError(f"{source.name} has {width:,} cells on a line: give one id on each")
    cells = pl.Series(rows, dtype=pl.List(pl.String)).list
    frame = pl.DataFrame({str(place): cells.get(place, null_on_oob=True) for place in range(width)})
    return Sheet(source.name, "line", None, width, [numbered(frame)], typed_by_hand=True)


def listed_ids(sheet: Sheet, role: str, notify: Notify) -> dict[str, list[str]]:
    """By board. Those that name none are under `ANY_BOARD`."""
    rows = pl.concat(sheet.batches) if sheet.width else pl.DataFrame()
    cells = {at: as_text(rows[str(at)]) for at in range(sheet.width)}
    cells = {at: column for at, column in cells.items() if trimmed(column).count()}
    start, header = _find_header(sheet, cells, role, notify)
    if not header and len(cells) > 1:
        raise InputError(f"{sheet.name} has several columns: give one id a line, or head their column {role}")
    place = _column_of(header, role) if header else min(cells, default=None)
    if place is None or not (given := trimmed(cells[place][start:]).is_not_null()).any():
        raise InputError(f"{sheet.name} lists no {role}s")

    def read(place: int, role: str, blank: str | None) -> Ids:
        (numbering := Numbering()).add(cells[place][start:].filter(given))
        return as_ids(numbering, role, sheet, np.array(rows[LINE][start:].filter(given)), blank, notify)

    ids, by_board = read(place, role, None), dict[str, list[str]]()
    boards = next(
        (read(at, "board", ANY_BOARD) for at, name in header.items() if surely(name, "board")), None
    )
    for row in range(len(ids)):
        by_board.setdefault(boards[row] if boards else ANY_BOARD, []).append(ids[row])
    return by_board


def _find_header(
    sheet: Sheet, cells: dict[int, pl.Series], role: str, notify: Notify
) -> tuple[int, dict[int, str]]:
    """The row that the ids start on, and the name of each column if there is a header."""
    top: Sequence[Sequence[str]] = list(
        zip(*(each.head(TOP_ROWS).fill_null("") for each in cells.values()), strict=True)
    )
    for row, names in enumerate([[sheet.header[at] for at in cells]] if sheet.header else top):
        place = _column_of(header := dict(zip(cells, names, strict=True)), role)
        below_text = any(map(any, top[:row]))
        # Further down a bare list, `judge` is more likely an id than a header.
        if place is None or (below_text and len(cells) == 1 and squeezed(header[place]) != role):
            continue
        if not sheet.header and (below_text or header[place].casefold() != role):
            title = ", and what is above it for a title" * below_text
            notify(
                f"{sheet.name}: took {quoted(header[place])} on {sheet.unit} {row + 1} for the header{title}"
            )
        return 0 if sheet.header else row + 1, header
    return 0, {}


def _column_of(header: dict[int, str], role: str) -> int | None:
    if bids := [(claims(name)[role], place) for place, name in header.items() if surely(name, role)]:
        return min(bids)[1]
    return next((place for place, name in header.items() if squeezed(name) == "id"), None)
