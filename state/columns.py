"""Columns as they are stored, in the ledger and in the journal: each under its name, with its type."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any, TypeAlias

import msgspec
import numpy as np

from reputation.kernels.arrays import objects
from reputation.kernels.packed_ids import PackedIds
from reputation.model.table import Ids, joined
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
    return unpack_joined([stored], known, where)


def unpack_joined(parts: Sequence[StoredColumns], known: Collection[str], where: str) -> dict[str, Any]:
    """Parts that have the same columns, end to end."""
    check_known(parts[0], known, where)
    columns = {}
    for name in parts[0]:
        stored = list(chain.from_iterable(map(itemgetter(name), parts)))
        types, data = stored[::2], stored[1::2]
        if types.count(types[0]) == len(types):
            columns[name] = _unpack(types[0], data)
        else:
            columns[name] = joined([_unpack(*each) for each in zip(types, zip(data), strict=True)])
    return columns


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


def _unpack(stored_type: str, parts: Sequence[bytes]) -> Any:
    match stored_type:
        case "ids":
            return PackedIds.from_bytes(b"".join(parts))
        case "names":
            names, numbers = zip(*map(msgspec.msgpack.decode, parts), strict=True)
            return Ids.of_parts(names, [len(each) // 4 for each in numbers], _unpack("<i4", numbers))
        case "values":
            return objects(list(chain.from_iterable(map(msgspec.msgpack.decode, parts))))
    return np.frombuffer(b"".join(parts), stored_type).copy()
