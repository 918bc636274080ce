"""The agents' channels, and the messages that go over them.

Faust's consumer spends longer on one message than the engine does on ten events. So readers of our own
poll Kafka, and a message to an agent is all that one poll brought.
"""

import asyncio
from typing import Any, NamedTuple

import faust
from aiokafka import TopicPartition
from mode.utils.queues import FlowControlEvent, ThrowableQueue

from stream_app.kafka.internals.columns import RecordColumns
from stream_app.ledger.merging import Entry
from stream_app.worker.runtime.lease import Lease


class PolledEvents(NamedTuple):
    records: dict[TopicPartition, RecordColumns]
    positions: dict[TopicPartition, int]
    """Where reading goes on. Transactions leave gaps, so that can be well past the last record."""


class LedgerEntries(NamedTuple):
    lease: Lease
    entries: list[Entry]
    applied: asyncio.Event
    """The agent's acknowledgement. It serves several partitions at once, so each reader waits for this."""


class DueBoard(NamedTuple):
    lease: Lease
    board: str
    urgent: bool = False
    amend: bool = False
    """Whether its changed items are due, and not a whole pass."""


class _UrgentFirst(ThrowableQueue[Any]):
    """The latest first among them, since replaying a ledger makes old commands look urgent too."""

    def _put(self, message: Any) -> None:
        queue: Any = self._queue  # type: ignore[attr-defined]
        (queue.appendleft if isinstance(message, DueBoard) and message.urgent else queue.append)(message)


class BatchChannel(faust.Channel):  # type: ignore[misc]
    """It has its own flow control, since Faust empties other channels whenever its consumer rebalances."""

    def __init__(self, app: faust.App, source: str, maxsize: int = 0, **options: Any) -> None:
        flowing = FlowControlEvent(initially_suspended=False)
        options["queue"] = _UrgentFirst(maxsize, flow_control=flowing)
        super().__init__(app, maxsize=maxsize, **options)
        self._source = source

    def get_topic_name(self) -> str:
        """`faust agents` lists the agents whose channels have a name."""
        return self._source

    def _clone_args(self) -> dict[str, Any]:
        return {**super()._clone_args(), "source": self._source}
