"""Watches one shard. Kafka and Redis have a loop each, so that one being away hides nothing of the other."""

import asyncio
import time
from contextlib import suppress

from aiokafka.errors import KafkaError

from state import activity
from stream_app.worker.partition.shard import Shard
from stream_app.worker.runtime import metrics
from stream_app.worker.runtime.resources import Resources

CHECK_SECONDS = 1


class Monitor:
    def __init__(self, shard: Shard, resources: Resources) -> None:
        self._shard, self._resources, self._lag = shard, resources, 0

    async def watch_kafka(self) -> None:
        """Check that the shard is moving, and is alone on its output partitions."""
        shard, lease = self._shard, self._shard.lease
        where, before = self._resources.topics.ledger[lease.partition], -1
        while not lease.ended:
            metrics.LEDGER_LAG.labels(lease.partition).set(self._lag)
            oldest = min(shard.publisher.refresher.waiting().values(), default=None)
            metrics.SCORES_AGE.labels(lease.partition).set(time.time() - oldest if oldest else 0)
            with suppress(KafkaError):  # Without Kafka there is no checking in, and that is noticed.
                end, offset = await self._resources.end_offset(where), shard.replica.position.offset
                if offset != before or offset >= end or shard.in_command:
                    self._resources.health.check_in(str(lease))
                before, self._lag = offset, max(0, end - offset)
                await shard.publisher.overwrite_other_writers()
            await asyncio.sleep(CHECK_SECONDS)

    async def watch_redis(self) -> None:
        """Check that the shard is still the owner, and report how it is doing."""
        health, lease = self._resources.health, self._shard.lease
        while not lease.ended:
            unstored = self._shard.publisher.refresher.unstored.items()
            problems = (f"no scores stored for board {board!r}: {error}" for board, error in unstored)
            health.note(f"{lease}, Redis scoreboards", next(problems, None))
            await health.try_redis(f"{lease}, Redis report", self._report())
            await asyncio.sleep(CHECK_SECONDS)

    async def _report(self) -> None:
        shard, refresher = self._shard, self._shard.publisher.refresher
        await shard.journal.check()
        report = activity.OwnerReport(
            partition=shard.lease.partition,
            worker=self._resources.name,
            epoch=shard.lease.epoch,
            ledger_lag=self._lag,
            waiting=refresher.waiting(),
            failures=refresher.failures,
            offset=shard.replica.position.offset if refresher.started else 0,
            problems=self._resources.health.problems(),
        )
        await activity.report(self._resources.store, report)
