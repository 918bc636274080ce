"""Events on their way to Kafka. Those that arrive while one batch is in flight make up the next."""

import asyncio
from collections import defaultdict
from contextlib import AsyncExitStack
from functools import cache
from itertools import chain, repeat

from aiokafka import TopicPartition
from aiokafka.errors import KafkaError

from reputation.errors import InputError, ReputationError
from reputation.events.decode import decode_event
from reputation.events.types import Event
from stream_app.kafka import clients
from stream_app.kafka.clients import BATCH_BYTES, NO_HEADERS, send_all
from stream_app.kafka.configs import topic_limit
from stream_app.kafka.topics import ensure_topics
from stream_app.settings import Settings

PATIENCE_SECONDS = 60
FRAMING_BYTES = 256
"""What Kafka adds to a message that is alone in its batch, with room to spare."""


class UnconfirmedError(ReputationError):
    """Kafka may or may not have `events`. Each states its time, so sending them again does no harm."""

    def __init__(self, events: list[Event], cause: str) -> None:
        problem = f"Kafka has not confirmed the last {len(events):,} events ({cause})"
        super().__init__(f"{problem}: connect, and send this error's `events` again")
        self.events = events


class Outbox:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._resources, self._opening = settings, AsyncExitStack(), asyncio.Lock()
        self._is_open = False
        self._waiting: defaultdict[str, list[bytes]] = defaultdict(list)
        self._bytes = 0
        self._sending: asyncio.Task[None] | None = None
        self._failure: ReputationError | None = None
        self.sent: dict[str, dict[int, int]] = {}
        """Each board's last acknowledged offset, by partition."""

    @property
    def has_room(self) -> bool:
        return self._is_open and self._bytes < BATCH_BYTES

    def add(self, board: str, message: bytes) -> None:
        """Call `make_room` first, unless it has room."""
        if self._failure:
            raise self._failure.with_traceback(None)
        if self._limit and len(message) + 4 * len(board) + FRAMING_BYTES > self._limit:
            raise InputError(
                f"the event is more than the topic's max.message.bytes of {self._limit:,} allows"
            )
        self._waiting[board].append(message)
        self._bytes += len(message)
        if self._sending is None:
            self._start()

    async def flush(self) -> None:
        """Returns once Kafka has everything added so far: the batch in flight, and the one after it."""
        for _ in range(2):
            await self._acknowledged()

    async def make_room(self) -> None:
        async with self._opening:
            if not (self._is_open or self._failure):
                await self._open()
        while not self.has_room:
            await self._acknowledged()

    async def close(self) -> None:
        """Gives up on whatever Kafka has not confirmed."""
        unconfirmed = self._failure or self._sending
        self._failure = self._failure or ReputationError("the client is closed")
        if unconfirmed and self._is_open:
            await self._producer.abandon()
        await self._resources.aclose()

    async def _open(self) -> None:
        """Not before the first event, since a client that only subscribes has no right to produce."""
        settings = self._settings
        self._partition_of = cache((await ensure_topics(settings, "events")).events_partition)
        async with AsyncExitStack() as opening:
            producer = clients.producer(settings, compression_type="snappy")
            self._producer = await opening.enter_async_context(producer)
            self._limit = await topic_limit(self._producer, settings.topic("events"))
            self._resources, self._is_open = opening.pop_all(), True

    async def _acknowledged(self) -> None:
        if self._sending:
            await asyncio.shield(self._sending)
        if self._failure:
            raise self._failure.with_traceback(None)

    def _start(self) -> None:
        self._sending = asyncio.create_task(self._send())

    async def _send(self) -> None:
        """A failure ends the outbox, since sending what follows it would leave a gap."""
        taken, self._waiting, self._bytes = self._waiting, defaultdict(list), 0
        shares: defaultdict[TopicPartition, dict[str, list[bytes]]] = defaultdict(dict)
        for board, messages in taken.items():
            shares[self._partition_of(board)][board] = messages
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                await asyncio.gather(*(self._send_share(*share) for share in shares.items()))
        except (KafkaError, TimeoutError) as error:
            unsure = chain(*taken.values(), *self._waiting.values())
            cause = str(error) or f"no answer in {PATIENCE_SECONDS} s"
            self._failure = UnconfirmedError(list(map(decode_event, unsure)), cause)
        self._sending = None
        if self._waiting and not self._failure:
            self._start()

    async def _send_share(self, to: TopicPartition, boards: dict[str, list[bytes]]) -> None:
        messages = chain.from_iterable(
            zip(repeat(board.encode()), each, repeat(NO_HEADERS)) for board, each in boards.items()
        )
        last = (await send_all(self._producer, to, messages))[-1][-1]
        self.sent.update({board: {to.partition: last} for board in boards})
