"""From JSON messages to events, setting aside the ones that cannot be used."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Literal

import msgspec
import numpy as np

from reputation.errors import InputError
from reputation.events import limits
from reputation.events.fields import TEXT
from reputation.events.rejection import Cause, Rejection
from reputation.events.types import FIELDS, Event, Ranking, Rating, Retraction


class OversizedError(InputError):
    pass


class _Header(msgspec.Struct):
    type: Literal["rating", "retraction", "ranking"] = "rating"


_decode_header = msgspec.json.Decoder(_Header).decode
_decode_rating = msgspec.json.Decoder(Rating).decode
_DECODERS: dict[str, Callable[[bytes], Event]] = {
    "rating": _decode_rating,
    "retraction": msgspec.json.Decoder(Retraction).decode,
    "ranking": msgspec.json.Decoder(Ranking).decode,
}
DECODING_ERRORS = msgspec.DecodeError, UnicodeDecodeError
_SURELY_WITHIN_LIMITS = 2 * limits.NESTING
_ALL_BUT_BRACKETS = re.compile(rb'"(?:[^"\\]+|\\.)*+"?|[^"\[\]{}]+', re.DOTALL)


def decode_event(message: bytes) -> Event:
    """One event, or an `InputError` that says what is wrong with it.

    >>> decode_event(b'{"rater": "ann", "item": 7, "value": 4}')
    Rating(rater='ann', item=7, value=4.0, criterion=None, weight=1.0, board='default', time=None)
    """
    if len(message) > _SURELY_WITHIN_LIMITS:
        _check_limits(message)
    if len(message) > limits.ID_LENGTH:
        return _check_numeric_ids(_decode(message))
    return _decode(message)


def decode_all(messages: Sequence[bytes]) -> tuple[list[Event], list[Rejection]]:
    if max(map(len, messages), default=0) <= _SURELY_WITHIN_LIMITS:
        with suppress(*DECODING_ERRORS):
            return list(map(_decode_rating, messages)), []  # The usual case, with no Python in the loop.
    events, rejections = [], []
    for row, message in enumerate(messages):
        try:
            events.append(decode_event(message))
        except InputError as error:
            cause = Cause.OVERSIZED if isinstance(error, OversizedError) else Cause.MALFORMED
            rejections.append(Rejection(row, cause, str(error)))
    return events, rejections


def _decode(message: bytes) -> Event:
    try:
        try:
            return _decode_rating(message)  # Nearly every event is one.
        except msgspec.ValidationError:
            return _DECODERS[_decode_header(message).type](message)
    except DECODING_ERRORS as error:
        raise InputError(str(error)) from None


def _check_limits(message: bytes) -> None:
    if len(message) > limits.EVENT_BYTES:
        raise OversizedError(f"the event has {len(message):,} bytes, and the limit is {limits.EVENT_BYTES:,}")
    if message.count(b"[") + message.count(b"{") > limits.NESTING:
        brackets = np.frombuffer(_ALL_BUT_BRACKETS.sub(b"", message), np.uint8)
        depth = np.where(np.isin(brackets, list(b"[{")), 1, -1).cumsum()
        if depth.max(initial=0) > limits.NESTING:
            raise OversizedError(f"the event is nested more than {limits.NESTING} levels deep")


def _check_numeric_ids(event: Event) -> Event:
    """The schema bounds the length of text, but not the digits of an integer."""
    ids = [getattr(event, name, None) for name, field in FIELDS.items() if field.column.dtype == TEXT]
    listed = event.entries()[0] if isinstance(event, Ranking) else []
    if max(len(str(each)) for each in (*ids, *listed)) > limits.ID_LENGTH:
        raise OversizedError(f"an id has more than {limits.ID_LENGTH} digits")
    return event
