"""Rows of the engine's tables as bytes, and back.

An entry holds whole rows under their row numbers, so writing it twice does no harm, and a later entry
simply overwrites an earlier one. Each entry shows its own format, so one journal may hold several.
"""

from typing import Any

import cramjam
import msgspec
import numpy as np

from reputation.engine import Engine
from reputation.engine.tables import RecordTable
from reputation.kernels.arrays import Ints, Records, pick
from state import format_1
from state.columns import StoredColumns, check_known, pack_columns, unpack_columns
from state.store import FORMAT, check_format


class Part(msgspec.Struct):
    """Some rows of one table."""

    gaps: memoryview
    """From each row's number to the next, as "<u4"."""
    rows: memoryview
    """Fixed-width records or, where there are no `fields`, a MessagePack list of values."""
    fields: list[tuple[str, str]] = []
    """The name and NumPy type of each column of the records."""
    attributes: StoredColumns = {}


_encode = msgspec.msgpack.encode
_decode_entry = msgspec.msgpack.Decoder(tuple[int, msgspec.Raw] | format_1.Entry).decode


def take_unsaved(engine: Engine) -> bytes:
    """Every row that has changed since the last call."""
    parts = {}
    for name, table in engine.tables().items():
        if table.unsaved:
            rows = table.unsaved.take()
            if isinstance(table, RecordTable):
                values, fields = _opaque(table.rows).take(rows).tobytes(), table.rows.dtype.descr
            else:
                values, fields = _encode(pick(table.rows, rows)), []
            gaps = np.diff(rows, prepend=0).astype("<u4").data
            parts[name] = Part(gaps, memoryview(values), fields, pack_columns(table.read_attributes(rows)))  # type: ignore[arg-type]
    return _encode((FORMAT, parts))


def compress(entry: bytes) -> bytes:
    return bytes(cramjam.zstd.compress(entry, level=1))


def restore(engine: Engine, compressed: bytes | bytearray) -> None:
    tables, parts = engine.tables(), _parts(bytes(cramjam.zstd.decompress(compressed)))
    check_known(parts, tables, "the journal in Redis")
    for name, part in parts.items():
        table, where = tables[name], f"the journal's table of {name}"
        rows: Ints = np.frombuffer(part.gaps, "<u4").cumsum(dtype=np.int64)
        table.grow_to(int(rows[-1]) + 1)
        if isinstance(table, RecordTable):
            records = _by_name(np.frombuffer(part.rows, part.fields), table.rows.dtype, where)
            _opaque(table.rows)[rows] = _opaque(records)
        else:
            values = msgspec.msgpack.decode(part.rows, type=list[table.value_type])  # type: ignore[name-defined]
            for row, value in zip(rows.tolist(), values, strict=True):
                table.rows[row] = value
        table.replace_attributes(rows, unpack_columns(part.attributes, table.fields, where))


def packed_size(engine: Engine) -> int:
    """The bytes in the fixed-width tables, before compression."""
    tables = engine.tables().values()
    return sum(table.size * table.rows.itemsize for table in tables if isinstance(table, RecordTable))


def _parts(entry: bytes) -> dict[str, Part]:
    decoded = _decode_entry(entry)
    if isinstance(decoded, dict):
        return {name: Part(gaps, *format_1.describe(name, rows)) for name, (gaps, rows) in decoded.items()}
    check_format(decoded[0], "the journal in Redis")
    return msgspec.msgpack.decode(decoded[1], type=dict[str, Part])


def _by_name(stored: Records, dtype: np.dtype[Any], where: str) -> Records:
    """Records in today's layout. A column that they lack is zero."""
    if stored.dtype == dtype:
        return stored
    names, records = stored.dtype.names or (), np.zeros(len(stored), dtype)
    check_known(names, dtype.names or (), where)
    for name in names:
        records[name] = stored[name]
    return records


def _opaque(rows: Any) -> Records:
    """NumPy moves records much faster when it does not know their fields."""
    view: Records = rows.view(f"V{rows.itemsize}")
    return view
