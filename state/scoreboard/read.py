"""Reads a board's latest scores, with their amendments: all of them, a page, or some by id."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from reputation.errors import InputError
from reputation.kernels.arrays import Ints, Records, pick
from reputation.scoring.passes import Columns
from state.scoreboard import rebuild
from state.scoreboard.amendments import Amendments, read_amendments
from state.scoreboard.layout import ID_FIELDS, SEGMENT_BYTES, Scoreboard, Subject, Summary
from state.store import Store

Result = TypeVar("Result")

_decode = msgspec.json.Decoder(Scoreboard).decode

# Binary search, beside the data so that it takes one round trip. Lua's own `<` would follow the locale.
# For each id it gives the row number or, if there is none, -1 minus the number that it would have.
_FIND = """
local key, segment_bytes, rows_at, row_bytes, count, ids_at = unpack(ARGV, 1, 6)
segment_bytes, count = tonumber(segment_bytes), tonumber(count)
if count > 0 and redis.call('EXISTS', key .. ':0') == 0 then return false end
local function read(at, length)
    local within = at % segment_bytes
    local segment = key .. ':' .. (at - within) / segment_bytes
    local part = redis.call('GETRANGE', segment, within, within + length - 1)
    if within + length <= segment_bytes then return part end
    return part .. read(at + #part, length - #part)
end
local function before(a, b)
    for place = 1, math.min(#a, #b) do
        if a:byte(place) ~= b:byte(place) then return a:byte(place) < b:byte(place) end
    end
    return #a < #b
end
local found = {}
for wanted = 7, #ARGV do
    local low, high, row = 0, count - 1
    while low <= high do
        local middle = math.floor((low + high) / 2)
        local first, last = struct.unpack('<I4I4', read(rows_at + middle * row_bytes, 8))
        local id = read(ids_at + first, last - first)
        if id == ARGV[wanted] then row = middle break end
        if before(id, ARGV[wanted]) then low = middle + 1 else high = middle - 1 end
    end
    found[#found + 1] = row or -1 - low
end
return found
"""


class NotFoundError(InputError):
    pass


class NoBoardError(NotFoundError):
    pass


class _ReplacedError(Exception):
    """A newer pass swapped its scores in during the read."""


class Rows(NamedTuple):
    ids: list[str]
    columns: Columns


class Reader:
    """One pass's scores. Get one from `read`."""

    def __init__(self, store: Store, scoreboard: Scoreboard) -> None:
        self._store, self._key, self._sections = store, scoreboard.key, scoreboard.sections
        self.summary = scoreboard.summary
        self.amendments: Amendments | None = None

    def has(self, section: str) -> bool:
        return section in self._sections

    def length(self, section: str) -> int:
        return self._sections[section].length

    def dtype(self, section: str) -> np.dtype[Any]:
        return self._sections[section].dtype

    async def everything(self, subject: Subject) -> Rows:
        def unpack() -> Rows:
            bounds, joined = [0, *records["id_end"].tolist()], text.tobytes()
            return _rows([joined[start:end].decode() for start, end in pairwise(bounds)], records)

        records, text = await self.section(subject), await self.section(f"{subject}.ids")
        return await asyncio.to_thread(unpack)

    async def page(self, subject: Subject, by: str, start: int, size: int) -> Rows:
        """Best first by the column `by`."""
        if f"{subject}.by.{by}" not in self._sections:
            raise InputError(f"board {self.summary.board!r} has no column {by!r} to sort by")
        return await self.rows(subject, (await self.order(subject, by, start, size)).tolist())

    async def order(self, subject: Subject, by: str, start: int, size: int) -> Ints:
        """The row numbers of a page."""
        return await self.section(f"{subject}.by.{by}", start, start + size)

    async def find(self, subject: Subject, ids: Sequence[str]) -> list[int]:
        """The row numbers of those ids that the board has."""
        return [number for number in await self._locate(subject, ids) if number >= 0]

    async def starting_with(self, subject: Subject, text: str, limit: int) -> list[int]:
        """The row numbers of the ids that start with the text. No UTF-8 has the byte 0xFF."""
        first, end = await self._locate(subject, [text, text.encode() + b"\xff"])
        return list(range(max(first, ~first), ~end)[:limit])

    async def _locate(self, subject: Subject, ids: Sequence[str | bytes]) -> list[int]:
        rows, text = self._sections[subject], self._sections[f"{subject}.ids"]
        layout = self._key, SEGMENT_BYTES, rows.start, rows.dtype.itemsize, rows.length, text.start
        found: list[int] | None = await self._store.redis.eval(_FIND, 0, *layout, *ids)
        if not isinstance(found, list):
            raise _ReplacedError
        return found

    async def rows(self, subject: Subject, numbers: Iterable[int]) -> Rows:
        packed = await self.spans(subject, [(number, number + 1) for number in numbers])
        records = np.frombuffer(b"".join(packed), self._sections[subject].dtype)
        ids = await self.spans(f"{subject}.ids", records[["id_start", "id_end"]].tolist())
        return _rows([each.decode() for each in ids], records)

    async def section(self, name: str, start: int = 0, end: int | None = None) -> NDArray[Any]:
        section = self._sections[name]
        end = section.length if end is None else min(end, section.length)
        (packed,) = await self.spans(name, [(min(start, end), end)])
        return np.frombuffer(packed, section.dtype)

    async def spans(self, name: str, spans: Sequence[tuple[int, int]]) -> list[bytes]:
        """The bytes of each `start:end` of a section's elements, in one round trip."""
        section, pipeline = self._sections[name], self._store.redis.pipeline(transaction=False)
        size, pieces = section.dtype.itemsize, [0]
        for start, end in spans:
            at, stop = section.start + start * size, section.start + end * size
            while at < stop:
                segment, within = divmod(at, SEGMENT_BYTES)
                length = min(stop - at, SEGMENT_BYTES - within)
                pipeline.getrange(f"{self._key}:{segment}", within, within + length - 1)
                at += length
            pieces.append(len(pipeline))
        parts = await pipeline.execute()
        if not all(parts):
            raise _ReplacedError
        return [b"".join(parts[first:last]) for first, last in pairwise(pieces)]


class AmendedReader(Reader):
    """A pass's scores, with the items that have changed since. New items are numbered after the pass's."""

    def __init__(self, store: Store, scoreboard: Scoreboard, amendments: Amendments) -> None:
        super().__init__(store, scoreboard)
        self.amendments: Amendments = amendments

    async def everything(self, subject: Subject) -> Rows:
        if subject != "item":
            return await super().everything(subject)
        rows, numbers = await super().everything(subject), np.arange(self.amendments.end)
        ids, columns = await asyncio.to_thread(self.amendments.overlay, numbers, *rows)
        left = columns["count"].nonzero()[0]
        return Rows(pick(ids, left), {name: column[left] for name, column in columns.items()})

    async def order(self, subject: Subject, by: str, start: int, size: int) -> Ints:
        if subject != "item":
            return await super().order(subject, by, start, size)
        numbers, places = self.amendments.page(by, start, size)
        if len(places):  # Many rows may have left from between them, so each run is read apart.
            runs = np.split(places, np.flatnonzero(np.diff(places) > 1) + 1)
            packed = await self.spans(
                name := f"item.by.{by}", [(int(run[0]), int(run[-1]) + 1) for run in runs]
            )
            numbers[numbers < 0] = np.frombuffer(b"".join(packed), self.dtype(name))
        return numbers

    async def find(self, subject: Subject, ids: Sequence[str]) -> list[int]:
        if subject != "item":
            return await super().find(subject, ids)
        numbers = map(self.amendments.number, ids, await self._locate(subject, ids))
        return [number for number in numbers if number >= 0]

    async def starting_with(self, subject: Subject, text: str, limit: int) -> list[int]:
        if subject != "item":
            return await super().starting_with(subject, text, limit)
        gone = self.amendments.gone
        numbers = await super().starting_with(subject, text, limit + len(gone))
        return ([each for each in numbers if each not in gone] + self.amendments.new_starting_with(text))[
            :limit
        ]

    async def rows(self, subject: Subject, numbers: Iterable[int]) -> Rows:
        if subject != "item":
            return await super().rows(subject, numbers)
        wanted = np.fromiter(numbers, int)
        rows = await super().rows(subject, wanted[wanted < self.length(subject)].tolist())
        return Rows(*self.amendments.overlay(wanted, *rows))


async def read(store: Store, board: str, query: Callable[[Reader], Awaitable[Result]]) -> Result:
    """Run a query on a board's latest scores, and again if a pass replaces them meanwhile."""
    tried = None
    while stored := await _look_up(store, board):
        if stored == tried:
            raise InputError(
                f"part of the scores of board {board!r} is missing from Redis: restart its worker"
            )
        try:
            return await query(await _reader(store, _decode(stored)))
        except _ReplacedError:
            tried = stored
    raise NoBoardError(f"there is no board {board!r}")


async def find_summary(store: Store, board: str) -> Summary | None:
    """None only if there is no such board. While that cannot be known, it raises `RebuildingError`."""
    stored = await _look_up(store, board)
    return _decode(stored).summary if stored else None


async def read_summary(store: Store, board: str) -> Summary | None:
    """None if Redis has no scores of the board, for whatever reason."""
    stored = await store.redis.hget(store.key("boards"), board)
    return _decode(stored).summary if stored else None


async def read_names(store: Store) -> list[str]:
    return sorted(name.decode() for name in await store.redis.hkeys(store.key("boards")))


async def read_summaries(store: Store, boards: Sequence[str] | None = None) -> list[Summary]:
    """Of those boards that exist, or else of every board, by name."""
    boards = await read_names(store) if boards is None else boards
    stored = await store.redis.hmget(store.key("boards"), boards) if boards else []
    return [_decode(each).summary for each in stored if each]


async def _reader(store: Store, scoreboard: Scoreboard) -> Reader:
    if not scoreboard.amendments:
        return Reader(store, scoreboard)
    if (amendments := await read_amendments(store, scoreboard)) is None:
        raise _ReplacedError
    return AmendedReader(store, scoreboard, amendments)


async def _look_up(store: Store, board: str) -> bytes | None:
    stored: bytes | None = await store.redis.hget(store.key("boards"), board)
    if stored is None:
        await rebuild.check_finished(store, f"there is no board {board!r} so far")
        stored = await store.redis.hget(store.key("boards"), board)  # The rebuild may have ended just now.
    return stored


def _rows(ids: list[str], records: Records) -> Rows:
    names = (records.dtype.names or ())[len(ID_FIELDS) :]
    return Rows(ids, {name: np.ascontiguousarray(records[name]) for name in names})
