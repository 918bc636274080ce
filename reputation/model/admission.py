"""Which events a board takes. The stream, the client, `Board` and `send` all ask here."""

import math
import shlex
import time
from collections.abc import Mapping, Sequence
from datetime import timedelta
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec
import numpy as np

from reputation.errors import InputError
from reputation.events import limits
from reputation.events.decode import decode_all, decode_event
from reputation.events.flat import decode_flat
from reputation.events.messages import Messages
from reputation.events.rejection import Cause, Rejection
from reputation.events.times import unix_seconds
from reputation.events.types import Event
from reputation.kernels.arrays import Floats, Ints
from reputation.model.batch import Batch, action_of
from reputation.model.definition import Definition
from reputation.model.kinds import KIND_OF, Action
from reputation.model.scale import Scale

NOT_YET = f"must be a past or present one, at most {timedelta(seconds=limits.SECONDS_AHEAD)} in the future"


class Decoded(NamedTuple):
    batch: Batch
    rows: Ints
    """The message that each of the batch's rows came from."""
    rejections: list[Rejection]


class Misfit(NamedTuple):
    cause: Cause
    reason: str


def has_come(seconds: Any, now: float) -> Any:
    """Whether a time, or each of an array of them, is one that an event may have. NaN is not."""
    return seconds <= now + limits.SECONDS_AHEAD


def accepted_rows(size: int, rejections: Sequence[Rejection]) -> Ints:
    rows = np.arange(size)
    return np.delete(rows, [each.row for each in rejections]) if rejections else rows


def decode_batch(messages: Sequence[bytes], arrival: Floats, now: float) -> Decoded:
    """Decode messages that arrived at the given Unix times. A bad one costs its neighbours nothing."""
    batch, rows, rejections = _decode(Messages.of(messages), arrival)
    if not (timely := has_come(batch.time, now)).all():
        rejections += [Rejection(row, Cause.FUTURE, f"its time {NOT_YET}") for row in rows[~timely].tolist()]
        batch, rows = batch.take(np.flatnonzero(timely)), rows[timely]
    return Decoded(batch, rows, rejections)


def encode_event(given: Event | Mapping[str, Any]) -> tuple[bytes, Event]:
    """A program's event as a message, and as the stream would read that. Raises what the stream rejects."""
    try:
        message = _encode(given)
    except (TypeError, ValueError) as error:
        raise InputError(str(error)) from None
    # JSON has neither NaN nor infinity, so in the message they pass for null.
    if isinstance(given, msgspec.Struct):
        value, weight, when = getattr(given, "value", None), getattr(given, "weight", None), given.time
    else:
        value, weight, when = map(
            (given if isinstance(given, Mapping) else {}).get, ("value", "weight", "time")
        )
    if isinstance(value, float) and not math.isfinite(value):
        raise InputError(f"a rating's value must be finite, not {value}")
    if weight is not None and weight != 1 and _encode(weight) == b"null":
        raise InputError(f"a rating's weight must be above 0 and at most {limits.WEIGHT}, not {weight}")
    event = decode_event(message)
    if when is not None and not has_come(unix_seconds(event.time), time.time()):
        raise InputError(f"the time {when} {NOT_YET}")
    return message, event


def misfit(board: str, definition: Definition | None, action: Action, value: float) -> Misfit | None:
    """Why a board does not take an event, if it does not. With no definition, there is no board yet."""
    if definition is None:
        if action == Action.RETRACT_RANKING:
            return Misfit(Cause.UNDECLARED, f"there is no board {board!r} to retract a ranking from")
        command = f"reputation board {shlex.quote(board)} --scale MIN:MAX[:STEP]"
        return Misfit(Cause.UNDECLARED, f"board {board!r} is not declared: give it a scale with `{command}`")
    if KIND_OF[action] != definition.kind:
        return Misfit(Cause.WRONG_KIND, f"board {board!r} holds {definition.kind}")
    if action == Action.RATE and not _admits(scale := definition.scale, value):
        return Misfit(Cause.OFF_SCALE, f"{value:.15g} is not on the scale {scale} of board {board!r}")
    return None


def event_misfit(board: str, definition: Definition | None, event: Event) -> Misfit | None:
    return misfit(board, definition, action_of(event), getattr(event, "value", math.nan))


def implied_definition(action: Action, default_scale: Scale | None) -> Definition | None:
    """The board that an event declares by being the first for it, if it can."""
    if KIND_OF[action] == "ratings":
        return Definition(default_scale) if default_scale else None
    return Definition(kind="rankings") if action == Action.RANK else None


def _decode(messages: Messages, arrival: Floats) -> Decoded:
    """Flat ratings are read by field, and the others one by one."""
    flat, fields = decode_flat(messages)
    if not len(flat):
        return _decode_each(messages, np.arange(len(messages)), arrival)
    ratings = Batch.of_ratings(fields, arrival[flat])
    if len(flat) == len(messages):
        return Decoded(ratings, flat, [])
    others, rows, rejections = _decode_each(messages, np.delete(np.arange(len(messages)), flat), arrival)
    rows = np.concatenate([flat, rows])
    return Decoded(Batch.interleaved([ratings, others], rows), np.sort(rows, kind="stable"), rejections)


def _decode_each(messages: Messages, rows: Ints, arrival: Floats) -> Decoded:
    events, rejections = decode_all(list(messages[rows]))
    accepted = rows[accepted_rows(len(rows), rejections)]
    rejections = [why._replace(row=rows.item(why.row)) for why in rejections]
    return Decoded(Batch.of(events, arrival[accepted]), accepted, rejections)


def _admits(scale: Any, value: float) -> bool:
    return bool(scale.low <= value <= scale.high) and (not scale.step or _is_step(scale, value))


@lru_cache(4096)
def _is_step(scale: Scale, value: float) -> bool:
    return bool(scale.admits(np.array(value)))


def _plain(value: Any) -> Any:
    if isinstance(value, np.datetime64):  # With nanoseconds, `tolist` would give a bare number.
        return value.astype("datetime64[us]").item()
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "isoformat"):  # A pandas timestamp.
        return value.isoformat()
    raise InputError(f"an event cannot hold {type(value).__name__} values")


_encode = msgspec.json.Encoder(enc_hook=_plain, decimal_format="number").encode
