"""Reads the usual message, a rating as a short and flat JSON object, by field instead of by event.

Compiled code only finds where each value stands. Each field's values are then decoded as one JSON array,
against the type that `Rating` declares. So this has no rule of its own, and rejects nothing: what it does
not take is left to `decode.py`, which says what is wrong.
"""

from typing import Any, Literal

import msgspec
import numpy as np
from msgspec.structs import FieldInfo

from reputation.events import limits
from reputation.events.decode import DECODING_ERRORS
from reputation.events.messages import Messages
from reputation.events.types import Rating
from reputation.kernels.arrays import Bytes, Ints
from reputation.kernels.flat_json import as_array, as_plain_ids, find_values
from reputation.kernels.packed_ids import PackedIds

_FIELDS = *msgspec.structs.fields(Rating), FieldInfo("type", "type", Literal["rating"], "rating")
_KEYS = Messages.of([msgspec.json.encode(field.encode_name) for field in _FIELDS])
_REQUIRED = np.array([field.required for field in _FIELDS])
_DECODERS = {field.name: msgspec.json.Decoder(list[field.type]).decode for field in _FIELDS}  # type: ignore[name-defined]
_check_syntax = msgspec.json.Decoder(msgspec.Raw).decode

_LONGEST = limits.ID_LENGTH
"""A flat message that is no longer than this is within every limit."""


def decode_flat(messages: Messages) -> tuple[Ints, dict[str, Any]]:
    """The rows that it takes, and their values for each field that any of them gives.

    >>> rows, fields = decode_flat(Messages.of([b"[]", b'{"rater": 7, "item": "alien", "value": 4}']))
    >>> rows.tolist(), {name: list(values) for name, values in fields.items()}
    ([1], {'rater': ['7'], 'item': ['alien'], 'value': [4.0]})
    """
    data, keys = messages.array, (_KEYS.array, _KEYS.start, _KEYS.stop)
    rows, spans, given = find_values(data, messages.start, messages.stop, keys, _REQUIRED, _LONGEST)
    try:
        if given[-1]:  # Unknown fields are ignored, but they must be JSON.
            _check_syntax(_array(data, spans[-1], None))
        used = given[:-1].nonzero()[0].tolist()
        return rows, {_FIELDS[each].name: _values(_FIELDS[each], data, spans[each]) for each in used}
    except DECODING_ERRORS:
        return rows[:0], {}


def _values(field: FieldInfo, data: Bytes, spans: Ints) -> Any:
    is_packed = field.name in ("rater", "item")
    if is_packed and len(text := as_plain_ids(data, spans)):
        return PackedIds(text)
    values = _DECODERS[field.name](_array(data, spans, None if field.required else field.default))
    return PackedIds.of(values) if is_packed else values


def _array(data: Bytes, spans: Ints, default: Any) -> memoryview:
    return as_array(data, spans, np.frombuffer(msgspec.json.encode(default), np.uint8)).data
