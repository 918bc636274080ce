"""A shard's partition of an output topic."""

import asyncio
import logging
import time
from collections.abc import AsyncGenerator, Sequence
from itertools import repeat
from typing import Any, Literal

import msgspec
from aiokafka import ConsumerRecord

from reputation.events.updates import Version
from state import activity
from state.errors import FencedError
from stream_app.client.subscription import read_records
from stream_app.kafka.clients import send_all
from stream_app.worker.runtime.lease import Lease
from stream_app.worker.runtime.resources import Resources

log = logging.getLogger(__name__)

LOOK_SECONDS = 5
"""Every send shows a disturbance too, so asking for the partition's end matters only while it is quiet."""

_encode_lines = msgspec.json.Encoder().encode_lines


class OutputPartition:
    """Only one shard writes to the partition, so it knows the offset that each of its messages must get.

    A former owner that was paused may wake and send stale values, which compaction would keep. It cannot
    be relied on to say so, but the offsets give it away.
    """

    def __init__(self, resources: Resources, topic: Literal["live", "scores"], lease: Lease) -> None:
        self._resources, self._topic, self._lease = resources, topic, lease
        self._partition = getattr(resources.topics, topic)[lease.partition]
        self._producer = resources.live_producer if topic == "live" else resources.scores_producer
        self._sequence, self._disturbed = 0, False
        self._next_offset: int | None = None
        self._sending, self._next_look = asyncio.Lock(), 0.0

    async def open(self) -> None:
        self._next_offset = await self._resources.end_offset(self._partition)

    def read_back(self) -> AsyncGenerator[tuple[list[ConsumerRecord], bool]]:
        """Call this after `open`, so that whatever it misses counts as a disturbance."""
        return read_records(self._resources.settings, [self._partition], from_start=True)

    def next_version(self) -> Version:
        self._sequence += 1
        return self._lease.epoch, self._sequence

    async def publish(
        self, version: Version, keys: Sequence[tuple[str, str, str]], updates: Sequence[Any]
    ) -> None:
        """An update of None is a tombstone."""
        encoded_keys = _encode_lines(keys).splitlines()
        values = [None if line == b"null" else line for line in _encode_lines(updates).splitlines()]
        messages = zip(encoded_keys, values, repeat([("version", msgspec.json.encode(version))]))
        async with self._sending:
            if self._lease.ended:
                raise FencedError("the lease has ended")
            with self._resources.health.waiting_to_write(self._partition):
                batches = await send_all(self._producer, self._partition, messages)
            for sent in batches:
                self._disturbed |= sent.start != self._next_offset
                self._next_offset = sent.stop
        published = activity.Updates(self._topic, version, encoded_keys, values)
        self._resources.notices.post(activity.broadcast, published)

    async def was_disturbed(self) -> bool:
        """Whether anything else has written to the partition since this was last asked."""
        is_due = time.monotonic() >= self._next_look and not self._sending.locked()
        if is_due and (expected := self._next_offset) is not None:
            self._next_look = time.monotonic() + LOOK_SECONDS
            end = await self._resources.end_offset(self._partition)
            if end != expected == self._next_offset and not self._sending.locked():
                self._disturbed, self._next_offset = True, end
        disturbed, self._disturbed = self._disturbed, False
        if disturbed:
            log.warning("another writer touched %s, partition %d: publishing it all again", *self._partition)
        return disturbed
