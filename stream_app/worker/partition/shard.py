"""The boards of one ledger partition in memory, for as long as one lease lasts.

The ledger is the record, and all else follows from it. So applying, publishing and committing each go at
their own speed: a new owner loads the last commit, applies the rest of the ledger, and mends the topics.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from state.journal import Journal
from stream_app.ledger.records import Command, Define, Delete, Events
from stream_app.ledger.replica import Replica
from stream_app.worker.publishing.publisher import Publisher
from stream_app.worker.runtime import metrics
from stream_app.worker.runtime.lease import Lease
from stream_app.worker.runtime.rejected import RejectedEvent
from stream_app.worker.runtime.resources import Resources


class Shard:
    def __init__(self, resources: Resources, journal: Journal, replica: Replica) -> None:
        self.journal, self.replica = journal, replica
        self.lease = Lease(journal.partition, journal.epoch)
        self.lock = asyncio.Lock()
        """Held while the engine is between two whole states."""
        self.in_command, self.commit_now = False, asyncio.Event()
        self.publisher = Publisher(resources, self.lease, journal, replica, self.lock)

    @asynccontextmanager
    async def updating(self) -> AsyncIterator[None]:
        """Records are applied within this block. After an error, nothing more is committed or published."""
        async with self.lock:
            try:
                yield
            except BaseException:
                self.lease.ended = True
                raise
            self._check_caught_up()

    def apply_events(self, arrived: Events) -> list[RejectedEvent]:
        """Returns those that do not fit their boards."""
        self._check_caught_up()
        events, rejections = self.replica.apply_events(arrived)
        self.publisher.live.wake(events.round.oldest)
        self.publisher.refresher.mark(events.batch.board.names)
        metrics.EVENTS_APPLIED.inc(len(events.batch) - len(rejections))
        return [RejectedEvent.among(events, why) for why in rejections]

    async def apply_command(self, offset: int, command: Command) -> None:
        # On a large board a command can take seconds, and the other shards and the group cannot wait.
        self.in_command = True
        self._check_caught_up()
        if await asyncio.to_thread(self.replica.apply_command, offset, command):
            if isinstance(command, Define | Delete):
                self.publisher.live.scores.redefine(command.board)
            self.publisher.live.wake()
            self.publisher.refresher.hurry(command.board)
        self.in_command = False
        self.commit_now.set()

    def _check_caught_up(self) -> None:
        if self.replica.position.offset > self.lease.epoch:
            self.publisher.catch_up()
