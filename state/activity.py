"""What the workers are doing, for `status` and the web. None of it is needed to rebuild a board."""

from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

import msgspec

from reputation.events.updates import Version
from state.store import Store

REPORT_SECONDS = 5
"""A partition whose owner has not reported for this long has none."""
RECENT_REJECTIONS = 50


class OwnerReport(msgspec.Struct):
    """From the owner of one ledger partition."""

    partition: int
    worker: str
    epoch: int
    ledger_lag: int
    """Ledger records, each a batch of events, still to apply."""
    waiting: dict[str, float]
    """The boards with changes that their scores do not include, and since when, in Unix seconds."""
    failures: dict[str, str]
    """The boards whose last pass failed, and why."""
    offset: int = 0
    """`waiting` and `failures` account for the ledger up to here."""
    problems: list[str] = []
    """Why the worker is not ready, as its `/readyz` has it."""


class RejectionNote(msgspec.Struct):
    time: float
    cause: str
    reason: str
    event: str
    """Its beginning."""


class Updates(msgspec.Struct, array_like=True):
    """Messages that were just sent to the `live` or the `scores` topic. A value of None is a tombstone."""

    topic: str
    version: Version
    keys: list[bytes]
    values: list[bytes | None]


async def report(store: Store, owner: OwnerReport) -> None:
    await store.redis.set(store.key("owner", owner.partition), msgspec.json.encode(owner), ex=REPORT_SECONDS)


async def read_reports(store: Store, partitions: Sequence[int]) -> list[OwnerReport]:
    reports = await store.redis.mget([store.key("owner", partition) for partition in partitions])
    return [msgspec.json.decode(each, type=OwnerReport) for each in reports if each]


async def note_rejections(store: Store, causes: Counter[str], recent: Sequence[RejectionNote]) -> None:
    pipeline = store.redis.pipeline(transaction=False)
    for cause, count in causes.items():
        pipeline.hincrby(store.key("rejections"), cause, count)
    pipeline.lpush(store.key("rejections", "recent"), *map(msgspec.json.encode, recent))
    pipeline.ltrim(store.key("rejections", "recent"), 0, RECENT_REJECTIONS - 1)
    await pipeline.execute()


async def read_rejections(store: Store) -> tuple[dict[str, int], list[RejectionNote]]:
    """The count for each cause, and the latest few, newest first."""
    counts = await store.redis.hgetall(store.key("rejections"))
    recent = await store.redis.lrange(store.key("rejections", "recent"), 0, -1)
    notes = [msgspec.json.decode(note, type=RejectionNote) for note in recent]
    return {cause.decode(): int(count) for cause, count in sorted(counts.items())}, notes


async def broadcast(store: Store, updates: Updates) -> None:
    await store.redis.publish(store.key("updates"), msgspec.msgpack.encode(updates))


@asynccontextmanager
async def listen(store: Store) -> AsyncIterator[AsyncIterator[Updates]]:
    """Updates from now on, at most once. The Kafka topics are the ones that miss nothing."""
    async with store.redis.pubsub(ignore_subscribe_messages=True) as channel:
        await channel.subscribe(store.key("updates"))
        yield (msgspec.msgpack.decode(message["data"], type=Updates) async for message in channel.listen())
