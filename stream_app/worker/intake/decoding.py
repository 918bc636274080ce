"""Turns polled messages into ledger records, one for each partition that their boards belong to."""

import time
from collections.abc import Iterator
from itertools import chain

import numpy as np

from reputation.model.admission import decode_batch
from stream_app.kafka.fingerprints import fingerprint
from stream_app.ledger.records import Events, Round
from stream_app.ledger.topic import LedgerTopic
from stream_app.settings import Settings
from stream_app.worker.runtime.channels import PolledEvents
from stream_app.worker.runtime.rejected import RejectedEvent


def decode_events(settings: Settings, polled: PolledEvents) -> tuple[Events, list[RejectedEvent]]:
    records = list(chain.from_iterable(polled.records.values()))
    messages = [record.value or b"" for record in records]
    arrival = np.array([record.timestamp for record in records]) / 1000
    offset = np.array([record.offset for record in records])
    source = np.repeat([each.partition for each in polled.records], list(map(len, polled.records.values())))
    batch, rows, rejections = decode_batch(messages, arrival, now=time.time())

    last_read = {where.partition: fingerprint(each[-1]) for where, each in polled.records.items()}
    known = Round(settings.events_generation, last_read, settings.default_scale, float(arrival.min()))
    rejected = [
        RejectedEvent(why, int(source[why.row]), int(offset[why.row]), messages[why.row])
        for why in rejections
    ]
    return Events(
        batch.with_columns(source=source[rows].astype(np.int32), offset=offset[rows]), known
    ), rejected


def split_by_partition(ledger: LedgerTopic, events: Events) -> Iterator[tuple[int, Events]]:
    homes = [ledger.partition_of(board) for board in events.batch.board.names]
    home = np.array(homes)[events.batch.board.number]
    for partition in set(homes):
        yield partition, events.take((home == partition).nonzero()[0])
