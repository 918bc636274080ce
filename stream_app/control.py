"""Commands to boards. They go straight to the ledger, so producers of events cannot give them."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from aiokafka import AIOKafkaProducer

from reputation.errors import InputError, ReputationError
from reputation.events import limits
from state.activity import read_reports
from state.journal import read_head
from state.position import Position
from state.scoreboard.layout import Summary
from state.scoreboard.read import read_summary
from state.store import Store
from stream_app.kafka import clients
from stream_app.kafka.topics import Topics, ensure_topics
from stream_app.ledger.records import Command, Delete, Refresh
from stream_app.ledger.topic import Ledger
from stream_app.redis_client import open_store
from stream_app.settings import Settings

POLL_SECONDS = 0.02
PATIENCE_SECONDS = 60
"""How long to wait for a board that has no worker. One that has is waited for as long as it takes."""
STALE_REPORT_SECONDS = 3
"""A failure that is reported sooner than this may be from before the command."""
COMMANDS_AT_ONCE = 16


@dataclass(frozen=True)
class Control:
    settings: Settings
    topics: Topics
    store: Store
    producer: AIOKafkaProducer
    ledger: Ledger
    _turns: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(COMMANDS_AT_ONCE))

    async def give(self, command: Command) -> Summary | None:
        """Returns once the board's scores reflect the command: its summary, or None if it was deleted."""
        for name in ("board", "rater", "item"):
            _check_id(name, getattr(command, name, None))
        board = command.board

        async def scored() -> bool:
            if summary := await read_summary(self.store, board):
                return summary.offset > offset
            return command == Delete(board)

        async with self._turns:
            offset = await self.ledger.append(self.producer, self.ledger.partition_of(board), command)
            position = await self._reach(board, lambda position: position.offset > offset)
            if offset in position.refusals:
                raise InputError(position.refusals[offset])
            await self._wait(board, scored, watch_passes=True)
            return await read_summary(self.store, board)

    async def settle(self, sent: Mapping[str, Mapping[int, int]]) -> None:
        """Returns once the scores include each board's events, up to these offsets by partition."""

        async def settle_board(board: str, offsets: Mapping[int, int]) -> None:
            last = {(self.settings.events_generation, number): offset for number, offset in offsets.items()}
            async with self._turns:
                await self._reach(
                    board, lambda at: all(at.watermarks.get(each, -1) >= last[each] for each in last)
                )
            await self.give(Refresh(board))

        await asyncio.gather(*(settle_board(board, offsets) for board, offsets in sent.items()))

    async def _reach(self, board: str, far_enough: Callable[[Position], bool]) -> Position:
        partition = self.ledger.partition_of(board)

        async def reached() -> bool:
            return far_enough((await read_head(self.store, partition)).position)

        await self._wait(board, reached)
        return (await read_head(self.store, partition)).position

    async def _wait(
        self, board: str, done: Callable[[], Awaitable[bool]], watch_passes: bool = False
    ) -> None:
        started = last_owned = time.monotonic()
        while not await done():
            now = time.monotonic()
            for report in await read_reports(self.store, [self.ledger.partition_of(board)]):
                last_owned = now
                if watch_passes and board in report.failures and now - started > STALE_REPORT_SECONDS:
                    raise ReputationError(f"the pass for board {board!r} failed: {report.failures[board]}")
            if now - last_owned > PATIENCE_SECONDS:
                raise ReputationError(
                    f"no worker has taken board {board!r} in {PATIENCE_SECONDS} s. What was sent is kept, "
                    "and takes effect when one runs: see `reputation up` or `reputation worker`"
                )
            await asyncio.sleep(POLL_SECONDS)


@asynccontextmanager
async def open_control(settings: Settings) -> AsyncIterator[Control]:
    async with open_store(settings) as store:
        await store.redis.ping()
        topics = await ensure_topics(settings)
        ledger = Ledger(settings, topics.ledger)
        await ledger.verify({})
        async with clients.producer(settings, compression_type="snappy") as producer:
            yield Control(settings, topics, store, producer, ledger)


def _check_id(name: str, id_: str | None) -> None:
    if id_ is not None and not (
        0 < len(id_) <= limits.ID_LENGTH and id_.encode(errors="ignore").decode() == id_
    ):
        raise InputError(f"the {name}'s id must be 1 to {limits.ID_LENGTH} characters of Unicode text")
