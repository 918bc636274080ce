"""Every use of aiokafka's private parts. Its version is pinned, and tests hold each to its behaviour."""

import asyncio
from collections.abc import Iterator
from itertools import chain
from typing import Any

from aiokafka import AIOKafkaProducer
from aiokafka.consumer import fetcher
from aiokafka.errors import KafkaError


class _BareRecords(fetcher.PartitionRecords):  # type: ignore[misc]
    def __iter__(self) -> Iterator[Any]:
        records: Iterator[Any] = self._records_iterator
        return records

    def _consumer_record(self, partition: Any, record: Any) -> Any:
        return record


def use_bare_records() -> None:
    """Have every consumer in this process give records in their compiled form.

    Copying one into a `ConsumerRecord` takes longer than decoding its event. The worker needs only
    `offset`, `timestamp`, `value` and `headers`, and the compiled form has those.
    """
    fetcher.PartitionRecords = _BareRecords


async def abandon(producer: AIOKafkaProducer) -> None:
    """Give up on what Kafka has not confirmed. An idempotent producer retries for ever, even in `stop`."""
    if (sender := producer._sender.sender_task) and not sender.done():
        accumulator = producer._message_accumulator
        accumulator.fail_all(KafkaError("the producer was abandoned"))
        for batch in chain(accumulator._pending_batches, *accumulator._batches.values()):
            for future in (batch.future, batch._drain_waiter):
                future.exception()  # Or asyncio logs that nobody looked.
        sender.cancel()
        await producer.client.close()
        await asyncio.wait([sender])
