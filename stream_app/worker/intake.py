"""Intake: decodes a run of events, and deals them out to their boards' ledger partitions."""

import asyncio
import time
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
from aiokafka import ConsumerRecord, TopicPartition

from reputation.events.decode import decode_batch
from stream_app.kafka.fingerprints import fingerprint
from stream_app.ledger.records import Events, Round
from stream_app.ledger.topic import LedgerTopic
from stream_app.worker import metrics
from stream_app.worker.rejected import Rejected
from stream_app.worker.services import Services


class Run(NamedTuple):
    """What one poll of the events topic brought."""

    records: dict[TopicPartition, list[ConsumerRecord]]
    positions: dict[TopicPartition, int]
    """Where reading goes on. Transactions leave gaps, so that can be well past the last record."""


async def take_in(services: Services, run: Run) -> None:
    """Returns once Kafka has acknowledged all of it.

    Nothing later may be sent before then: were an earlier row lost, its retry would look like a repeat.
    """
    if not run.records:
        return
    events, rejected = _decode(services, run)
    appends = [
        services.ledger.append(services.ledger_producer, partition, share)
        for partition, share in _deal(services.ledger, events)
    ]
    await asyncio.gather(*appends, services.rejected.send(rejected))
    metrics.EVENTS_READ.inc(len(events.batch) + len(rejected))


def _decode(services: Services, run: Run) -> tuple[Events, list[Rejected]]:
    records = list(chain.from_iterable(run.records.values()))
    messages = [record.value or b"" for record in records]
    arrival = np.array([record.timestamp for record in records]) / 1000
    offset = np.array([record.offset for record in records])
    source = np.repeat(
        [where.partition for where in run.records], [len(each) for each in run.records.values()]
    )
    batch, rows, rejections = decode_batch(messages, arrival, now=time.time())

    last_read = {where.partition: fingerprint(each[-1]) for where, each in run.records.items()}
    settings = services.settings
    known = Round(settings.events_generation, last_read, settings.default_scale, float(arrival.min()))
    rejected = [
        Rejected(why, int(source[why.row]), int(offset[why.row]), messages[why.row]) for why in rejections
    ]
    return Events(batch, source[rows], offset[rows], known), rejected


def _deal(ledger: LedgerTopic, events: Events) -> Iterator[tuple[int, Events]]:
    homes = [ledger.partition_of(board) for board in events.batch.boards]
    home = np.array(homes)[events.batch.board]
    for partition in set(homes):
        yield partition, events.take((home == partition).nonzero()[0])
