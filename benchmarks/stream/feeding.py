"""Gives a contender events, and finds out when it has finished with them."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from itertools import repeat

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition

from benchmarks.stream.contenders import Contender
from benchmarks.stream.workloads import PARTITIONS, Workload, markers, workload
from stream_app.kafka import clients

ROWS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Feeder:
    contender: Contender
    producer: AIOKafkaProducer
    output: AIOKafkaConsumer

    def partitions(self, topic: str) -> list[TopicPartition]:
        return [
            TopicPartition(f"{self.contender.settings.prefix}.{topic}", each) for each in range(PARTITIONS)
        ]

    async def send(self, events: Workload) -> None:
        to = self.partitions("events")
        for rows in events.events.iter_slices(ROWS_AT_ONCE):
            sends = []
            for (partition,), share in rows.partition_by("partition", as_dict=True).items():
                messages = zip(
                    share["item"].to_list(), share["message"].to_list(), repeat(clients.NO_HEADERS)
                )
                sends.append(clients.send_all(self.producer, to[partition], messages))
            await asyncio.gather(*sends)

    async def warm_up(self, size: int, boards: int = 1) -> None:
        await self.send(workload(size, boards=boards, label="warm-"))
        await self.send(markers("warm"))
        await self.finished("warm")
        await self.idle()

    async def finished(self, label: str) -> float:
        """When the last of these markers had been published, by the messages' arrival here."""
        waiting = set(markers(label).events["item"])
        while waiting:
            assert self.contender.process.running, self.contender.process.last_words()
            for records in (await self.output.getmany(timeout_ms=500)).values():
                for key in [record.key for record in records if b"marker-" in record.key]:
                    waiting = {item for item in waiting if item not in key}
        return time.monotonic()

    async def idle(self) -> None:
        """Wait until it has stopped working, so that its last commits are counted."""
        used = -1.0
        while (now := self.contender.cpu_seconds()) - used > 0.1:
            used = now
            await asyncio.sleep(1.5)


@asynccontextmanager
async def feeding(contender: Contender) -> AsyncIterator[Feeder]:
    settings = contender.settings
    async with clients.producer(settings) as producer, clients.consumer(settings, check_crcs=False) as output:
        feeder = Feeder(contender, producer, output)
        output.assign(feeder.partitions("live"))
        await output.seek_to_beginning()
        yield feeder
