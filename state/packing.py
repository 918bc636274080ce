"""Rows of the engine's tables as bytes, and back.

An entry holds whole rows under their row numbers, so writing it twice does no harm, and a later entry
simply overwrites an earlier one.
"""

from typing import Any

import cramjam
import msgspec
import numpy as np

from reputation.engine import Engine
from reputation.engine.tables import Table
from reputation.kernels.arrays import Ints, Records, pick

_encode = msgspec.msgpack.encode
_decode_entry = msgspec.msgpack.Decoder(dict[str, tuple[memoryview, memoryview]]).decode


def take_unsaved(engine: Engine) -> bytes:
    """Every row that has changed since the last call."""
    entry = {}
    for name, table in engine.tables().items():
        if table.unsaved:
            rows = table.unsaved.take()
            if isinstance(table, Table):
                values = _opaque(table.rows).take(rows).tobytes()
            else:
                values = _encode(pick(table.rows, rows))
            entry[name] = np.diff(rows, prepend=0).astype("<u4").tobytes(), values
    return _encode(entry)


def compress(entry: bytes) -> bytes:
    return bytes(cramjam.zstd.compress(entry, level=1))


def restore(engine: Engine, compressed: bytes) -> None:
    tables = engine.tables()
    for name, (gaps, values) in _decode_entry(bytes(cramjam.zstd.decompress(compressed))).items():
        table = tables[name]
        rows: Ints = np.frombuffer(gaps, "<u4").cumsum(dtype=np.int64)
        table.grow_to(int(rows[-1]) + 1)
        if isinstance(table, Table):
            _opaque(table.rows)[rows] = _opaque(np.frombuffer(values, table.rows.dtype))
        else:
            decoded = msgspec.msgpack.decode(values, type=list[table.value_type])  # type: ignore[name-defined]
            for row, value in zip(rows.tolist(), decoded, strict=True):
                table.rows[row] = value


def packed_size(engine: Engine) -> int:
    """The bytes in the fixed-width tables, before compression."""
    return sum(
        table.size * table.rows.itemsize for table in engine.tables().values() if isinstance(table, Table)
    )


def _opaque(rows: Any) -> Records:
    """NumPy moves records much faster when it does not know their fields."""
    view: Records = rows.view(f"V{rows.itemsize}")
    return view
