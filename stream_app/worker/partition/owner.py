"""Keeps a shard running for each ledger partition that the group has given this worker."""

import asyncio
import logging
import time

from mode import Service
from redis.exceptions import RedisError

from state.errors import FencedError
from state.journal import Journal, read_head
from stream_app.kafka.errors import KafkaUnavailableError
from stream_app.ledger.records import Claim
from stream_app.ledger.replica import Replica
from stream_app.worker.partition.committer import keep_committing
from stream_app.worker.partition.monitor import Monitor
from stream_app.worker.partition.reader import keep_reading
from stream_app.worker.partition.rebuilding import follow_rebuild
from stream_app.worker.partition.shard import Shard
from stream_app.worker.runtime import heap, metrics
from stream_app.worker.runtime.channels import BatchChannel
from stream_app.worker.runtime.lease import Lease
from stream_app.worker.runtime.resources import Resources

log = logging.getLogger(__name__)

RETRY_SECONDS = 1
"""Also gives a worker that was paused the time to learn that the group has moved on without it."""


class Owner(Service):
    def __init__(self, resources: Resources, channel: BatchChannel) -> None:
        super().__init__()
        self.shards: dict[int, Shard] = {}
        self._resources, self._channel = resources, channel
        self._wanted: set[int] = set()
        self._keepers: dict[int, asyncio.Future[None]] = {}
        self._changed = asyncio.Event()

    def own(self, partitions: set[int]) -> None:
        """A partition that the worker already had keeps its shard."""
        for partition in partitions - self._wanted:
            self._resources.health.unready[f"partition {partition}"] = "loading"
        self._wanted = partitions
        self._changed.set()

    def shard_of(self, lease: Lease) -> Shard | None:
        """A message may still be queued when its lease ends, and then has no shard."""
        return None if lease.ended else self.shards[lease.partition]

    @Service.task
    async def _follow_changes(self) -> None:
        while await self._changed.wait():
            self._changed.clear()
            given_up = {each: self._keepers.pop(each) for each in self._keepers.keys() - self._wanted}
            for keeper in given_up.values():
                keeper.cancel()
            for partition, keeper in given_up.items():
                await asyncio.wait([keeper])
                self._resources.health.forget(f"partition {partition}")
            for partition in self._wanted - self._keepers.keys():
                self._keepers[partition] = self.add_future(self._keep(partition))

    async def _keep(self, partition: int) -> None:
        """A cancellation can get lost on the way, so this also checks that it is still wanted."""
        health, part = self._resources.health, f"partition {partition}"
        while partition in self._keepers and not self.should_stop:
            try:
                health.forget(part)
                health.unready[part] = "loading"
                self.shards[partition] = await self._take_over(partition)
                if partition in self._keepers and not self.should_stop:
                    await self._serve(self.shards[partition])
            except* (FencedError, RedisError, KafkaUnavailableError) as ended:
                log.warning("%s: dropping its memory, to load it again: %s", part, ended.exceptions[0])
            finally:
                self.shards.pop(partition, None)
                asyncio.get_running_loop().call_later(RETRY_SECONDS / 2, heap.release)
            await asyncio.sleep(RETRY_SECONDS)

    async def _take_over(self, partition: int) -> Shard:
        """Claim the partition in the ledger, fence off earlier owners in Redis, and load what they left."""
        resources = self._resources
        head = await read_head(resources.store, partition)
        await resources.ledger.verify({partition: head.position.last})
        await resources.store.check_writable()
        with resources.health.waiting_to_write(resources.topics.ledger[partition]):
            epoch = await resources.ledger.append(resources.ledger_producer, partition, Claim(resources.name))
        journal, started = Journal(resources.store, partition, epoch), time.monotonic()
        replica = Replica(*await journal.open())
        if rows := replica.engine.ratings.size + replica.engine.rankings.size:
            log.info("partition %d: loaded %d rows in %.1f s", partition, rows, time.monotonic() - started)
        return Shard(resources, journal, replica)

    async def _serve(self, shard: Shard) -> None:
        """Until cancelled or fenced. These are plain tasks, since a service's error stops the whole app."""
        resources, lease, start = self._resources, shard.lease, shard.replica.position.offset
        monitor = Monitor(shard, resources)
        resources.health.check_in(str(lease))
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(keep_reading(resources, lease, start, self._channel))
            tasks.create_task(keep_committing(shard, resources.health, resources.pacer))
            tasks.create_task(follow_rebuild(shard, resources))
            tasks.create_task(shard.publisher.run())
            tasks.create_task(shard.publisher.send_what_differs())
            tasks.create_task(monitor.watch_kafka())
            tasks.create_task(monitor.watch_redis())
            try:
                await asyncio.Future()
            finally:
                lease.ended = True
                metrics.LEDGER_LAG.remove(lease.partition)
                metrics.SCORES_AGE.remove(lease.partition)
