"""Reads back what a shard's output partition holds, so that a new owner sends only what differs.

The partition itself is the only witness that survives every crash, takeover and loss of Redis.
"""

import asyncio
import logging
from collections.abc import AsyncGenerator
from contextlib import aclosing
from itertools import chain, islice
from typing import Any, TypeAlias

import msgspec
import numpy as np
from aiokafka import ConsumerRecord

from reputation.engine import Engine
from reputation.engine.roster import Roster
from reputation.errors import ReputationError
from reputation.events.updates import Version
from reputation.kernels.arrays import Floats, Ints, pick
from reputation.methods.fit import Flag
from reputation.scoring.passes import Columns
from state.scoreboard.layout import Subject

log = logging.getLogger(__name__)

MOST_SECONDS = 30
MESSAGES_PER_KEY, SPARE_MESSAGES = 10, 100_000
"""Where compaction has left more than this, reading costs well over what sending would."""
KEYS_AT_ONCE = 2000
UNKNOWN = b"{}"
"""Stands for a message that follows one of a higher version, and so must be overwritten whatever it says."""

Polls: TypeAlias = AsyncGenerator[tuple[list[ConsumerRecord], bool]]

_decode_key = msgspec.json.Decoder(tuple[str, Subject, str]).decode
_decode_version = msgspec.json.Decoder(Version).decode
_decode_update = msgspec.json.Decoder(dict[str, Any]).decode


class Held:
    """The last message for each of a roster's rows, as numbers. NaN is a value that it does not have."""

    def __init__(self, roster: Roster) -> None:
        self._roster, self._size = roster, roster.size
        self._present = np.zeros(self._size, bool)
        self._columns: Columns = {}

    def note(self, boards: Ints, ids: list[str], values: list[bytes | None]) -> None:
        """Rows that the roster has gained meanwhile are passed over, since they are sent anyway."""
        rows = self._roster.find_all(boards, ids)
        known = ((rows >= 0) & (rows < self._size)).nonzero()[0]
        rows, values = rows[known], pick(values, known)
        updates = [_numbers(value or UNKNOWN) for value in values]
        self._present[rows] = [value is not None for value in values]
        for name in set(chain(self._columns, *updates)):
            if name not in self._columns:
                self._columns[name] = np.full(self._size, np.nan)
            self._columns[name][rows] = np.array([update.get(name) for update in updates], float)

    def among(self, rows: Ints) -> Ints:
        """Those of some rows that have a value."""
        rows = rows[rows < self._size]
        return rows[self._present[rows]]

    def column(self, name: str, rows: Ints) -> Floats:
        return self._columns[name][rows] if name in self._columns else np.full(len(rows), np.nan)

    def columns(self, rows: Ints) -> Columns:
        return {name: column[rows] for name, column in self._columns.items()}


Recalled: TypeAlias = dict[Subject, Held]


async def recall(polls: Polls, engine: Engine, lock: asyncio.Lock) -> Recalled | None:
    """None if the partition cannot be read, or not soon enough. Everything must then be sent."""
    try:
        async with asyncio.timeout(MOST_SECONDS), aclosing(polls):
            return await _read(polls, engine, lock) if engine.items.size else None
    except (ReputationError, TimeoutError, LookupError, ValueError, TypeError) as error:
        log.warning("cannot read an output topic back, so every key goes out again: %r", error)
        return None


async def _read(polls: Polls, engine: Engine, lock: asyncio.Lock) -> Recalled | None:
    recalled: Recalled = {"item": Held(engine.items), "rater": Held(engine.raters)}
    allowed, highest = MESSAGES_PER_KEY * (engine.items.size + engine.raters.size) + SPARE_MESSAGES, (-1, -1)
    async for records, more in polls:
        if (allowed := allowed - len(records)) < 0:
            break
        latest: dict[bytes, bytes | None] = {}
        for record in records:
            highest = max(highest, version := _decode_version(dict(record.headers)["version"]))
            latest[record.key] = record.value if version == highest else UNKNOWN
        unnoted = iter(latest.items())
        while some := [(*_decode_key(key), value) for key, value in islice(unnoted, KEYS_AT_ONCE)]:
            async with lock:
                for subject, held in recalled.items():
                    if own := [each for each in some if each[1] == subject]:
                        boards, _, ids, values = map(list, zip(*own, strict=True))
                        held.note(np.array([engine.boards.find(each) or 0 for each in boards]), ids, values)
            await asyncio.sleep(0)
        if not more:
            return recalled
    return None


def _numbers(value: bytes) -> dict[str, Any]:
    """An update's fields, under the names and in the codes of a pass's columns."""
    update = _decode_update(value)
    if "flags" in update:
        update["flags"] = sum(Flag[name.upper()] for name in update["flags"])
    update |= update.pop("methods", {})
    return {name: each for name, each in update.items() if isinstance(each, int | float)}
