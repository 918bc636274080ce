"""How consumers read what they fetch.

A broker accepts records that aiokafka's parser refuses, such as one with a header whose name is not
UTF-8. That would stop a consumer at the same offset every time.
"""

import logging
from collections.abc import Iterator
from typing import Any, NamedTuple

from aiokafka.consumer import fetcher
from aiokafka.record.default_records import _DefaultRecordBatchPy
from aiokafka.record.memory_records import MemoryRecords, _MemoryRecordsPy
from aiokafka.record.util import decode_varint

log = logging.getLogger(__name__)


def read_any_record() -> None:
    """Have every consumer in this process get past whatever a broker has accepted."""
    if not issubclass(fetcher.PartitionRecords, _AnyRecords):
        fetcher.MemoryRecords, fetcher.PartitionRecords = _Fetched, _AnyRecords


def use_bare_records() -> None:
    """Also have them mend wrong offsets, which only others' producers write, and give records as compiled.

    Copying one into a `ConsumerRecord` takes longer than decoding its event. The worker needs only
    `offset`, `timestamp`, `value` and `headers`, and the compiled form has those.
    """
    from stream_app.kafka.internals.batches import is_misnumbered  # It loads Numba, which clients need not.

    def parser(data: bytes) -> _Fetched | _LenientBatches:
        return _LenientBatches(data, 0) if is_misnumbered(data) else _Fetched(data)

    is_misnumbered(b"")  # Compiled now, so that no event waits for that.
    fetcher.MemoryRecords, fetcher.PartitionRecords = parser, _BareRecords


class _Fetched:
    """The compiled parser of one fetch, with the bytes that it would not give back."""

    def __init__(self, data: bytes) -> None:
        self.data, parser = data, MemoryRecords(data)
        self.has_next, self.next_batch = parser.has_next, parser.next_batch
        self.size_in_bytes = parser.size_in_bytes


class _AnyRecords(fetcher.PartitionRecords):  # type: ignore[misc]
    _records: Any

    def _unpack_records(self) -> Iterator[Any]:
        try:
            yield from super()._unpack_records()
        except Exception:  # Each codec has errors of its own. A wrong checksum is raised again below.
            self._records = _LenientBatches(self._records.data, self.next_fetch_offset)
            yield from super()._unpack_records()


class _BareRecords(_AnyRecords):
    def __iter__(self) -> Iterator[Any]:
        records: Iterator[Any] = self._records_iterator
        return records

    def _consumer_record(self, partition: Any, record: Any) -> Any:
        return record


class _LenientBatches(_MemoryRecordsPy):  # type: ignore[misc]
    """From the batch that holds an offset on."""

    def __init__(self, data: bytes, offset: int) -> None:
        super().__init__(data)
        self.data = data
        while self.has_next() and _LenientBatch(self._next_slice).next_offset <= offset:
            self._cache_next()

    def next_batch(self) -> "_LenientBatch":
        batch = _LenientBatch(self._next_slice)
        self._cache_next()
        return batch


class Record(NamedTuple):
    offset: int
    timestamp: int
    timestamp_type: int = 0
    key: bytes | None = None
    value: bytes | None = None
    headers: tuple[tuple[str, bytes | None], ...] = ()
    checksum: None = None


class _LenientBatch(_DefaultRecordBatchPy):  # type: ignore[misc]
    """The layout is that of https://kafka.apache.org/documentation/#record."""

    _pos: int

    def __iter__(self) -> Iterator[Record]:
        """A batch that cannot be read at all gives records with no value, so that each gets rejected."""
        offsets = range(self.base_offset, self.next_offset)
        try:
            self._maybe_uncompress()
            records = [self._read_msg() for _ in range(self._num_records)]
        except Exception as error:
            log.error("cannot read the batch at offsets %d to %d: %s", offsets[0], offsets[-1], error)
            return (Record(offset, self.max_timestamp, self.timestamp_type) for offset in offsets)
        if len(records) != len(offsets):  # It has been compacted, so only the records know their offsets.
            return iter(records)
        return (record._replace(offset=offset) for record, offset in zip(records, offsets, strict=True))

    def _read_msg(self) -> Record:
        length = self._number()
        end, self._pos = self._pos + length, self._pos + 1  # One byte of attributes, which are unused.
        created, offset = self.first_timestamp + self._number(), self.base_offset + self._number()
        key, value = self._bytes(), self._bytes()
        headers = tuple(
            ((self._bytes() or b"").decode(errors="replace"), self._bytes()) for _ in range(self._number())
        )
        self._pos = end
        timestamp = self.max_timestamp if self.timestamp_type == self.LOG_APPEND_TIME else created
        return Record(offset, timestamp, self.timestamp_type, key, value, headers)

    def _number(self) -> int:
        number, self._pos = decode_varint(self._buffer, self._pos)
        return int(number)

    def _bytes(self) -> bytes | None:
        if (length := self._number()) < 0:
            return None
        self._pos += length
        return bytes(self._buffer[self._pos - length : self._pos])
