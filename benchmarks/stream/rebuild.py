"""Catching up on a ledger that a quiet stream has left, with a record for each event."""

import time

import numpy as np

from benchmarks.stream.backlog import NEVER, Drain, drain
from benchmarks.stream.contenders import OURS, running
from benchmarks.stream.feeding import Feeder
from benchmarks.stream.workloads import Workload, workload
from reputation.model.admission import decode_batch
from state.position import Fingerprint
from stream_app.kafka import clients
from stream_app.kafka.topics import find_topics
from stream_app.ledger.records import Events, Round
from stream_app.ledger.topic import LedgerTopic
from stream_app.stack.local import Stack

EARLIER_TOPIC = -1
"""The events claim to come from this generation of the events topic, so the worker does not look for them."""


async def catch_up(stack: Stack, size: int) -> Drain:
    async with running(stack, OURS, refresh_seconds=NEVER) as contender:
        return await drain(contender, workload(size), send=_append_one_by_one)


async def _append_one_by_one(feeder: Feeder, events: Workload) -> None:
    """As intake would, had each come by itself."""
    settings, now, offset = feeder.contender.settings, time.time(), np.arange(len(events))
    ledger = LedgerTopic(settings, (await find_topics(settings, "ledger")).ledger)
    batch = decode_batch(events.events["message"].to_list(), np.full(len(events), now), now).batch
    batch = batch.with_columns(source=events.events["partition"].to_numpy().astype(np.int32), offset=offset)
    async with clients.producer(settings, compression_type="snappy") as producer:
        for row, source in enumerate(batch.source.tolist()):
            known = Round(EARLIER_TOPIC, {source: Fingerprint(row, 2**32 - 1)}, settings.default_scale, now)
            one = Events(batch.take(offset[row : row + 1]), known)
            await ledger.append_events(producer, ledger.partition_of(batch.board[row]), one)
