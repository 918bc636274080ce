"""Sends the events that could not be used to the rejected topic."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import msgspec

from reputation.events.rejection import Rejection
from state import activity
from stream_app.kafka.clients import send_all
from stream_app.kafka.configs import message_bytes
from stream_app.kafka.internals.clients import Message, Producer
from stream_app.kafka.topics import Topics
from stream_app.ledger.records import Events
from stream_app.worker.runtime import metrics
from stream_app.worker.runtime.health import Health
from stream_app.worker.runtime.notices import Notices

REASON_LENGTH, EXCERPT_BYTES = 2000, 300


class RejectedEvent(NamedTuple):
    why: Rejection
    partition: int
    offset: int
    event: bytes

    @classmethod
    def among(cls, events: Events, why: Rejection) -> Self:
        """One that has been decoded, as the worker read it."""
        batch, row = events.batch, why.row
        return cls(why, int(batch.source[row]), int(batch.offset[row]), msgspec.json.encode(batch.event(row)))


@dataclass(frozen=True)
class RejectedTopic:
    producer: Producer
    topics: Topics
    notices: Notices
    health: Health

    async def send(self, rejected: Sequence[RejectedEvent]) -> None:
        """Returns once Kafka has them all."""
        if not rejected:
            return
        to = self.topics.rejected[0]
        with self.health.waiting_to_write(to):
            room = await message_bytes(self.producer, to.topic)
            await send_all(self.producer, to, (self._message(each, room) for each in rejected))
        causes: Counter[str] = Counter(each.why.cause.value for each in rejected)
        for cause, count in causes.items():
            metrics.REJECTIONS.labels(cause).inc(count)
        recent = [_note(each) for each in rejected[-activity.RECENT_REJECTIONS :]]
        self.notices.post(activity.note_rejections, causes, recent)

    def _message(self, rejected: RejectedEvent, room: int) -> Message:
        """An event that is too large for the topic is cut short."""
        why, partition, offset, event = rejected
        source = {"topic": self.topics.events[0].topic, "partition": partition, "offset": offset}
        fields = {"reason": why.reason[:REASON_LENGTH], "cause": why.cause, **source}
        headers = [(name, str(value).encode()) for name, value in fields.items()]
        room -= sum(len(value) for _, value in headers)
        return msgspec.json.encode(list(source.values())), event[:room], headers


def _note(rejected: RejectedEvent) -> activity.RejectionNote:
    why, excerpt = rejected.why, rejected.event[:EXCERPT_BYTES].decode(errors="replace")
    return activity.RejectionNote(time.time(), why.cause.value, why.reason[:REASON_LENGTH], excerpt)
