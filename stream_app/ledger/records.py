"""What the ledger holds, and its stored format: MessagePack, under a header with the format's version."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self, TypeAlias

import msgspec
import numpy as np
from aiokafka import ConsumerRecord, TopicPartition

from reputation.kernels.arrays import Ints
from reputation.kernels.packed_ids import PackedIds
from reputation.model.batch import Batch, Order
from reputation.model.definition import Kind
from reputation.model.scale import Scale
from state.errors import UnsafeError
from state.position import Fingerprint
from state.store import FORMAT, check_format
from stream_app.kafka.clients import MESSAGE_BYTES, Headers


class Claim(msgspec.Struct, tag="claim"):
    """A worker takes the partition over. The record's offset is that owner's epoch."""

    worker: str


class Define(msgspec.Struct, tag="define"):
    """Makes a board, or changes the fields that are given."""

    board: str
    kind: Kind | None = None
    scale: Scale | None = None
    method: str | None = None
    paper: bool | None = None
    beta: float | None = None
    only_if_new: bool = False


class Ban(msgspec.Struct, tag="ban"):
    board: str
    rater: str
    banned: bool = True


class Delete(msgspec.Struct, tag="delete"):
    """Deletes an item or, with none, the board."""

    board: str
    item: str | None = None


class Refresh(msgspec.Struct, tag="refresh"):
    """Changes nothing, but like any command brings the board's next pass forward."""

    board: str


Command: TypeAlias = Define | Ban | Delete | Refresh


class Round(msgspec.Struct):
    """What intake knew when it polled some events."""

    generation: int
    """Of the events topic."""
    last_read: dict[int, Fingerprint]
    """By source partition."""
    default_scale: Scale | None
    oldest: float
    """The earliest Kafka timestamp, in Unix seconds."""


@dataclass(frozen=True)
class Events:
    """A batch, and where in the events topic each of its rows came from."""

    batch: Batch
    source: Ints
    """Partition numbers. Each one's offsets ascend."""
    offset: Ints
    round: Round

    def take(self, rows: Ints) -> Self:
        if len(rows) == len(self.batch):
            return self
        return type(self)(self.batch.take(rows), self.source[rows], self.offset[rows], self.round)


Record: TypeAlias = Events | Claim | Command


class _PackedEvents(msgspec.Struct, tag="events"):
    boards: list[str]
    rater: bytes
    item: bytes
    orders: dict[int, Order]
    columns: list[bytes]
    """Board, action, value, time, source and offset, in the types of `_COLUMNS`."""
    round: Round


_COLUMNS = "<i4", "u1", "<f8", "<f8", "<i4", "<i8"
_decode = msgspec.msgpack.Decoder(_PackedEvents | Claim | Command).decode


def partition_of(board: str, partitions: int) -> int:
    return zlib.crc32(board.encode()) % partitions


def headers(partitions: int) -> Headers:
    """Every record states the partition count that placed it, since a change would move boards."""
    return [("format", b"%d" % FORMAT), ("partitions", b"%d" % partitions)]


def check_partition_count(topic: str, was: int, now: int) -> None:
    if now != was:
        raise UnsafeError(f"the partition count of {topic} has changed from {was} to {now}")


def encode(record: Record) -> Iterator[bytes]:
    """One message, or several for more events than a broker takes at once."""
    if not isinstance(record, Events):
        yield msgspec.msgpack.encode(record)
        return
    message = msgspec.msgpack.encode(_pack(record))
    if len(message) <= MESSAGE_BYTES or len(record.batch) == 1:
        yield message
    else:
        for rows in np.array_split(np.arange(len(record.batch)), 2):
            yield from encode(record.take(rows))


def decode(message: ConsumerRecord, source: TopicPartition, partitions: int) -> Record:
    stated = dict(message.headers)
    where = f"{source.topic} (partition {source.partition}, offset {message.offset})"
    if "format" not in stated:
        raise UnsafeError(f"{where} holds a record that this service did not write")
    check_format(int(stated["format"]), where)
    check_partition_count(source.topic, int(stated["partitions"]), partitions)
    record: _PackedEvents | Claim | Command = _decode(message.value)
    return _unpack(record) if isinstance(record, _PackedEvents) else record


def _pack(events: Events) -> _PackedEvents:
    batch = events.batch
    arrays = batch.board, batch.action, batch.value, batch.time, events.source, events.offset
    columns = [np.asarray(array, kind).tobytes() for array, kind in zip(arrays, _COLUMNS, strict=True)]
    raters, items = batch.rater.text.tobytes(), batch.item.text.tobytes()
    return _PackedEvents(batch.boards, raters, items, batch.orders, columns, events.round)


def _unpack(packed: _PackedEvents) -> Events:
    columns = zip(packed.columns, _COLUMNS, strict=True)
    board, action, value, time, source, offset = (np.frombuffer(data, kind).copy() for data, kind in columns)
    raters, items = PackedIds.from_bytes(packed.rater), PackedIds.from_bytes(packed.item)
    batch = Batch(packed.boards, board, action, raters, items, value, time, packed.orders)
    return Events(batch, source, offset, packed.round)
