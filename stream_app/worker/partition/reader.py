"""Reads one ledger partition for the board agent."""

import asyncio
from contextlib import aclosing

from state.errors import FencedError
from stream_app.ledger.records import Claim
from stream_app.ledger.topic import LedgerTopic
from stream_app.worker.runtime.channels import BatchChannel, LedgerEntries
from stream_app.worker.runtime.lease import Lease


async def keep_reading(ledger: LedgerTopic, lease: Lease, start: int, channel: BatchChannel) -> None:
    """Raises `FencedError` at a later owner's claim."""
    async with aclosing(ledger.read(lease.partition, start)) as polls:
        async for entries in polls:
            if lease.ended:
                return
            for place, record in entries:
                if isinstance(record, Claim) and place.offset > lease.epoch:
                    raise FencedError(f"{record.worker} has claimed it")
            if entries:
                await channel.put(LedgerEntries(lease, entries, applied := asyncio.Event()))
                await applied.wait()
