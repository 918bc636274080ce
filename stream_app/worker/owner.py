"""Keeps a shard running for each ledger partition that the group has given this worker."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable

from redis.exceptions import RedisError

from state.errors import FencedError
from state.journal import Journal, read_head
from stream_app.ledger.records import Claim
from stream_app.ledger.replica import Replica
from stream_app.ledger.topic import Entry
from stream_app.worker import heap
from stream_app.worker.services import Services
from stream_app.worker.shard import Shard

log = logging.getLogger(__name__)

Deliver = Callable[[Shard, list[Entry]], Awaitable[None]]
"""Hands ledger records to the board agent."""

RETRY_SECONDS = 1
"""Also gives a worker that was paused the time to learn that the group has moved on without it."""


class Owner:
    def __init__(self, services: Services) -> None:
        self.shards: dict[int, Shard] = {}
        self._services = services
        self._wanted: set[int] = set()
        self._keepers: dict[int, asyncio.Task[None]] = {}
        self._changed = asyncio.Event()

    def own(self, partitions: set[int]) -> None:
        """A partition that the worker already had keeps its shard."""
        for partition in partitions - self._wanted:
            self._services.health.unready[f"partition {partition}"] = "loading"
        self._wanted = partitions
        self._changed.set()

    def offsets(self) -> dict[int, int]:
        return {partition: shard.replica.position.offset for partition, shard in self.shards.items()}

    async def run(self, deliver: Deliver) -> None:
        async with asyncio.TaskGroup() as group:
            while await self._changed.wait():
                self._changed.clear()
                await self._give_up(self._keepers.keys() - self._wanted)
                for partition in self._wanted - self._keepers.keys():
                    self._keepers[partition] = group.create_task(self._keep(partition, deliver))

    async def _give_up(self, partitions: set[int]) -> None:
        keepers = [self._keepers.pop(partition) for partition in partitions]
        for keeper in keepers:
            keeper.cancel()
        for partition, keeper in zip(partitions, keepers, strict=True):
            await asyncio.wait([keeper])
            self._services.health.forget(f"partition {partition}")

    async def _keep(self, partition: int, deliver: Deliver) -> None:
        """A cancellation can get lost on the way, so this also checks that it is still wanted."""
        health, part = self._services.health, f"partition {partition}"
        while partition in self._keepers:
            try:
                health.forget(part)
                health.unready[part] = "loading"
                self.shards[partition] = await self._take_over(partition)
                if partition in self._keepers:
                    await self.shards[partition].run(deliver)
            except* (FencedError, RedisError) as ended:
                log.warning("%s: dropping its memory, to load it again: %s", part, ended.exceptions[0])
            finally:
                self.shards.pop(partition, None)
                asyncio.get_running_loop().call_later(RETRY_SECONDS / 2, heap.release)
            await asyncio.sleep(RETRY_SECONDS)

    async def _take_over(self, partition: int) -> Shard:
        """Claim the partition in the ledger, fence off earlier owners in Redis, and load what they left."""
        services = self._services
        head = await read_head(services.store, partition)
        await services.ledger.verify({partition: head.position.last})
        await services.store.check_writable()
        epoch = await services.ledger.append(services.ledger_producer, partition, Claim(services.name))
        journal, started = Journal(services.store, partition, epoch), time.monotonic()
        replica = Replica(*await journal.open())
        if rows := replica.engine.ratings.size + replica.engine.rankings.size:
            log.info("partition %d: loaded %d rows in %.1f s", partition, rows, time.monotonic() - started)
        return Shard(services, journal, replica)
