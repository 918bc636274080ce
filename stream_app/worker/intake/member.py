"""The worker's place in the consumer group, which shares out the events topic and the ledger.

Events are read here. Ledger partitions stay paused: the group only says who owns them, and each has a
reader of its own, which starts from the offset that its state in Redis has reached.
"""

import asyncio
import math
from contextlib import suppress
from functools import partial
from itertools import count

from aiokafka import ConsumerRebalanceListener, TopicPartition
from aiokafka.coordinator.assignors.range import RangePartitionAssignor
from aiokafka.errors import IllegalStateError, InvalidSessionTimeoutError, KafkaError, OffsetOutOfRangeError
from mode import Service

from reputation.errors import InputError
from stream_app.kafka import clients
from stream_app.kafka.errors import retry
from stream_app.kafka.internals.columns import in_columns
from stream_app.worker.intake import sources
from stream_app.worker.partition.owner import Owner
from stream_app.worker.runtime import metrics
from stream_app.worker.runtime.channels import BatchChannel, PolledEvents
from stream_app.worker.runtime.resources import Resources

COMMIT_SECONDS = 0.25
EVENTS_PER_POLL = 10_000


class GroupMember(Service, ConsumerRebalanceListener):  # type: ignore[misc]
    def __init__(self, resources: Resources, owner: Owner, channel: BatchChannel) -> None:
        super().__init__()
        self._resources, self._owner, self._channel = resources, owner, channel
        self._reassigned, self._acknowledged = asyncio.Event(), asyncio.Event()
        self._committing: asyncio.Task[None] | None = None
        self._done: dict[TopicPartition, int] = {}
        """For each partition being read, the offset up to which the ledger has its events."""

    async def on_start(self) -> None:
        settings = self._resources.settings
        consumer = clients.consumer(
            settings,
            group_id=settings.prefix,
            partition_assignment_strategy=[RangePartitionAssignor],
            session_timeout_ms=int(settings.session_seconds * 1000),
            heartbeat_interval_ms=int(settings.session_seconds * 100),
            fetch_max_bytes=2 << 20,
            fetch_max_wait_ms=200,
            metadata_max_age_ms=30_000,
            **in_columns(),
        )
        self._consumer = await self.add_async_context(consumer)
        self._consumer.subscribe([settings.topic("events"), settings.topic("ledger")], listener=self)

    async def on_stop(self) -> None:
        await self._commit_briefly()

    async def on_partitions_revoked(self, revoked: set[TopicPartition]) -> None:
        await self._commit_briefly()
        self._done = {}
        self._resources.health.unready["intake"] = "joining the consumer group"

    def on_partitions_assigned(self, assigned: set[TopicPartition]) -> None:
        # aiokafka only logs what a listener raises, so the checks that may refuse are made elsewhere.
        for partition in assigned:
            self._consumer.pause(partition)
            self._consumer.seek(partition, 0)
        self._reassigned.set()

    @Service.task
    async def _follow_assignments(self) -> None:
        settings = self._resources.settings
        while await self._reassigned.wait():
            self._reassigned.clear()
            assigned = self._consumer.assignment()
            self._owner.own({each.partition for each in assigned if each.topic == settings.topic("ledger")})
            events = [each for each in assigned if each.topic == settings.topic("events")]
            starts = await retry(partial(sources.where_to_start, self._resources, events), math.inf)
            if not self._reassigned.is_set() and self._consumer.assignment() >= set(events):
                self._read_from(starts)
                self._resources.health.unready.pop("intake", None)

    @Service.task
    async def _read_events(self) -> None:
        while not self.should_stop:
            try:
                records = await self._consumer.getmany(timeout_ms=500, max_records=EVENTS_PER_POLL)
            except OffsetOutOfRangeError as error:
                (lost,) = error.args
                starts = await retry(partial(sources.skip_expired, self._resources, lost), math.inf)
                self._read_from({each: start for each, start in starts.items() if each in self._done})
                records = {}
            except InvalidSessionTimeoutError:
                bounds = "group.min.session.timeout.ms and group.max.session.timeout.ms"
                raise InputError(f"REPUTATION_SESSION_SECONDS: keep within the brokers' {bounds}") from None
            if sum(map(len, records.values())) == EVENTS_PER_POLL:
                self._resources.pacer.note_backlog()
            positions = {partition: await self._consumer.position(partition) for partition in [*self._done]}
            self._acknowledged.clear()
            await self._channel.put(PolledEvents(records, positions))
            await self._acknowledged.wait()  # A poll made now would only queue, while newer events gather.

    def acknowledge(self, polled: PolledEvents) -> None:
        for partition, position in polled.positions.items():
            if partition in self._done:
                self._done[partition] = position
        self._acknowledged.set()

    async def _commit_briefly(self) -> None:
        """Missing a commit is harmless: the same events are read again, and dropped."""
        if self._committing is None or self._committing.done():
            self._committing = asyncio.create_task(self._commit())
        await asyncio.wait([self._committing], timeout=2)

    async def _commit(self) -> None:
        """Intake resumes from these offsets. The ledger's are committed only so that lag tools work."""
        ledger, generation = self._resources.topics.ledger, str(self._resources.settings.events_generation)
        applied = {ledger[each]: shard.replica.position.offset for each, shard in self._owner.shards.items()}
        offsets, assigned = self._done | applied, self._consumer.assignment()
        if mine := {each: (offset, generation) for each, offset in offsets.items() if each in assigned}:
            with suppress(KafkaError, IllegalStateError):
                await self._consumer.commit(mine)

    @Service.task
    async def _keep_committing(self) -> None:
        """Promptly when intake has moved, since `send --wait` goes by these offsets."""
        committed = dict(self._done)
        for tick in count():
            await asyncio.sleep(COMMIT_SECONDS)
            if committed != self._done or tick % 10 == 0:
                committed = dict(self._done)
                await self._commit_briefly()

    @Service.task
    async def _watch_lag(self) -> None:
        """A fatal group error can leave a consumer alive and idle. Lag with no progress gives it away."""
        health, before = self._resources.health, dict(self._done)
        health.check_in("intake")
        while not self.should_stop:
            await asyncio.sleep(1)
            done = dict(self._done)
            try:
                with health.waiting("Kafka to answer"):
                    ends = await self._resources.probe.end_offsets(list(done))
            except KafkaError as error:
                health.unready["Kafka"] = str(error)
                continue
            health.unready.pop("Kafka", None)
            lag = sum(max(0, ends[each] - at) for each, at in done.items())
            metrics.EVENT_LAG.set(lag + self._behind_open_transactions(ends))
            if done != before or (lag == 0 and "intake" not in health.unready):
                health.check_in("intake")
            before = done

    def _behind_open_transactions(self, ends: dict[TopicPartition, int]) -> int:
        """These events are unread too, but nobody can read them yet, so they show no stall."""
        own = ends.keys() & self._consumer.assignment()
        return sum(max(0, (self._consumer.highwater(each) or 0) - ends[each]) for each in own)

    def _read_from(self, starts: dict[TopicPartition, int]) -> None:
        for partition, start in starts.items():
            self._consumer.seek(partition, start)
            self._consumer.resume(partition)
        self._done |= starts
