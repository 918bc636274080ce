"""Commands to boards. They go straight to the ledger, so producers of events cannot give them."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from itertools import product
from typing import TypeVar

from aiokafka import TopicPartition

from reputation.errors import InputError, ReputationError
from reputation.events.limits import check_id
from state.activity import OwnerReport, read_reports
from state.journal import read_head
from state.scoreboard.layout import Summary
from state.scoreboard.read import read_summary
from state.store import Store
from stream_app.kafka import clients
from stream_app.kafka.errors import KafkaUnavailableError, retry
from stream_app.kafka.internals.clients import Producer
from stream_app.kafka.offsets import committed_offsets
from stream_app.kafka.topics import Topics, ensure_topics
from stream_app.ledger.records import Command, Delete, Refresh
from stream_app.ledger.topic import LedgerTopic
from stream_app.redis_client import open_store
from stream_app.settings import Settings

Result = TypeVar("Result")

POLL_SECONDS = 0.02
PATIENCE_SECONDS = 60
"""How long to wait for a board that has no worker. One that has is waited for as long as it takes."""
COMMANDS_AT_ONCE = 16


@dataclass(frozen=True)
class Control:
    settings: Settings
    topics: Topics
    store: Store
    producer: Producer
    ledger: LedgerTopic
    _turns: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(COMMANDS_AT_ONCE))

    async def give(self, *commands: Command) -> Summary | None:
        """To one board. Returns once its scores reflect them: its summary, or None if it was deleted."""
        for command, name in product(commands, ("board", "rater", "item")):
            check_id(name, getattr(command, name, None))
        partition = self.ledger.partition_of(commands[0].board)
        async with self._turns:
            offsets = [await self._append(partition, command) for command in commands]
            async for _ in self._polling(partition):
                if (position := (await read_head(self.store, partition)).position).offset > offsets[-1]:
                    break
            for offset in sorted(position.refusals.keys() & offsets):
                raise InputError(position.refusals[offset])
            return await self._next_pass(commands[-1], partition, offsets[-1])

    async def settle(self, sent: Mapping[str, Mapping[int, int]]) -> None:
        """Returns once the scores include each board's events, up to these offsets by partition."""
        last: dict[TopicPartition, int] = {}
        for number, offset in sorted(place for offsets in sent.values() for place in offsets.items()):
            last[TopicPartition(self.settings.topic("events"), number)] = offset
        async for _ in self._polling(0):
            read = await committed_offsets(self.producer.connections, self.settings.prefix, list(last))
            if all(read.get(partition, 0) > offset for partition, offset in last.items()):
                break
        # The events are in the ledger now, so these commands come after them.
        await asyncio.gather(*(self.give(Refresh(board)) for board in sent))

    async def _append(self, partition: int, command: Command) -> int:
        return await confirmed(self.ledger.append(self.producer, partition, command), "the command")

    async def _next_pass(self, command: Command, partition: int, offset: int) -> Summary | None:
        board = command.board
        async for report in self._polling(partition):
            summary = await read_summary(self.store, board)
            if summary.offset > offset if summary else command == Delete(board):
                break
            if report and report.offset > offset:
                if board in report.failures:
                    raise ReputationError(f"the pass for board {board!r} failed: {report.failures[board]}")
                if not summary and board not in report.waiting:
                    break  # Somebody has deleted it since.
        return summary

    async def _polling(self, partition: int) -> AsyncIterator[OwnerReport | None]:
        """The latest report from a partition's owner, again and again, for as long as it has one."""
        last_owned = time.monotonic()
        while time.monotonic() - last_owned < PATIENCE_SECONDS:
            reports = await read_reports(self.store, [partition])
            last_owned = time.monotonic() if reports else last_owned
            yield reports[0] if reports else None
            await asyncio.sleep(POLL_SECONDS)
        raise ReputationError(
            f"no worker has answered in {PATIENCE_SECONDS} s. What was sent is kept, "
            "and takes effect when one runs: see `reputation up` or `reputation worker`"
        )


async def confirmed(write: Awaitable[Result], what: str) -> Result:
    """The producer would retry for ever."""
    try:
        return await asyncio.wait_for(write, PATIENCE_SECONDS)
    except TimeoutError:
        raise KafkaUnavailableError(
            f"Kafka has not confirmed {what} in {PATIENCE_SECONDS} s, so it may or may not take effect: "
            "see that enough replicas are in sync, and do it again"
        ) from None


@asynccontextmanager
async def open_control(settings: Settings) -> AsyncIterator[Control]:
    async with open_store(settings) as store:
        await store.redis.ping()
        topics = await ensure_topics(settings, "events", "ledger")
        ledger = LedgerTopic(settings, topics.ledger)
        await retry(lambda: ledger.verify({}))
        async with clients.producer(settings, compression_type="snappy") as producer:
            yield Control(settings, topics, store, producer, ledger)
