"""Streams a historical log to the events topic."""

import asyncio
import math
import time
from collections.abc import Callable, Sequence
from itertools import repeat

import msgspec
import numpy as np

from reputation.errors import InputError
from reputation.events import limits
from reputation.files import check_log
from reputation.kernels.arrays import Floats
from reputation.model.definition import Definition
from reputation.model.logs import Log
from reputation.model.scale import Scale
from reputation.model.snapshot import UNDATED
from reputation.scoring.offline import define, inference_note
from reputation.scoring.ranking_shortcut import final_rankings
from reputation.scoring.shortcut import final_ratings
from state.scoreboard.read import read_summary
from stream_app.admin.control import Control, confirmed
from stream_app.kafka.clients import NO_HEADERS, send_all
from stream_app.ledger.records import Define

EVENTS_AT_ONCE = 4000

_encode_lines = msgspec.json.Encoder().encode_lines


async def declare_boards(control: Control, logs: Sequence[Log], scale: Scale | None) -> list[str]:
    """Make the boards that are new, and return notes for the user.

    A log with anything that its board would reject is refused here, before any of it is sent.
    """
    commands, inferred = [], set()
    for log in logs:
        _check_size(log)
        known = await read_summary(control.store, log.board)
        definition = known.definition if known else define(log, scale)
        _check_fit(log, definition, scale)
        if not known:
            commands.append((log, Define(log.board, definition.kind, definition.scale, only_if_new=True)))
            if definition.scale and not scale:
                inferred.add(inference_note(definition.scale))
    summaries = await asyncio.gather(*(control.give(command) for _, command in commands))
    for (log, _), summary in zip(commands, summaries, strict=True):
        if summary:  # The board may have been there all along, with its scores still to be rebuilt.
            _check_fit(log, summary.definition, scale)
    return sorted(inferred)


async def send_logs(
    control: Control,
    logs: Sequence[Log],
    speed: float | None = None,
    advance: Callable[[int], None] = lambda sent: None,
) -> dict[str, dict[int, int]]:
    """Send each log in order, keyed by its board, at `speed` times real time or else flat out.

    Returns each board's last offset, by partition of the events topic.
    """
    times = [log.time for log in logs]
    origin = min((each[each > UNDATED].min(initial=math.inf) for each in times), default=math.inf)
    started = time.monotonic()
    sent: dict[str, dict[int, int]] = {}

    async def send_log(log: Log, times: Floats) -> None:
        key, to = log.board.encode(), control.topics.events_partition(log.board)
        due = np.maximum(times - origin, 0) / speed + started if speed else np.zeros(len(log))
        start = 0
        while start < len(log):
            await asyncio.sleep(due[start] - time.monotonic())
            end = min(max(int(np.searchsorted(due, time.monotonic())), start + 1), start + EVENTS_AT_ONCE)
            async with turns:
                messages = zip(repeat(key), _encode(log[start:end]), repeat(NO_HEADERS), strict=False)
                offsets = await confirmed(send_all(control.producer, to, messages), "part of the log")
            sent[log.board] = {to.partition: offsets[-1][-1]}
            advance(end - start)
            start = end

    turns = asyncio.Semaphore(8)  # Bounds the encoded events held at once.
    await asyncio.gather(*map(send_log, logs, times))
    return sent


def _check_fit(log: Log, definition: Definition, given: Scale | None) -> None:
    if log.kind == "ratings" and definition.scale and given and given != definition.scale:
        raise InputError(
            f"board {log.board!r} has the scale {definition.scale}: `reputation board` changes it"
        )
    check_log(log, definition)


def _check_size(log: Log) -> None:
    if log.kind == "rankings" and max(map(len, _encode(log)), default=0) > limits.EVENT_BYTES:
        raise InputError(f"board {log.board!r} has a ranking of more than {limits.EVENT_BYTES:,} bytes")


def _encode(log: Log) -> list[bytes]:
    return _encode_lines(list(log.as_events())).splitlines()


def count_replaced(log: Log) -> int:
    """How many of a log's ratings or rankings another in it supersedes."""
    if log.kind == "ratings":
        return final_ratings(log, Scale(0, 1))[1]
    return final_rankings(log).replaced
