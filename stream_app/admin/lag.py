"""Keeps count of the events that no worker has read. Only Kafka knows that, above all when none runs."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from reputation.errors import ReputationError
from stream_app.kafka import clients
from stream_app.kafka.offsets import TO_THE_END, event_lag
from stream_app.kafka.topics import survey_topics
from stream_app.settings import Settings

log = logging.getLogger(__name__)

COUNT_SECONDS = 1
GOOD_FOR_SECONDS = 5
FIRST_COUNT_SECONDS = 15


class EventLag:
    def __init__(self) -> None:
        self._count, self._good_until = 0, 0.0
        self.tried = asyncio.Event()
        self.is_new = False
        """There are not even topics, so an empty Redis has lost nothing."""

    @property
    def count(self) -> int | None:
        """None while Kafka does not answer."""
        return self._count if time.monotonic() < self._good_until else None

    async def keep_counting(self, settings: Settings) -> None:
        while True:
            try:
                async with clients.consumer(settings, **TO_THE_END) as consumer:
                    while True:
                        topics = await survey_topics(consumer.connections, settings, "events")
                        self.is_new = not (topics.events or topics.ledger)
                        self._count = await event_lag(consumer, settings.prefix, topics.events)
                        self._good_until = time.monotonic() + GOOD_FOR_SECONDS
                        self.tried.set()
                        await asyncio.sleep(COUNT_SECONDS)
            except ReputationError as error:
                if self._good_until or not self.tried.is_set():
                    log.warning("cannot count the unread events: %s", error)
                self._good_until = 0
                self.tried.set()
            await asyncio.sleep(COUNT_SECONDS)


@asynccontextmanager
async def counting_lag(settings: Settings) -> AsyncIterator[EventLag]:
    """In the background, so that nobody who asks has to wait for Kafka."""
    lag = EventLag()
    counting = asyncio.create_task(lag.keep_counting(settings))
    try:
        with suppress(TimeoutError):
            await asyncio.wait_for(lag.tried.wait(), FIRST_COUNT_SECONDS)
        yield lag
    finally:
        while not counting.done():  # aiokafka now and then swallows a cancellation.
            counting.cancel()
            await asyncio.wait([counting], timeout=COUNT_SECONDS)
