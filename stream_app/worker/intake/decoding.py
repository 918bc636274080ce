"""Turns polled messages into a batch of events, and the rejections among them."""

import time
from itertools import chain

import numpy as np

from reputation.model.admission import decode_batch
from stream_app.kafka.fingerprints import fingerprint
from stream_app.ledger.records import Events, Round
from stream_app.settings import Settings
from stream_app.worker.runtime.channels import PolledEvents
from stream_app.worker.runtime.rejected import RejectedEvent


def decode_events(settings: Settings, polled: PolledEvents) -> tuple[Events, list[RejectedEvent]]:
    records = list(chain.from_iterable(polled.records.values()))
    messages = [record.value or b"" for record in records]
    now, stamped = time.time(), np.array([record.timestamp for record in records], float) / 1000
    arrival = np.where(stamped > 0, stamped, now)  # Kafka writes -1 for a producer that gave no timestamp.
    offset = np.array([record.offset for record in records])
    source = np.repeat([each.partition for each in polled.records], list(map(len, polled.records.values())))
    batch, rows, rejections = decode_batch(messages, arrival, now)

    last_read = {where.partition: fingerprint(each[-1]) for where, each in polled.records.items()}
    known = Round(settings.events_generation, last_read, settings.default_scale, float(arrival.min()))
    rejected = [
        RejectedEvent(why, int(source[why.row]), int(offset[why.row]), messages[why.row])
        for why in rejections
    ]
    return Events(
        batch.with_columns(source=source[rows].astype(np.int32), offset=offset[rows]), known
    ), rejected
