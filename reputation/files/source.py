"""The bytes of a file or of standard input."""

import codecs
import gzip
import io
import sys
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from reputation.errors import InputError
from reputation.files.sheet import Question

LARGEST_FILE = 4 << 30
CHUNK = 16 << 20
PARQUET, WORKBOOKS = b"PAR1", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
"""How the formats that are not text begin."""


@dataclass(frozen=True)
class Source:
    name: str
    data: bytes

    def line_at(self, offset: int) -> str:
        return f"{self.name}, line {self.data.count(10, 0, offset) + 1}"

    def text(self, end: int | None = None) -> str:
        try:
            return self.data[:end].decode()
        except UnicodeDecodeError as error:
            raise Question(
                f"{self.line_at(error.start)}: this is not UTF-8 text",
                "name its encoding, such as --encoding cp1252 (Western Windows) or --encoding utf-16",
            ) from None


def open_source(path: str | Path, encoding: str | None = None) -> Source:
    """`-` is standard input. Gzip and a byte-order mark are taken off, and text becomes UTF-8."""
    name = "standard input" if path == "-" else str(path)
    try:
        data = _drain(name, sys.stdin.buffer) if path == "-" else _read(name, Path(path))
        if data.startswith(b"\x1f\x8b"):
            data = _drain(name, gzip.GzipFile(fileobj=io.BytesIO(data)))
        if encoding and not data.startswith((PARQUET, *WORKBOOKS)):
            data = data.decode(encoding).encode()
    except (OSError, EOFError, zlib.error, UnicodeError, LookupError) as error:
        raise InputError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from None
    data = data.removeprefix(codecs.BOM_UTF8)
    if not data or data.isspace():
        raise InputError(f"{name} is empty")
    return Source(name, data if b"\n" in data or b"\0" in data else data.replace(b"\r", b"\n"))


def _read(name: str, path: Path) -> bytes:
    _check_size(name, path.stat().st_size)
    with path.open("rb") as file:
        return file.read() if path.is_file() else _drain(name, file)


def _drain(name: str, stream: IO[bytes] | gzip.GzipFile) -> bytes:
    data = io.BytesIO()
    while data.write(stream.read(CHUNK)):
        _check_size(name, data.tell())
    return data.getvalue()


def _check_size(name: str, size: int) -> None:
    if size > LARGEST_FILE:
        raise InputError(f"{name} is over the limit of {LARGEST_FILE >> 30} GiB: split it by board")
