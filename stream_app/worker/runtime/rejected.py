"""Sends the events that could not be used to the rejected topic."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import msgspec
from aiokafka import AIOKafkaProducer

from reputation.events.rejection import Rejection
from state import activity
from stream_app.kafka.clients import MESSAGE_BYTES, Message, send_all
from stream_app.kafka.topics import Topics
from stream_app.worker.runtime import metrics
from stream_app.worker.runtime.notices import Notices

REASON_LENGTH, EXCERPT_BYTES = 2000, 300


class RejectedEvent(NamedTuple):
    why: Rejection
    partition: int
    offset: int
    event: bytes


@dataclass(frozen=True)
class RejectedTopic:
    producer: AIOKafkaProducer
    topics: Topics
    notices: Notices

    async def send(self, rejected: Sequence[RejectedEvent]) -> None:
        """Returns once Kafka has them all."""
        if not rejected:
            return
        await send_all(self.producer, self.topics.rejected[0], map(self._message, rejected))
        causes: Counter[str] = Counter(each.why.cause.value for each in rejected)
        for cause, count in causes.items():
            metrics.REJECTIONS.labels(cause).inc(count)
        recent = [_note(each) for each in rejected[-activity.RECENT_REJECTIONS :]]
        self.notices.post(activity.note_rejections, causes, recent)

    def _message(self, rejected: RejectedEvent) -> Message:
        why, partition, offset, event = rejected
        source = {"topic": self.topics.events[0].topic, "partition": partition, "offset": offset}
        fields = {"reason": why.reason[:REASON_LENGTH], "cause": why.cause, **source}
        headers = [(name, str(value).encode()) for name, value in fields.items()]
        return msgspec.json.encode(list(source.values())), event[:MESSAGE_BYTES], headers


def _note(rejected: RejectedEvent) -> activity.RejectionNote:
    why, excerpt = rejected.why, rejected.event[:EXCERPT_BYTES].decode(errors="replace")
    return activity.RejectionNote(time.time(), why.cause.value, why.reason[:REASON_LENGTH], excerpt)
