"""Has a consumer give each partition's records as columns, with no object for each record.

A fetch with anything unusual in it, such as an aborted transaction, is read as any other consumer would.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from aiokafka.consumer import fetcher
from aiokafka.record.memory_records import MemoryRecords

from reputation.events.messages import Messages
from reputation.kernels.arrays import Ints
from stream_app.kafka.internals.batches import UnusualError, locate_records
from stream_app.kafka.internals.records import Record, read_any_record


@dataclass(frozen=True)
class RecordColumns:
    offset: Ints
    timestamp: Ints
    """In Unix milliseconds, or -1."""
    values: Messages
    """A null value is empty."""

    @classmethod
    def of(cls, records: Sequence[Record]) -> Self:
        offset = np.array([record.offset for record in records], np.int64)
        timestamp = np.array([record.timestamp or 0 for record in records], np.int64)
        return cls(offset, timestamp, Messages.of([record.value or b"" for record in records]))

    def __len__(self) -> int:
        return len(self.offset)

    def __getitem__(self, rows: slice) -> Self:
        return type(self)(self.offset[rows], self.timestamp[rows], self.values[rows])

    @property
    def last(self) -> Record:
        return Record(self.offset.item(-1), self.timestamp.item(-1), value=self.values[-1])


def in_columns() -> dict[str, Any]:
    """The options for a consumer whose `getmany` is to give `RecordColumns` in place of lists."""
    read_any_record()
    fetcher.FetchResult = _Result
    return {"key_deserializer": _ignore_key}


def _ignore_key(key: bytes | None) -> None:
    """It also marks such a consumer, since a fetch's result is told little else about whom it is for."""


class _Result(fetcher.FetchResult):  # type: ignore[misc]
    """One partition's share of a fetch."""

    _partition_records: Any

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        fetched = self._partition_records
        self._in_columns = fetched._key_deserializer is _ignore_key
        self._rest: RecordColumns | None = None
        if self._in_columns and not fetched._aborted_transactions and _is_intact(fetched._records.data):
            with suppress(UnusualError):
                data, (offset, timestamp, start, stop), self._end = locate_records(fetched._records.data)
                records = RecordColumns(offset, timestamp, Messages(data, start, stop))
                self._rest = records[int(offset.searchsorted(fetched.next_fetch_offset)) :]
                fetched._records_iterator = None  # It is in a cycle, which would keep the fetch in memory.

    def getall(self, max_records: int | None = None) -> Any:
        if self._rest is None:
            records = super().getall(max_records)
            return RecordColumns.of(records) if self._in_columns else records
        if not self.check_assignment(self._topic_partition):
            return []
        taken = self._rest[:max_records]
        self._rest = rest = self._rest[len(taken) :]
        self._partition_records.next_fetch_offset = rest.offset.item(0) if rest else self._end
        self._update_position()
        if not rest:
            self._partition_records = None
        return taken


def _is_intact(fetched: bytes) -> bool:
    batches = MemoryRecords(fetched)
    while batches.has_next():
        if not batches.next_batch().validate_crc():
            return False
    return True
