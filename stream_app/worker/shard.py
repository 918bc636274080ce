"""The boards of one ledger partition, for as long as one owner holds them.

The ledger is the record, and all else follows from it. So applying, publishing and committing each go at
their own pace: a new owner loads the last commit, applies the rest of the ledger, and publishes afresh.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from typing import Self

import msgspec
from aiokafka.errors import KafkaError
from redis.exceptions import RedisError

from state import activity
from state.errors import FencedError
from state.journal import Journal
from stream_app.ledger.records import Claim, Command, Events
from stream_app.ledger.replica import Replica
from stream_app.ledger.topic import Entry
from stream_app.worker import metrics
from stream_app.worker.live import LivePublisher
from stream_app.worker.outlet import Outlet
from stream_app.worker.refresh import Refresher
from stream_app.worker.rejected import Rejected
from stream_app.worker.services import Services

log = logging.getLogger(__name__)

COMMIT_SECONDS = 0.5
AUDIT_SECONDS = 1


class Shard:
    def __init__(self, services: Services, journal: Journal, replica: Replica) -> None:
        self.replica, self._services, self._journal = replica, services, journal
        self._partition, self._part = journal.partition, f"partition {journal.partition}"
        self._lock = asyncio.Lock()
        """Held while the engine is between two whole states."""
        self._ended = False
        """Its loops check this, since aiokafka and `asyncio.wait_for` now and then swallow a cancellation."""
        self._in_command, self._lag = False, 0
        self._applied = asyncio.Event()
        self._caught_up, self._commit_now = asyncio.Event(), asyncio.Event()
        self._live_outlet = Outlet(services, "live", journal.partition, journal.epoch)
        self._scores_outlet = Outlet(services, "scores", journal.partition, journal.epoch)
        self._live = LivePublisher(replica.engine, self._lock, self._live_outlet, services.pace)
        self.refresher = Refresher(
            services.settings.refresh_seconds, journal, replica, self._lock, self._scores_outlet
        )

    async def run(self, deliver: Callable[[Self, list[Entry]], Awaitable[None]]) -> None:
        """Runs until cancelled, or fenced."""
        self._services.health.check_in(self._part)
        loops = self._keep_publishing, self._keep_committing, self._keep_reporting, self._keep_auditing
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._keep_reading(deliver))
            for loop in loops:
                tasks.create_task(loop())
            try:
                await asyncio.Future()
            finally:
                self._ended = self._scores_outlet.closed = True
                metrics.LEDGER_LAG.remove(self._partition)
                metrics.SCORES_AGE.remove(self._partition)

    async def apply(self, entries: list[Entry]) -> None:
        """Apply the next records of the ledger."""
        async with self._lock:
            try:
                for place, record in entries:
                    if isinstance(record, Events):
                        await self._apply_events(record)
                    elif not isinstance(record, Claim):
                        await self._apply_command(place.offset, record)
                    self.replica.position.last = place
            except BaseException:
                self._ended = True  # What is half applied must never be committed.
                raise
        self._applied.set()
        if self.replica.position.offset > self._journal.epoch:
            self._caught_up.set()

    async def _apply_events(self, arrived: Events) -> None:
        events, rejections = self.replica.apply_events(arrived)
        self._live.wake(events.round.oldest)
        self.refresher.mark(events.batch.boards)
        metrics.EVENTS_APPLIED.inc(len(events.batch) - len(rejections))
        rejected = [
            Rejected(
                why,
                int(events.source[why.row]),
                int(events.offset[why.row]),
                msgspec.json.encode(events.batch.event(why.row)),
            )
            for why in rejections
        ]
        await self._services.rejected.send(rejected)  # Before a commit can pass them.

    async def _apply_command(self, offset: int, command: Command) -> None:
        # On a large board a command can take seconds, and the other shards and the group cannot wait.
        self._in_command = True
        if await asyncio.to_thread(self.replica.apply_command, offset, command):
            self._live.wake()
            self.refresher.hurry(command.board)
        self._in_command = False
        self._commit_now.set()

    async def _keep_reading(self, deliver: Callable[[Self, list[Entry]], Awaitable[None]]) -> None:
        start = self.replica.position.offset
        async with aclosing(self._services.ledger.read(self._partition, start)) as runs:
            async for run in runs:
                if self._ended:
                    return
                for place, record in run:
                    if isinstance(record, Claim) and place.offset > self._journal.epoch:
                        raise FencedError(f"{record.worker} has claimed it")
                if run:
                    self._applied.clear()
                    await deliver(self, run)
                    await self._applied.wait()  # The agent serves shards at once, so order is kept here.

    async def _keep_publishing(self) -> None:
        await self._caught_up.wait()  # What comes before the claim may be older than what is out.
        await self._live_outlet.open()
        await self._scores_outlet.open()
        if not self._ended:
            self._live.republish()
            self.refresher.republish()
            self._services.health.unready.pop(self._part, None)
            log.info("%s: ready at epoch %d", self._part, self._journal.epoch)
            await self._live.run()

    async def _keep_committing(self) -> None:
        committed = self.replica.position.offset
        while not self._ended:
            if not self._journal.folding:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._commit_now.wait(), COMMIT_SECONDS)
            self._commit_now.clear()
            async with self._lock:
                if self._ended or (self.replica.position.offset == committed and not self._journal.folding):
                    continue
                commit = self._journal.prepare(self.replica.engine, self.replica.position)
            while not (self._ended or await self._reach_redis("commit", self._journal.commit(commit))):
                await asyncio.sleep(COMMIT_SECONDS)
            committed = commit.position.offset

    async def _keep_reporting(self) -> None:
        """Check in Redis that the shard is still the owner, and say there how it is doing."""
        while not self._ended:
            await self._reach_redis("report", self._report())
            await asyncio.sleep(AUDIT_SECONDS)

    async def _keep_auditing(self) -> None:
        """Check in Kafka that the shard is moving, and is alone on its output partitions."""
        where, before = self._services.topics.ledger[self._partition], -1
        while not self._ended:
            metrics.LEDGER_LAG.labels(self._partition).set(self._lag)
            oldest = min(self.refresher.waiting().values(), default=None)
            metrics.SCORES_AGE.labels(self._partition).set(time.time() - oldest if oldest else 0)
            with suppress(KafkaError):  # Without Kafka there is no checking in, and that is noticed.
                end = (await self._services.probe.end_offsets([where]))[where]
                offset = self.replica.position.offset
                if offset != before or offset >= end or self._in_command:
                    self._services.health.check_in(self._part)
                before, self._lag = offset, max(0, end - offset)
                if await self._live_outlet.was_disturbed():
                    self._live.republish()
                if await self._scores_outlet.was_disturbed():
                    self.refresher.republish()
            await asyncio.sleep(AUDIT_SECONDS)

    async def _report(self) -> None:
        await self._journal.check()
        report = activity.OwnerReport(
            partition=self._partition,
            worker=self._services.name,
            epoch=self._journal.epoch,
            ledger_lag=self._lag,
            waiting=self.refresher.waiting(),
            failures=self.refresher.failures,
            offset=self.replica.position.offset if self.refresher.started else 0,
        )
        await activity.report(self._services.store, report)

    async def _reach_redis(self, purpose: str, request: Awaitable[None]) -> bool:
        """Whether a request got through. Live updates do not need Redis, so they go on without it."""
        unready, part = self._services.health.unready, f"{self._part}, Redis {purpose}"
        try:
            await request
        except RedisError as error:
            if part not in unready:
                log.error("%s: %s", part, error)
            unready[part] = str(error)
            return False
        unready.pop(part, None)
        return True
