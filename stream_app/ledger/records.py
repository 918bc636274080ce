"""What the ledger holds, and its stored format: MessagePack, under a header with the format's version."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Self, TypeAlias

import msgspec
import numpy as np
from aiokafka import ConsumerRecord, TopicPartition

from reputation.kernels.arrays import Ints
from reputation.model.batch import COLUMNS, Batch
from reputation.model.kinds import Kind
from reputation.model.scale import Scale
from state.columns import StoredColumns, pack_columns, unpack_joined
from state.errors import UnsafeError
from state.position import Fingerprint
from state.store import FORMAT, check_format
from stream_app.kafka.internals.clients import Headers
from stream_app.ledger import format_1


class _Stored(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """A later release may add fields. This one reads its records until one of those is given a value."""


class Claim(_Stored, tag="claim"):
    """A worker takes the partition over. The record's offset is that owner's epoch."""

    worker: str


class Define(_Stored, tag="define"):
    """Makes a board, or changes the fields that are given."""

    board: str
    kind: Kind | None = None
    scale: Scale | None = None
    method: str | None = None
    paper: bool | None = None
    beta: float | None = None
    only_if_new: bool = False
    half_life: float | None = None
    """In seconds, and 0 turns it off."""


class Ban(_Stored, tag="ban"):
    board: str
    rater: str
    banned: bool = True


class Trust(_Stored, tag="trust"):
    board: str
    raters: list[str]
    trusted: bool = True


class Know(_Stored, tag="know"):
    """Gives items their true values, or with None forgets them."""

    board: str
    values: dict[str, float | None]


class Delete(_Stored, tag="delete"):
    """Deletes an item or, with none, the board."""

    board: str
    item: str | None = None


class Refresh(_Stored, tag="refresh"):
    """Changes nothing, but like any command brings the board's next pass forward."""

    board: str


Command: TypeAlias = Define | Ban | Trust | Know | Delete | Refresh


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
    """A batch whose columns `source` and `offset` say where in the events topic each row came from.

    Within one source partition, the offsets ascend, but for rows that are repeats.
    """

    batch: Batch
    round: Round

    def take(self, rows: Ints) -> Self:
        return self if len(rows) == len(self.batch) else type(self)(self.batch.take(rows), self.round)


Record: TypeAlias = Events | Claim | Command


class StoredEvents(_Stored, tag="events"):
    columns: StoredColumns
    round: Round


_STORED: Any = StoredEvents | Claim | Command
_decode = msgspec.msgpack.Decoder(_STORED).decode


def partition_of(board: str, partitions: int) -> int:
    return zlib.crc32(board.encode()) % partitions


@cache
def headers(partitions: int) -> Headers:
    """Every record states the partition count that placed it, since a change would move boards."""
    return [("format", b"%d" % FORMAT), ("partitions", b"%d" % partitions)]


def check_partition_count(topic: str, was: int, now: int) -> None:
    if now != was:
        raise UnsafeError(f"the partition count of {topic} has changed from {was} to {now}")


def encode(record: Record) -> bytes:
    if isinstance(record, Events):
        return msgspec.msgpack.encode(StoredEvents(pack_columns(record.batch.columns), record.round))
    return msgspec.msgpack.encode(record)


def split(events: Events, most_bytes: int) -> Iterator[bytes | Events]:
    """The events as messages of at most this size. One that is too large even by itself is given back."""
    if len(message := encode(events)) <= most_bytes:
        yield message
    elif len(events.batch) == 1:
        yield events
    else:
        for rows in np.array_split(np.arange(len(events.batch)), 2):
            yield from split(events.take(rows), most_bytes)


def decode(message: ConsumerRecord, source: TopicPartition, partitions: int) -> Record:
    record = decode_stored(message, source, partitions)
    if isinstance(record, StoredEvents):
        return Events(unpack_batch([record], place_of(message, source)), record.round)
    return record


def unpack_batch(records: Sequence[StoredEvents], where: str) -> Batch:
    """The events of records that have the same columns."""
    known = {*COLUMNS, "source", "offset"}
    return Batch(columns=unpack_joined([record.columns for record in records], known, where))


def place_of(message: ConsumerRecord, source: TopicPartition) -> str:
    return f"{source.topic} (partition {source.partition}, offset {message.offset})"


def decode_stored(
    message: ConsumerRecord, source: TopicPartition, partitions: int
) -> StoredEvents | Claim | Command:
    is_as_written_now = [*message.headers] == headers(partitions)
    record: StoredEvents | Claim | Command
    try:
        if is_as_written_now or _checked_format(message, source, partitions) > 1:
            record = _decode(message.value)
        else:
            record = msgspec.convert(format_1.upgrade(msgspec.msgpack.decode(message.value)), _STORED)
    except msgspec.ValidationError as error:
        raise UnsafeError(
            f"{place_of(message, source)} holds a record that this release does not know ({error}): upgrade"
        ) from None
    return record


def _checked_format(message: ConsumerRecord, source: TopicPartition, partitions: int) -> int:
    stated, where = dict(message.headers), place_of(message, source)
    if "format" not in stated:
        raise UnsafeError(f"{where} holds a record that this service did not write")
    check_format(int(stated["format"]), where)
    check_partition_count(source.topic, int(stated["partitions"]), partitions)
    return int(stated["format"])
