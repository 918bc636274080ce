"""Walks through fetched batches in compiled code.

The layout is that of https://kafka.apache.org/documentation/#recordbatch. A fetch may end in part of a batch.
"""

from collections.abc import Iterator

import numpy as np
from aiokafka import codec

from reputation.kernels.arrays import Bytes, Ints
from reputation.kernels.compiled import compiled, in_place, inlined

_LENGTH, _EPOCH, _MAGIC, _FLAGS, _LAST_DELTA, _FIRST_TIME, _MAX_TIME = 8, 12, 16, 22, 23, 27, 35
_COUNT, _RECORDS = 57, 61
"""Where these are in a batch."""
_CODEC, _LOG_APPEND_TIME, _CONTROL = 7, 8, 32
"""Among its flags."""
_DECOMPRESS = {1: codec.gzip_decode, 2: codec.snappy_decode, 3: codec.lz4_decode, 4: codec.zstd_decode}
_SHORTEST_RECORD = 7
_MOST_DECOMPRESSED = 32 << 20


class UnusualError(Exception):
    """The fetch is one for aiokafka's parser, or the lenient one."""


def is_misnumbered(fetched: bytes) -> bool:
    """A broker stores an uncompressed batch as its producer numbered it.

    aiokafka would skip a record that repeats an offset, and follow one that leaps ahead.
    """
    return _is_misnumbered(np.frombuffer(fetched, np.uint8))


def locate_records(fetched: bytes) -> tuple[bytes, Ints, int]:
    """The batches decompressed, their records, and the offset that follows them. Control records are skipped.

    The records are four rows: their offsets, their timestamps, and where their values start and stop.
    """
    count, is_compressed = _survey(np.frombuffer(fetched, np.uint8))
    data = b"".join(_decompressed(fetched)) if is_compressed else fetched
    if not 0 <= count <= len(data) // _SHORTEST_RECORD:
        raise UnusualError
    records = np.empty((4, count), np.int64)
    if (next_offset := _locate(np.frombuffer(data, np.uint8), records)) < 0:
        raise UnusualError
    return data, records, next_offset


def _decompressed(fetched: bytes) -> Iterator[bytes]:
    """Each batch, with its length corrected. Its flags and its checksum are left as they were."""
    start = size = 0
    while start + _RECORDS <= len(fetched):
        end = start + _EPOCH + int.from_bytes(fetched[start + _LENGTH : start + _EPOCH])
        if end > len(fetched):
            return
        header, records = fetched[start : start + _RECORDS], fetched[start + _RECORDS : end]
        try:
            records = _DECOMPRESS[number](records) if (number := header[_FLAGS] & _CODEC) else records
        except Exception as error:  # Each codec has errors of its own.
            raise UnusualError from error
        if (size := size + len(records)) > _MOST_DECOMPRESSED:
            raise UnusualError
        yield header[:_LENGTH] + (_RECORDS - _EPOCH + len(records)).to_bytes(4) + header[_EPOCH:]
        yield records
        start = end


@in_place
def _is_misnumbered(data: Bytes) -> bool:
    start, end = 0, _end_of_batch(data, 0)
    while end:
        is_plain = data[start + _MAGIC] == 2 and data[start + _FLAGS] & _CODEC == 0
        if is_plain and not _has_gaps(data, start):
            record = start + _RECORDS
            for place in range(_integer(data, start + _COUNT, 4)):
                record, _, delta, _ = _open_record(data, record, end)
                if delta != place:
                    return True
        start, end = end, _end_of_batch(data, end)
    return False


@compiled
def _survey(data: Bytes) -> tuple[int, bool]:
    """How many records there are, and if any is compressed. It is -1 for an old format, or for gaps."""
    start, end, count, is_compressed = 0, _end_of_batch(data, 0), 0, False
    while end:
        if data[start + _MAGIC] != 2 or end < start + _RECORDS or _has_gaps(data, start):
            return -1, False
        count += 0 if data[start + _FLAGS] & _CONTROL else _integer(data, start + _COUNT, 4)
        is_compressed |= data[start + _FLAGS] & _CODEC != 0
        start, end = end, _end_of_batch(data, end)
    return count, is_compressed


@in_place
def _locate(data: Bytes, records: Ints) -> int:
    """Fill in `records`. Returns the offset after the last batch, or -1 if a record is malformed."""
    start, end, row, next_offset = 0, _end_of_batch(data, 0), 0, -1
    while end:
        first, count, flags = (
            _integer(data, start, 8),
            _integer(data, start + _COUNT, 4),
            data[start + _FLAGS],
        )
        time = _integer(data, start + (_MAX_TIME if flags & _LOG_APPEND_TIME else _FIRST_TIME), 8)
        record = end if flags & _CONTROL else start + _RECORDS
        for place in range(0 if flags & _CONTROL else count):
            record, later, delta, key = _open_record(data, record, end)
            key_length, key_start = _varint(data, key, record)
            length, value = _varint(data, key_start + min(max(key_length, 0), record - key_start), record)
            if delta != place or value == record or length >= record - value:  # Headers follow the value.
                return -1
            records[0, row], records[1, row] = (
                first + place,
                time + (0 if flags & _LOG_APPEND_TIME else later),
            )
            records[2, row], records[3, row] = value, value + max(length, 0)
            row += 1
        if record != end:
            return -1
        start, end, next_offset = end, _end_of_batch(data, end), first + count
    return next_offset


@inlined
def _end_of_batch(data: Bytes, start: int) -> int:
    """0 unless a whole batch starts here."""
    if start + _RECORDS > len(data):
        return 0
    end = start + _EPOCH + _integer(data, start + _LENGTH, 4)
    return end if end <= len(data) else 0


@inlined
def _has_gaps(data: Bytes, start: int) -> bool:
    """As a batch that has been compacted may."""
    return _integer(data, start + _COUNT, 4) != _integer(data, start + _LAST_DELTA, 4) + 1


@inlined
def _open_record(data: Bytes, at: int, end: int) -> tuple[int, int, int, int]:
    """Where a record ends, its time and its offset relative to the batch's, and where its key is."""
    length, body = _varint(data, at, end)
    if length <= 0:
        return end, 0, -1, end
    later, at = _varint(data, body + 1, end)
    delta, key = _varint(data, at, end)
    return body + min(length, end - body), later, delta, key


@inlined
def _integer(data: Bytes, at: int, size: int) -> int:
    number = 0
    for byte in range(size):
        number = number << 8 | int(np.int64(data[at + byte]))
    return number


@inlined
def _varint(data: Bytes, at: int, end: int) -> tuple[int, int]:
    """A zigzag number, and where it ends. Past `end`, it is -1."""
    number = 0
    for size in range(min(10, end - at)):
        number |= int(np.int64(data[at + size] & 127)) << 7 * size
        if data[at + size] < 128:
            return (number >> 1 & 2**63 - 1) ^ -(number & 1), at + size + 1
    return -1, end
