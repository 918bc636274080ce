"""Stops a worker that has stalled, or whose servers have been changed under it."""

import asyncio

from aiokafka.errors import KafkaError
from mode import Service
from redis.exceptions import ReadOnlyError, RedisError

from reputation.errors import ReputationError
from state.errors import UnsafeError
from stream_app.kafka.topics import ensure_topics, repair_topics
from stream_app.ledger.records import check_partition_count
from stream_app.worker.intake import sources
from stream_app.worker.runtime.resources import Resources


class Watchdog(Service):
    def __init__(self, resources: Resources) -> None:
        super().__init__()
        self._resources, self._suspect = resources, False

    @Service.timer(3)
    async def _check_progress(self) -> None:
        stalls = self._resources.health.stalls()
        if stalls and self._suspect:  # Twice running, since all looks stalled just after a pause.
            raise ReputationError(f"the worker has stalled: {'; '.join(stalls)}")
        self._suspect = bool(stalls)

    @Service.timer(3)
    async def _check_redis(self) -> None:
        """Live updates go on while Redis is away. But an address that stays with a replica is a stall."""
        if await self._is_on_a_replica():
            with self._resources.health.waiting("REPUTATION_REDIS to lead to a primary, and not a replica"):
                while await self._is_on_a_replica():
                    await asyncio.sleep(1)

    async def _is_on_a_replica(self) -> bool:
        try:
            with self._resources.health.waiting("Redis to answer", may_stall=False):
                await self._resources.store.server_id()
        except RedisError as error:
            return isinstance(error, ReadOnlyError)
        return False

    @Service.timer(10)
    async def _check_topics(self) -> None:
        resources, was = self._resources, self._resources.topics.ledger
        try:
            now = (await ensure_topics(resources.settings, "ledger")).ledger
            check_partition_count(was[0].topic, len(was), len(now))
            await repair_topics(resources.settings)
            await resources.ledger.verify({})
            await sources.verify(resources)
        except UnsafeError:
            raise
        except (KafkaError, ReputationError) as error:
            resources.health.note("checking the topics", error)
        else:
            resources.health.note("checking the topics", None)
