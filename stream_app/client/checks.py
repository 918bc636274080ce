"""Refuses, before it is sent, an event that the worker would reject."""

import math
import time
from functools import lru_cache
from typing import Any

import msgspec
import numpy as np

from reputation.errors import InputError
from reputation.events import limits
from reputation.events.decode import decode_event
from reputation.events.times import unix_seconds
from reputation.events.types import Event, Ranking, Rating
from reputation.model.definition import Definition
from reputation.model.scale import Scale


def _plain(value: Any) -> Any:
    if isinstance(value, np.number | np.str_):
        return value.item()
    raise TypeError(f"an event cannot hold a {type(value).__name__}")


_encode = msgspec.json.Encoder(enc_hook=_plain, decimal_format="number").encode


def encode_event(event: Event) -> tuple[bytes, Event]:
    """The message, and the event as the worker will read it."""
    try:
        message = _encode(event)
    except (TypeError, UnicodeEncodeError) as error:
        raise InputError(str(error)) from None
    if isinstance(event, Rating) and isinstance(event.value, float) and not math.isfinite(event.value):
        raise InputError(f"a rating's value must be finite, not {event.value}")
    read = decode_event(message)
    # JSON has no NaN, so such a time would pass for none.
    if event.time is not None and not unix_seconds(read.time) <= time.time() + limits.SECONDS_AHEAD:
        raise InputError(f"the time {event.time} is not a past or present one")
    return message, read


def misfit(event: Event, definition: Definition | None) -> str | None:
    """Why a board would not take the event. With no definition there is no board yet."""
    rates = not isinstance(event, Ranking) and event.item is not None
    if definition is None:
        return "is not declared: call `declare` with its scale" if rates else None
    if rates != (definition.scale is not None):
        return f"holds {definition.kind}, not {'ratings' if rates else 'rankings'}"
    if isinstance(event, Rating) and (scale := definition.scale):
        within = scale.low <= event.value <= scale.high
        if not within or (scale.step and not _is_step(scale, event.value)):
            return f"has the scale {scale}, which {event.value:.15g} is not on"
    return None


@lru_cache(maxsize=4096)
def _is_step(scale: Scale, value: float) -> bool:
    return bool(scale.admits(np.array(value)))
