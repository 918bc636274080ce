"""Where results go: tables on standard output, and files."""

import enum
import json
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from reputation.errors import InputError
from stream_app.cli.terminal import printable

if TYPE_CHECKING:
    import polars as pl

ROWS_AT_ONCE = 50_000
WIDEST_PADDING = 60
"""One very long id juts out of its column, rather than widening every row."""


class Format(enum.StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


def print_table(frame: "pl.DataFrame", format: Format = Format.TABLE) -> None:
    """CSV and JSON keep full precision, and are UTF-8 whatever the locale."""
    from reputation.files.writing import csv_pieces

    pieces = {Format.TABLE: _aligned, Format.CSV: csv_pieces, Format.JSON: _json}[format]
    sys.stdout.flush()
    for piece in pieces(frame):
        sys.stdout.buffer.write(piece.encode())
    sys.stdout.buffer.flush()  # Here, Typer sees a closed pipe and leaves quietly.


def cases_as_text(cases: "pl.DataFrame", format: Format) -> "pl.DataFrame":
    """JSON keeps the lists of ids, CSV holds each as a JSON array, and a table shows the first few."""
    import polars as pl

    from reputation.scoring.offline import some_of

    if format == Format.JSON:
        return cases
    join = partial(json.dumps, ensure_ascii=False) if format == Format.CSV else some_of
    lists = (pl.Series(name, map(join, cases[name].to_list()), pl.String) for name in ("items", "accounts"))
    cases = cases.with_columns(lists)
    if format == Format.CSV:
        return cases
    times = pl.col("first", "last").cast(pl.Int64).mul(1000).cast(pl.Datetime("ms"))
    return cases.with_columns(times.dt.strftime("%Y-%m-%dT%H:%M:%SZ"))


def check_destinations(paths: Sequence[Path | None], sources: Sequence[str | None]) -> None:
    """Before any long work, refuse to write in a missing folder, or over another of the files given."""
    taken = {Path(source).resolve() for source in sources if source}
    for path in filter(None, paths):
        if not path.parent.is_dir() or path.is_dir():
            raise InputError(
                f"cannot write {path}: {'it is a' if path.is_dir() else 'there is no such'} folder"
            )
        if path.resolve() in taken:
            raise InputError(f"{path} is given twice, and writing it would lose what it holds")
        taken.add(path.resolve())


def _json(frame: "pl.DataFrame") -> Iterator[str]:
    """An array, with one row on each line."""
    yield "["
    for place, rows in enumerate(frame.iter_slices(ROWS_AT_ONCE)):
        yield (",\n" if place else "\n") + rows.write_ndjson().rstrip("\n").replace("\n", ",\n")
    yield "\n]\n"


def _aligned(frame: "pl.DataFrame") -> Iterator[str]:
    from rich.cells import cell_len

    from reputation.files.writing import for_reading

    columns = []
    for column in frame:
        cells = [
            column.name,
            *(each if each.isprintable() else printable(each) for each in for_reading(column)),
        ]
        widths = [len(cell) if cell.isascii() else cell_len(cell) for cell in cells]
        width = min(max(widths), WIDEST_PADDING)
        pad = str.rjust if column.dtype.is_numeric() else str.ljust
        columns.append(
            [pad(cell, width + len(cell) - used) for cell, used in zip(cells, widths, strict=True)]
        )
    yield "".join("  ".join(row).rstrip() + "\n" for row in zip(*columns, strict=True))
