"""Stops a worker that has stalled, or whose topics have been changed under it."""

import asyncio
import logging

from aiokafka.errors import KafkaError

from reputation.errors import ReputationError
from state.errors import UnsafeError
from stream_app.kafka.topics import find_topics
from stream_app.worker import sources
from stream_app.worker.services import Services

log = logging.getLogger(__name__)

TOPIC_CHECK_SECONDS = 10


async def keep_watch(services: Services) -> None:
    await asyncio.gather(_watch_for_stalls(services), _watch_topics(services))


async def _watch_for_stalls(services: Services) -> None:
    suspect = False
    while True:
        await asyncio.sleep(3)
        stalls = services.health.stalls()
        if stalls and suspect:  # Twice running, since all looks stalled just after the process was paused.
            raise ReputationError(f"the worker has stalled: {'; '.join(stalls)}")
        suspect = bool(stalls)


async def _watch_topics(services: Services) -> None:
    while True:
        await asyncio.sleep(TOPIC_CHECK_SECONDS)
        try:
            was, now = services.topics.ledger, (await find_topics(services.settings, "ledger")).ledger
            if len(now) != len(was):
                raise UnsafeError(
                    f"the partition count of {was[0].topic} has changed from {len(was)} to {len(now)}"
                )
            await services.ledger.verify({})
            await sources.verify(services)
        except UnsafeError:
            raise
        except (KafkaError, ReputationError) as error:
            log.warning("could not check the topics: %s", error)
