"""Finds fetched batches whose records state the wrong offsets.

A broker stores an uncompressed batch as its producer numbered it. aiokafka would skip a record that repeats
an offset, and follow one that leaps ahead. The layout is that of
https://kafka.apache.org/documentation/#recordbatch.
"""

import numpy as np

from reputation.kernels.arrays import Bytes
from reputation.kernels.compiled import in_place, inlined

_LENGTH, _MAGIC, _CODEC, _LAST_DELTA, _COUNT, _RECORDS = 8, 16, 22, 23, 57, 61
"""Where these are in a batch."""


def is_misnumbered(fetched: bytes) -> bool:
    return _is_misnumbered(np.frombuffer(fetched, np.uint8))


@in_place
def _is_misnumbered(data: Bytes) -> bool:
    """A batch that has been compacted has gaps by right, and a fetch may end in part of a batch."""
    start = 0
    while start + _RECORDS <= len(data):
        end, count = start + _LENGTH + 4 + _int32(data, start + _LENGTH), _int32(data, start + _COUNT)
        is_plain = data[start + _MAGIC] == 2 and data[start + _CODEC] & 7 == 0
        if is_plain and end <= len(data) and count == _int32(data, start + _LAST_DELTA) + 1:
            record = start + _RECORDS
            for place in range(count):
                length, body = _varint(data, record, end)
                _, after_time = _varint(data, body + 1, end)
                if length <= 0 or _varint(data, after_time, end)[0] != place:
                    return True
                record = min(body + length, end)
        start = end
    return False


@inlined
def _int32(data: Bytes, at: int) -> int:
    number = 0
    for byte in range(4):
        number = number << 8 | int(np.int64(data[at + byte]))
    return number


@inlined
def _varint(data: Bytes, at: int, end: int) -> tuple[int, int]:
    """A zigzag number, and where it ends. Past the batch's end, it is -1."""
    number = 0
    for size in range(min(10, end - at)):
        number |= int(np.int64(data[at + size] & 127)) << 7 * size
        if data[at + size] < 128:
            return number >> 1 ^ -(number & 1), at + size + 1
    return -1, end
