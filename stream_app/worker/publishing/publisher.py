"""A shard's two outputs, and when what they hold must be put right."""

import asyncio
import logging
import time
from functools import partial

from state.journal import Journal
from stream_app.ledger.replica import Replica
from stream_app.worker.publishing.live import LivePublisher
from stream_app.worker.publishing.output_partition import OutputPartition
from stream_app.worker.publishing.recall import recall
from stream_app.worker.publishing.refresher import Refresher
from stream_app.worker.runtime.lease import Lease
from stream_app.worker.runtime.resources import Resources

log = logging.getLogger(__name__)

FIRST_PASS_SECONDS = 2
"""A loaded board has no live scores before its first pass. Waiting for that spares sending an item twice."""


class Publisher:
    def __init__(
        self, resources: Resources, lease: Lease, journal: Journal, replica: Replica, lock: asyncio.Lock
    ) -> None:
        self._health, self._lease, self._lock = resources.health, lease, lock
        self._live = OutputPartition(resources, "live", lease)
        self._scores = OutputPartition(resources, "scores", lease)
        self.live = LivePublisher(replica.engine, lock, self._live, resources.pacer)
        interval = resources.settings.refresh_seconds
        self.refresher = Refresher(interval, journal, replica, lock, self._scores, self.live)
        self._recall = partial(recall, engine=replica.engine, lock=lock)
        self._caught_up, self._opened, self._recalled = asyncio.Event(), asyncio.Event(), False

    def catch_up(self) -> None:
        """The shard has reached its own claim. What came before may be older than what is out."""
        if not self._caught_up.is_set():
            self.live.start()
            self._caught_up.set()

    async def run(self) -> None:
        await self._caught_up.wait()
        await self._live.open()
        await self._scores.open()
        if not self._lease.ended:
            self._health.unready.pop(str(self._lease), None)
            log.info("%s: ready at epoch %d", self._lease, self._lease.epoch)
            self._opened.set()
            await self.live.run()

    async def send_what_differs(self) -> None:
        """Once, beside `run`: put right what the last owner left on the topics, and start the passes."""
        await self._opened.wait()
        recalled = await self._recall(self._scores.read_back())
        async with self._lock:
            self.refresher.republish(recalled)
        recalled = await self._recall(self._live.read_back())
        deadline = time.monotonic() + FIRST_PASS_SECONDS
        while self.refresher.untried() and time.monotonic() < deadline:
            await asyncio.sleep(FIRST_PASS_SECONDS / 40)
        async with self._lock:
            self.live.republish(recalled)
        self._recalled = True

    async def overwrite_other_writers(self) -> None:
        if not self._recalled:  # What is being read back would be believed afterwards.
            return
        if await self._live.was_disturbed():
            self.live.republish()
        if await self._scores.was_disturbed():
            self.refresher.republish()
