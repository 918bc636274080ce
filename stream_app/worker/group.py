"""The worker's place in the consumer group, which shares out the events topic and the ledger.

Events are read here. Ledger partitions stay paused: the group only says who owns them, and each shard
reads its own, from the offset that its state in Redis has reached.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from itertools import count
from typing import Self

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, TopicPartition
from aiokafka.coordinator.assignors.range import RangePartitionAssignor
from aiokafka.errors import IllegalStateError, KafkaError, OffsetOutOfRangeError

from stream_app.kafka import clients
from stream_app.worker import metrics, sources
from stream_app.worker.intake import Run
from stream_app.worker.owner import Owner
from stream_app.worker.services import Services

COMMIT_SECONDS = 0.25
EVENTS_PER_RUN = 10_000


class Group(ConsumerRebalanceListener):  # type: ignore[misc]
    def __init__(self, services: Services, consumer: AIOKafkaConsumer, owner: Owner) -> None:
        self._services, self._consumer, self._owner = services, consumer, owner
        self._reassigned = asyncio.Event()
        self._committing: asyncio.Task[None] | None = None
        self._done: dict[TopicPartition, int] = {}
        """For each partition being read, the offset up to which the ledger has its events."""

    @classmethod
    @asynccontextmanager
    async def join(cls, services: Services, owner: Owner) -> AsyncIterator[Self]:
        settings = services.settings
        async with clients.consumer(
            settings,
            group_id=settings.prefix,
            partition_assignment_strategy=[RangePartitionAssignor],
            session_timeout_ms=int(settings.session_seconds * 1000),
            heartbeat_interval_ms=int(settings.session_seconds * 100),
            fetch_max_bytes=2 << 20,
            fetch_max_wait_ms=200,
            metadata_max_age_ms=30_000,
        ) as consumer:
            group = cls(services, consumer, owner)
            consumer.subscribe([settings.topic("events"), settings.topic("ledger")], listener=group)
            yield group
            await group.commit()

    async def on_partitions_revoked(self, revoked: set[TopicPartition]) -> None:
        await self.commit()
        self._done = {}
        self._services.health.unready["intake"] = "joining the consumer group"

    def on_partitions_assigned(self, assigned: set[TopicPartition]) -> None:
        # aiokafka only logs what a listener raises, so the checks that may refuse are made elsewhere.
        for partition in assigned:
            self._consumer.pause(partition)
            self._consumer.seek(partition, 0)
        self._reassigned.set()

    async def follow_assignments(self) -> None:
        settings = self._services.settings
        while await self._reassigned.wait():
            self._reassigned.clear()
            assigned = self._consumer.assignment()
            self._owner.own({each.partition for each in assigned if each.topic == settings.topic("ledger")})
            events = [each for each in assigned if each.topic == settings.topic("events")]
            starts = await sources.where_to_start(self._services, events)
            if not self._reassigned.is_set() and self._consumer.assignment() >= set(events):
                self._read_from(starts)
                self._services.health.unready.pop("intake", None)

    async def poll(self) -> Run:
        try:
            records = await self._consumer.getmany(timeout_ms=500, max_records=EVENTS_PER_RUN)
        except OffsetOutOfRangeError as error:
            (lost,) = error.args
            starts = await sources.skip_expired(self._services, lost)
            self._read_from(
                {partition: start for partition, start in starts.items() if partition in self._done}
            )
            records = {}
        if sum(map(len, records.values())) == EVENTS_PER_RUN:
            self._services.pace.note_backlog()
        return Run(
            records, {partition: await self._consumer.position(partition) for partition in [*self._done]}
        )

    def acknowledge(self, run: Run) -> None:
        for partition, position in run.positions.items():
            if partition in self._done:
                self._done[partition] = position

    async def commit(self) -> None:
        """Waits only briefly. Missing one is harmless: the same events are read again, and dropped."""
        if self._committing is None or self._committing.done():
            self._committing = asyncio.create_task(self._commit())
        await asyncio.wait([self._committing], timeout=2)

    async def _commit(self) -> None:
        """Intake resumes from these offsets. The ledger's are committed only so that lag tools work."""
        ledger, generation = self._services.topics.ledger, str(self._services.settings.events_generation)
        offsets = self._done | {ledger[each]: at for each, at in self._owner.offsets().items()}
        if mine := offsets.keys() & self._consumer.assignment():
            with suppress(KafkaError, IllegalStateError):
                await self._consumer.commit(
                    {partition: (offsets[partition], generation) for partition in mine}
                )

    async def keep_committing(self) -> None:
        """Promptly when intake has moved, since `send --wait` goes by these offsets."""
        committed = dict(self._done)
        for tick in count():
            await asyncio.sleep(COMMIT_SECONDS)
            if committed != self._done or tick % 10 == 0:
                committed = dict(self._done)
                await self.commit()

    async def watch_lag(self) -> None:
        """A fatal group error can leave a consumer alive and idle. Lag with no progress gives it away."""
        health, before = self._services.health, dict(self._done)
        health.check_in("intake")
        while True:
            await asyncio.sleep(1)
            done = dict(self._done)
            try:
                ends = await self._services.probe.end_offsets(list(done))
            except KafkaError as error:
                health.unready["Kafka"] = str(error)
                continue
            health.unready.pop("Kafka", None)
            metrics.EVENT_LAG.set(lag := sum(max(0, ends[each] - at) for each, at in done.items()))
            if done != before or (lag == 0 and "intake" not in health.unready):
                health.check_in("intake")
            before = done

    def _read_from(self, starts: dict[TopicPartition, int]) -> None:
        for partition, start in starts.items():
            self._consumer.seek(partition, start)
            self._consumer.resume(partition)
        self._done |= starts
