"""A shard's two outputs, and when everything on them must be published again."""

import asyncio
import logging

from state.journal import Journal
from stream_app.ledger.replica import Replica
from stream_app.worker.publishing.live import LivePublisher
from stream_app.worker.publishing.output_partition import OutputPartition
from stream_app.worker.publishing.refresher import Refresher
from stream_app.worker.runtime.lease import Lease
from stream_app.worker.runtime.resources import Resources

log = logging.getLogger(__name__)


class Publisher:
    def __init__(
        self, resources: Resources, lease: Lease, journal: Journal, replica: Replica, lock: asyncio.Lock
    ) -> None:
        self._health, self._lease = resources.health, lease
        self._live = OutputPartition(resources, "live", lease)
        self._scores = OutputPartition(resources, "scores", lease)
        self.live = LivePublisher(replica.engine, lock, self._live, resources.pacer)
        self.refresher = Refresher(resources.settings.refresh_seconds, journal, replica, lock, self._scores)
        self.caught_up = asyncio.Event()
        """Set once the shard has reached its own claim. What comes before may be older than what is out."""

    async def run(self) -> None:
        await self.caught_up.wait()
        await self._live.open()
        await self._scores.open()
        if not self._lease.ended:
            self.live.republish()
            self.refresher.republish()
            self._health.unready.pop(str(self._lease), None)
            log.info("%s: ready at epoch %d", self._lease, self._lease.epoch)
            await self.live.run()

    async def overwrite_other_writers(self) -> None:
        if await self._live.was_disturbed():
            self.live.republish()
        if await self._scores.was_disturbed():
            self.refresher.republish()
