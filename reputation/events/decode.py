"""From JSON messages to a batch, setting aside the ones that cannot be used."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Literal, NamedTuple

import msgspec
import numpy as np

from reputation.errors import InputError
from reputation.events import limits
from reputation.events.rejection import Cause, Rejection
from reputation.events.types import Event, Ranking, Rating, Retraction
from reputation.kernels.arrays import Floats, Ints
from reputation.model.batch import Batch


class OversizedError(InputError):
    pass


class Decoded(NamedTuple):
    batch: Batch
    rows: Ints
    """The message that each of the batch's rows came from."""
    rejections: list[Rejection]


class _Header(msgspec.Struct):
    type: Literal["rating", "retraction", "ranking"] = "rating"


_decode_header = msgspec.json.Decoder(_Header).decode
_decode_rating = msgspec.json.Decoder(Rating).decode
_DECODERS: dict[str, Callable[[bytes], Event]] = {
    "rating": _decode_rating,
    "retraction": msgspec.json.Decoder(Retraction).decode,
    "ranking": msgspec.json.Decoder(Ranking).decode,
}
_DECODING_ERRORS = msgspec.DecodeError, UnicodeDecodeError
_SURELY_WITHIN_LIMITS = 2 * limits.NESTING
_ALL_BUT_BRACKETS = re.compile(rb'"(?:[^"\\]+|\\.)*+"?|[^"\[\]{}]+', re.DOTALL)


def decode_event(message: bytes) -> Event:
    """One event, or an `InputError` that says what is wrong with it.

    >>> decode_event(b'{"rater": "ann", "item": 7, "value": 4}')
    Rating(rater='ann', item=7, value=4.0, board='default', time=None)
    """
    if len(message) > _SURELY_WITHIN_LIMITS:
        _check_limits(message)
    if len(message) > limits.ID_LENGTH:
        return _check_numeric_ids(_decode(message))
    return _decode(message)


def decode_batch(messages: Sequence[bytes], arrival: Floats, now: float) -> Decoded:
    """Decode messages that arrived at the given Unix times. A bad one costs its neighbours nothing."""
    events, rejections = _decode_all(messages)
    rows = np.delete(np.arange(len(messages)), [rejection.row for rejection in rejections])
    batch = Batch.of(events, arrival[rows])
    early = batch.time > now + limits.SECONDS_AHEAD
    if early.any():
        reason = f"its time is more than {timedelta(seconds=limits.SECONDS_AHEAD)} in the future"
        rejections += [Rejection(row, Cause.FUTURE, reason) for row in rows[early].tolist()]
        batch, rows = batch.take(np.flatnonzero(~early)), rows[~early]
    return Decoded(batch, rows, rejections)


def _decode_all(messages: Sequence[bytes]) -> tuple[list[Event], list[Rejection]]:
    if max(map(len, messages), default=0) <= _SURELY_WITHIN_LIMITS:
        with suppress(*_DECODING_ERRORS):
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
    except _DECODING_ERRORS as error:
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
    ids = [getattr(event, name, None) for name in ("board", "rater", "item", "list")]
    listed = event.entries()[0] if isinstance(event, Ranking) else []
    if max(len(str(each)) for each in (*ids, *listed)) > limits.ID_LENGTH:
        raise OversizedError(f"an id has more than {limits.ID_LENGTH} digits")
    return event
