"""A list of raters or of items: a column under a header that names it, or one bare id on each line."""

import csv
import io

import numpy as np
import polars as pl

from reputation.errors import InputError
from reputation.files.cells.ids import Numbering, as_ids
from reputation.files.cells.types import as_text
from reputation.files.headers import claims, squeezed, surely
from reputation.files.sheet import LINE, TOP_ROWS, Notify, Sheet, numbered, quoted, trimmed
from reputation.files.source import Source


def text_sheet(source: Source) -> Sheet:
    """With no header, and never split at spaces, since a line may hold no more than one name."""
    text = source.text()
    lines = csv.reader(io.StringIO(text), delimiter=max(",;\t|", key=text.count), skipinitialspace=True)
    try:
        rows = list(lines)
    except csv.Error as error:
        raise InputError(f"{source.name}, line {lines.line_num}: {error}") from None
    cells = pl.Series(rows, dtype=pl.List(pl.String)).list
    width = min(max(map(len, rows), default=0), TOP_ROWS) or 1
    frame = pl.DataFrame({str(place): cells.get(place, null_on_oob=True) for place in range(width)})
    return Sheet(source.name, "line", None, width, [numbered(frame)], typed_by_hand=True)


def listed_ids(sheet: Sheet, role: str, notify: Notify) -> list[str]:
    rows = pl.concat(sheet.batches) if sheet.width else pl.DataFrame()
    cells = [as_text(rows[str(place)]) for place in range(sheet.width)]
    below, place = _find_header(sheet, cells, role, notify)
    filled = [each for each, column in enumerate(cells) if trimmed(column).count()]
    if place is None and len(filled) > 1:
        raise InputError(f"{sheet.name} has several columns: give one id a line, or head their column {role}")
    ids = cells[filled[0] if place is None else place][below:] if filled else pl.Series(dtype=pl.String)
    if not (given := trimmed(ids).is_not_null()).any():
        raise InputError(f"{sheet.name} lists no {role}s")
    numbering = Numbering()
    numbering.add(ids.filter(given))
    return list(
        as_ids(numbering, role, sheet, np.array(rows[LINE][below:].filter(given)), None, notify).names
    )


def _find_header(sheet: Sheet, cells: list[pl.Series], role: str, notify: Notify) -> tuple[int, int | None]:
    """The row that the ids start on, and their column if a header names it."""
    top = (
        [sheet.header]
        if sheet.header
        else zip(*(each.head(TOP_ROWS).fill_null("") for each in cells), strict=True)
    )
    for row, names in enumerate(top):
        bids = [(claims(name)[role], place) for place, name in enumerate(names) if surely(name, role)]
        _, place = min(
            bids, default=(None, next((at for at, name in enumerate(names) if squeezed(name) == "id"), None))
        )
        if place is not None:
            if not sheet.header and (row or names[place].casefold() != role):
                notify(f"{sheet.name}: took {quoted(names[place])} on {sheet.unit} {row + 1} for the header")
            return 0 if sheet.header else row + 1, place
    return 0, None
