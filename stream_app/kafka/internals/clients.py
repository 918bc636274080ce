"""aiokafka's three clients, each over `Connections`, and mended where a failing broker trips them."""

import asyncio
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, TypeAlias

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import KafkaError
from aiokafka.producer.message_accumulator import BatchBuilder

from stream_app.kafka.errors import needing
from stream_app.kafka.internals.connections import Connections

Headers: TypeAlias = list[tuple[str, bytes]]
Message: TypeAlias = tuple[bytes | None, bytes | None, Headers]
"""Key, value and headers."""

SHORTEST_COMPRESSED = 512
"""Compression makes a shorter batch no shorter, and three times as slow to read."""


class Admin(AIOKafkaAdminClient):  # type: ignore[misc]
    def __init__(self, brokers: str, connection: dict[str, Any]) -> None:
        super().__init__(bootstrap_servers=brokers, **connection)
        self.connections = Connections.adopt(self._client, connection)

    async def _send_request(self, request: Any, node_id: int | None = None) -> Any:
        if node_id is None:
            return await self.connections.ask_any(request)
        return await self.connections.send(node_id, request)

    async def _send_to_controller(self, request: Any) -> Any:
        """aiokafka would keep trying one that has died."""
        await self.connections.force_metadata_update()
        controller = self.connections.cluster.controller
        return await self._send_request(request, controller and controller.nodeId)


class Consumer(AIOKafkaConsumer):  # type: ignore[misc]
    def __init__(self, brokers: str, connection: dict[str, Any], **options: Any) -> None:
        super().__init__(bootstrap_servers=brokers, **connection, **options)
        self.connections = Connections.adopt(self._client, connection)

    async def getmany(self, **options: Any) -> Any:
        with needing("Read"):
            return await super().getmany(**options)

    async def stop(self) -> None:
        """While a fetch is being retried, aiokafka's own stops half way, as if its caller were cancelled."""
        await asyncio.gather(super().stop(), return_exceptions=True)
        await self.connections.close()


class Producer(AIOKafkaProducer):  # type: ignore[misc]
    def __init__(self, brokers: str, connection: dict[str, Any], **options: Any) -> None:
        super().__init__(bootstrap_servers=brokers, **connection, **options)
        self.connections = Connections.adopt(self.client, connection)
        self.limits: dict[str, int | None] = {}
        """Each topic's `max.message.bytes`, once it has been asked for."""

    def batches(self, messages: Iterable[Message], size: int, timestamp: int) -> Iterator[BatchBuilder]:
        """Each takes one message of any size, and then more for as long as they fit.

        They go straight to the compiled builder, since `BatchBuilder.append` doubles the cost of each.
        """
        compression = self._message_accumulator._compression_type if size >= SHORTEST_COMPRESSED else 0
        rest = iter(messages)
        left_over = next(rest, None)
        while left_over:
            batch = BatchBuilder(size, compression)
            append, count, offered, left_over = batch._builder.append, 0, chain([left_over], rest), None
            for key, value, headers in offered:
                if append(count, timestamp, key, value, headers) is None:
                    left_over = key, value, headers
                    break
                count += 1
            batch._relative_offset = count
            yield batch

    async def abandon(self) -> None:
        """Give up on what Kafka has not confirmed. It would be retried for ever, even in `stop`."""
        if (sender := self._sender.sender_task) and not sender.done():
            accumulator = self._message_accumulator
            accumulator.fail_all(KafkaError("the producer was abandoned"))
            for batch in chain(accumulator._pending_batches, *accumulator._batches.values()):
                for future in (batch.future, batch._drain_waiter):
                    future.exception()  # Or asyncio logs that nobody looked.
            sender.cancel()
            await self.connections.close()
            await asyncio.wait([sender])
