"""Turns polled messages into a batch of events, and the rejections among them."""

import time
from contextlib import suppress

import numpy as np

from reputation.events.messages import Messages
from reputation.model.admission import decode_batch
from stream_app.kafka.fingerprints import fingerprint
from stream_app.kafka.internals.batches import UnusualError, locate_records
from stream_app.ledger.records import Events, Round
from stream_app.settings import Settings
from stream_app.worker.runtime.channels import PolledEvents
from stream_app.worker.runtime.rejected import RejectedEvent


def warm_up_intake() -> None:
    """Compiles, or loads from the cache, the loops that intake needs, so that no event waits for that."""
    with suppress(UnusualError):
        locate_records(b"")
    decode_batch([b'{"rater": 1, "item": 1, "value": 1}', b""], np.zeros(2), 0)


def decode_events(settings: Settings, polled: PolledEvents) -> tuple[Events, list[RejectedEvent]]:
    records = list(polled.records.values())
    messages = Messages.join([each.values for each in records])
    now, stamped = time.time(), np.concatenate([each.timestamp for each in records]) / 1000
    arrival = np.where(stamped > 0, stamped, now)  # Kafka writes -1 for a producer that gave no timestamp.
    offset = np.concatenate([each.offset for each in records])
    source = np.repeat([each.partition for each in polled.records], list(map(len, records)))
    batch, rows, rejections = decode_batch(messages, arrival, now)

    last_read = {where.partition: fingerprint(each.last) for where, each in polled.records.items()}
    known = Round(settings.events_generation, last_read, settings.default_scale, float(arrival.min()))
    rejected = [
        RejectedEvent(why, int(source[why.row]), int(offset[why.row]), messages[why.row])
        for why in rejections
    ]
    return Events(
        batch.with_columns(source=source[rows].astype(np.int32), offset=offset[rows]), known
    ), rejected
