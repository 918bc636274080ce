"""Reads the output topics: from their current state or from now on, without the repeats."""

from collections.abc import AsyncGenerator, Callable, Iterable
from contextlib import aclosing
from itertools import chain
from typing import Literal, TypeAlias

import msgspec
from aiokafka import ConsumerRecord, TopicPartition

from reputation.events.updates import ItemScore, LiveItem, LiveRater, RaterScore, Version
from stream_app.kafka import clients
from stream_app.kafka.offsets import held_offsets
from stream_app.kafka.topics import Topics
from stream_app.ledger.records import partition_of
from stream_app.settings import Settings

OutputTopic: TypeAlias = Literal["live", "scores"]


class Removal(msgspec.Struct, gc=False):
    """Nothing is left of an item or a rater."""

    board: str
    subject: Literal["item", "rater"]
    id: str
    version: Version


Update: TypeAlias = ItemScore | RaterScore | LiveItem | LiveRater | Removal

_decode_key = msgspec.json.Decoder(tuple[str, Literal["item", "rater"], str]).decode
_decode_version = msgspec.json.Decoder(Version).decode
_DECODERS: dict[tuple[OutputTopic, str], Callable[[bytes], Update]] = {
    ("live", "item"): msgspec.json.Decoder(LiveItem).decode,
    ("live", "rater"): msgspec.json.Decoder(LiveRater).decode,
    ("scores", "item"): msgspec.json.Decoder(ItemScore).decode,
    ("scores", "rater"): msgspec.json.Decoder(RaterScore).decode,
}


class Deduplicator:
    """Lets through what is news: a higher version of a key, that says something different.

    A board's new owner may publish a key again, with a higher version and the same value.
    """

    def __init__(self, board: str | None) -> None:
        self._prefix = b"" if board is None else msgspec.json.encode([board])[:-1] + b","
        self._seen: dict[bytes, tuple[Version, int]] = {}

    def news(self, records: Iterable[ConsumerRecord]) -> list[ConsumerRecord]:
        found = []
        for record in records:
            if record.key.startswith(self._prefix):
                header = dict(record.headers)["version"]
                version = _decode_version(header)
                content = hash(record.value and record.value.replace(b'"version":' + header, b""))
                last_version, last_content = self._seen.get(record.key, ((-1, -1), None))
                if version > last_version:
                    self._seen[record.key] = version, content
                    if content != last_content:
                        found.append(record)
        return found


def decode_update(topic: OutputTopic, record: ConsumerRecord) -> Update:
    board, subject, id_ = _decode_key(record.key)
    if record.value is None:
        return Removal(board, subject, id_, _decode_version(dict(record.headers)["version"]))
    return _DECODERS[topic, subject](record.value)


async def read_updates(
    settings: Settings, topics: Topics, topic: OutputTopic, board: str | None, current: bool
) -> AsyncGenerator[list[Update]]:
    """Each poll's updates, for ever. The first is the current state or, if that is not wanted, empty."""
    partitions, deduplicator = getattr(topics, topic), Deduplicator(board)
    if board is not None and topics.ledger:  # If the ACLs hide the ledger, any partition may be the board's.
        partitions = [partitions[partition_of(board, len(topics.ledger))]]
    state: dict[bytes, ConsumerRecord] = {}
    async with aclosing(read_records(settings, partitions, current)) as polls:
        async for records, more_held in polls:
            state.update((record.key, record) for record in deduplicator.news(records))
            if not more_held:
                break
        yield [decode_update(topic, record) for record in state.values() if record.value is not None]
        state.clear()
        async for records, _ in polls:
            if news := deduplicator.news(records):
                yield [decode_update(topic, record) for record in news]


async def read_records(
    settings: Settings, partitions: list[TopicPartition], from_start: bool
) -> AsyncGenerator[tuple[list[ConsumerRecord], bool]]:
    """Each poll's records, with whether more remain of those that were held when reading began."""
    async with clients.consumer(settings, auto_offset_reset="earliest") as consumer:
        consumer.assign(partitions)
        held = await held_offsets(consumer, partitions)
        for partition, offsets in held.items():
            consumer.seek(partition, offsets.start if from_start else offsets.stop)
        records: list[ConsumerRecord] = []
        while True:
            yield records, any([await consumer.position(each) < held[each].stop for each in partitions])
            records = list(chain.from_iterable((await consumer.getmany(timeout_ms=1000)).values()))
