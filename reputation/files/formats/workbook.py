"""Spreadsheets."""

import fastexcel
import polars as pl

from reputation.errors import InputError
from reputation.files.roles import Roles
from reputation.files.sheet import TOP_ROWS, Notify, Sheet, numbered
from reputation.files.source import Source


def read_workbook(source: Source, roles: Roles, notify: Notify) -> Sheet:
    """The first worksheet whose header names the columns, or else the first that holds anything."""
    try:
        book = fastexcel.read_excel(source.data)
        pages = (
            book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in book.sheet_names
        )
        frames = {page.name: pl.DataFrame(page) for page in pages if page.width and page.visible == "visible"}
    except fastexcel.FastExcelError:
        raise InputError(
            f"{source.name} is not a workbook that can be read: unzip it, or save it as .xlsx"
        ) from None
    if not frames:
        raise InputError(f"{source.name} is empty")
    tops = {
        name: [[(cell or "").strip() for cell in row] for row in frame.head(TOP_ROWS).rows()]
        for name, frame in frames.items()
    }
    chosen = max(
        tops, key=lambda name: not roles.grid and max(map(roles.recognised, tops[name])) >= roles.narrowest
    )
    if len(frames) > 1:
        notify(f"{source.name} has {len(frames)} worksheets: read only {chosen!r}")
    frame, place = frames[chosen], roles.find_header(tops[chosen])
    header, skip = (None, 0) if place is None else (tops[chosen][place], place + 1)
    title_rows = sum(map(any, tops[chosen][: place or 0]))
    return Sheet(source.name, "row", header, frame.width, [numbered(frame)[skip:]], True, title_rows)
