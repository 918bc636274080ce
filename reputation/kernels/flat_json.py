"""Finds the values in flat JSON objects, and gathers them by key. It does not check that they are JSON.

A value's span is where it starts and stops in the data. That of a missing value is empty.
"""

from typing import Any, TypeAlias

import numpy as np

from reputation.kernels.arrays import Bytes, Ints, Mask
from reputation.kernels.compiled import compiled, inlined
from reputation.kernels.packed_ids import END

Keys: TypeAlias = tuple[Bytes, Ints, Ints]
"""Their text, with the quotation marks, and where each starts and stops in it."""

_QUOTE, _BACKSLASH, _COMMA, _COLON, _ZERO, _NINE, _NULL = b'"\\,:09n'
_OPEN_OBJECT, _CLOSE_OBJECT, _OPEN_ARRAY, _CLOSE_ARRAY = b"{}[]"
_IS_SPACE = np.isin(np.arange(256), list(b" \t\r\n"))
_IS_BARE = np.isin(np.arange(256), list(b"0123456789+-.E" + b"true" + b"false" + b"null"))
_IS_PLAIN = np.isin(np.arange(256), [byte for byte in range(32, 127) if byte not in b'"\\'])
"""The bytes that stand for themselves in a string, whatever their neighbours."""


@compiled
def find_values(
    data: Bytes, start: Ints, stop: Ints, keys: Keys, required: Mask, longest: int
) -> tuple[Ints, Ints, Mask]:
    """The messages that are flat objects with the required keys, each key's spans in them, and the keys used.

    After the last key comes one that stands for all others. Its span is the whole message.
    A required key that is null counts as missing, since a fixed schema gives retractions a null value.
    """
    rows, size = np.empty(len(start), np.int64), 0
    given = np.zeros(len(required) + 1, np.bool_)
    spans = np.empty((len(given), len(start), 2), np.int64)
    for row in range(len(start)):
        for key in range(len(given)):
            spans[key, size, 0] = spans[key, size, 1] = 0
        is_flat = stop[row] - start[row] <= longest and _scan(data, start[row], stop[row], keys, spans, size)
        for key in range(len(required)):
            is_flat &= not required[key] or (spans[key, size, 1] > 0 and data[spans[key, size, 0]] != _NULL)
        if is_flat:
            for key in range(len(given)):
                given[key] |= spans[key, size, 1] > 0
            rows[size] = row
            size += 1
    return rows[:size], spans[:, :size], given


@compiled
def as_array(data: Bytes, spans: Ints, default: Bytes) -> Bytes:
    """One value or more, as the text of a JSON array."""
    text, size = np.empty(_length(spans) + len(spans) * (len(default) + 1) + 1, np.uint8), 0
    for row in range(len(spans)):
        text[size] = _COMMA if row else _OPEN_ARRAY
        if spans[row, 1]:
            size = _copy(data, spans[row, 0], spans[row, 1], text, size + 1)
        else:
            size = _copy(default, 0, len(default), text, size + 1)
    text[size] = _CLOSE_ARRAY
    return text[: size + 1]


@compiled
def as_plain_ids(data: Bytes, spans: Ints) -> Bytes:
    """The text of `PackedIds`, if each value is plain ASCII or a natural number. Otherwise, nothing."""
    text, size = np.empty(_length(spans) + len(spans), np.uint8), 0
    for row in range(len(spans)):
        start, stop, is_plain = spans[row, 0], spans[row, 1], True
        if data[start] == _QUOTE:
            start, stop = start + 1, stop - 1
            for at in range(start, stop):
                is_plain &= _IS_PLAIN[_byte(data, at)]
        else:
            is_plain = data[start] != _ZERO or stop == start + 1
            for at in range(start, stop):
                is_plain &= _ZERO <= _byte(data, at) <= _NINE
        if start == stop or not is_plain:
            return text[:0]
        size = _copy(data, start, stop, text, size) + 1
        text[size - 1] = END
    return text[:size]


@inlined
def _scan(data: Bytes, start: int, stop: int, keys: Keys, spans: Ints, row: int) -> bool:
    """Note one message's spans. It gives up at a nested value, and at a key that is repeated or not plain."""
    at, opener, others = _skip(_IS_SPACE, data, start, stop), _OPEN_OBJECT, len(spans) - 1
    while _is_at(data, at, stop, opener):
        key_start = _skip(_IS_SPACE, data, at + 1, stop)
        key_stop = _skip(_IS_PLAIN, data, key_start + 1, stop) + 1
        colon = _skip(_IS_SPACE, data, key_stop, stop)
        is_key = _is_at(data, key_start, stop, _QUOTE) and _is_at(data, key_stop - 1, stop, _QUOTE)
        if not (is_key and _is_at(data, colon, stop, _COLON)):
            return False
        value_start = _skip(_IS_SPACE, data, colon + 1, stop)
        value_stop, key = _skip_value(data, value_start, stop), _place_among(keys, data, key_start, key_stop)
        if key == others:
            spans[key, row, 0], spans[key, row, 1] = start, stop
        elif spans[key, row, 1] or value_stop == value_start:
            return False
        else:
            spans[key, row, 0], spans[key, row, 1] = value_start, value_stop
        at, opener = _skip(_IS_SPACE, data, value_stop, stop), _COMMA
    return _is_at(data, at, stop, _CLOSE_OBJECT) and _skip(_IS_SPACE, data, at + 1, stop) == stop


@inlined
def _skip_value(data: Bytes, at: int, stop: int) -> int:
    if not _is_at(data, at, stop, _QUOTE):
        return _skip(_IS_BARE, data, at, stop)
    at += 1
    while at < stop and _byte(data, at) != _QUOTE:
        if _byte(data, at) == _BACKSLASH:
            at += 1
        at += 1
    return at + 1


@inlined
def _place_among(keys: Keys, data: Bytes, start: int, stop: int) -> int:
    text, key_start, key_stop = keys
    for key in range(len(key_start)):
        if key_stop[key] - key_start[key] == stop - start:
            at = start
            while at < stop and _byte(data, at) == _byte(text, key_start[key] + at - start):
                at += 1
            if at == stop:
                return key
    return len(key_start)


@inlined
def _skip(kind: Mask, data: Bytes, at: int, stop: int) -> int:
    while at < stop and kind[_byte(data, at)]:
        at += 1
    return at


@inlined
def _is_at(data: Bytes, at: int, stop: int, byte: int) -> bool:
    return at < stop and _byte(data, at) == byte


@inlined
def _byte(data: Bytes, at: int) -> Any:
    """An unsigned index spares the check for one that counts from the end."""
    return data[np.uint64(at)]


@inlined
def _copy(data: Bytes, start: int, stop: int, text: Bytes, size: int) -> int:
    for each in range(stop - start):
        text[np.uint64(size + each)] = _byte(data, start + each)
    return size + stop - start


@inlined
def _length(spans: Ints) -> int:
    length = 0
    for row in range(len(spans)):
        length += spans[row, 1] - spans[row, 0]
    return length
