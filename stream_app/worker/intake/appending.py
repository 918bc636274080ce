"""Appends a batch of events to the ledger partitions that their boards belong to."""

import asyncio

import numpy as np

from reputation.events.rejection import Cause, Rejection
from stream_app.ledger.records import Events
from stream_app.worker.runtime.rejected import RejectedEvent
from stream_app.worker.runtime.resources import Resources

_TOO_LARGE = Rejection(0, Cause.OVERSIZED, "the event is more than the ledger's max.message.bytes allows")


async def append_events(resources: Resources, events: Events) -> None:
    """Returns once Kafka has each of them: in the ledger or, if it is too large for that, as a rejection."""

    async def append(partition: int) -> None:
        share = events.take((home == partition).nonzero()[0])
        with resources.health.waiting_to_write(ledger.partitions[partition]):
            too_large = await ledger.append_events(resources.ledger_producer, partition, share)
        await resources.rejected.send([RejectedEvent.among(each, _TOO_LARGE) for each in too_large])

    ledger = resources.ledger
    homes = [ledger.partition_of(board) for board in events.batch.board.names]
    home = np.array(homes)[events.batch.board.number]
    await asyncio.gather(*map(append, set(homes)))
