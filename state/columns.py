"""Columns as they are stored, in the ledger and in the journal: each under its name, with its type."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, TypeAlias

import msgspec
import numpy as np

from reputation.kernels.arrays import objects
from reputation.kernels.packed_ids import PackedIds
from reputation.model.table import Ids
from state.errors import UnsafeError

StoredColumns: TypeAlias = dict[str, tuple[str, bytes]]
"""By name, a type and the data. The type is NumPy's, such as "<f8", or one of these three:

ids      each row's id in UTF-8, and then the byte 0xFF
names    MessagePack: the distinct ids, and each row's place among them as "<i4"
values   MessagePack: a list with a value for each row
"""


def pack_columns(columns: Mapping[str, Any]) -> StoredColumns:
    return {name: _pack(column) for name, column in columns.items()}


def unpack_columns(stored: StoredColumns, known: Collection[str], where: str) -> dict[str, Any]:
    check_known(stored, known, where)
    return {name: _unpack(*column) for name, column in stored.items()}


def check_known(stored: Iterable[str], known: Collection[str], where: str) -> None:
    """Passing over what a later release has stored would lose it, or give other scores."""
    for name in stored:
        if name not in known:
            raise UnsafeError(f"{where} holds {name!r}, which this release does not know: upgrade")


def _pack(column: Any) -> tuple[str, bytes]:
    if isinstance(column, PackedIds):
        return "ids", column.text.tobytes()
    if isinstance(column, Ids):
        return "names", msgspec.msgpack.encode((column.names, column.number.astype("<i4").tobytes()))
    if column.dtype == object:
        return "values", msgspec.msgpack.encode(column.tolist())
    return column.dtype.str, column.tobytes()


def _unpack(stored_type: str, data: bytes) -> Any:
    match stored_type:
        case "ids":
            return PackedIds.from_bytes(data)
        case "names":
            names, number = msgspec.msgpack.decode(data)
            return Ids(names, _unpack("<i4", number))
        case "values":
            return objects(msgspec.msgpack.decode(data))
    return np.frombuffer(data, stored_type).copy()
