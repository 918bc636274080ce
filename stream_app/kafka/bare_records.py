"""The one use of aiokafka's private parts. Its version is pinned, and a test holds this to its behaviour.

aiokafka copies each record from its compiled form into a `ConsumerRecord`, which takes longer than
decoding the event. The worker needs only `offset`, `timestamp`, `value` and `headers`, and the compiled
form has those.
"""

from collections.abc import Iterator
from typing import Any

from aiokafka.consumer import fetcher


class _BareRecords(fetcher.PartitionRecords):  # type: ignore[misc]
    def __iter__(self) -> Iterator[Any]:
        records: Iterator[Any] = self._records_iterator
        return records

    def _consumer_record(self, partition: Any, record: Any) -> Any:
        return record


def use_bare_records() -> None:
    """For every consumer in this process."""
    fetcher.PartitionRecords = _BareRecords
