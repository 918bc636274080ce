"""The saved state of one ledger partition: a log of changed rows, in one Redis hash.

Redis does not roll back a failed script, and a client cannot know whether a lost request ran. So a commit
takes effect in one HSET, guarded by the owner's epoch and the previous serial number, and safe to send twice.

Redis limits the size of a string and of a request, so an entry is cut into pieces, with a serial number
each. Those of a commit lie past the journal's end, where nobody reads them, until its last moves the end.
"""

import asyncio
from collections.abc import Iterator
from typing import NamedTuple

import msgspec
import numpy as np

from reputation.engine import Engine
from state import packing
from state.errors import FencedError
from state.position import Position
from state.store import FORMAT, Store, check_format

ROWS_PER_FOLD_STEP = 100_000
LEAST_ENTRY_WEIGHT = 4096
"""Loading a tiny entry takes as long as loading this many bytes, so that is what it counts for."""
FOLD_GROWTH, FOLD_SLACK = 1.5, 1 << 21
PIECES_PER_READ = 32
PIECE_BYTES = 512 * 1024
"""Half of the lowest `proto-max-bulk-len` and `client-query-buffer-limit` that Redis allows."""
_MORE, _LAST = b"+", b"."
"""A piece starts with one of these. One that starts with neither is a whole entry."""

_CLAIM = """
if tonumber(redis.call('HGET', KEYS[1], 'epoch') or -1) > tonumber(ARGV[1]) then return 0 end
redis.call('HSET', KEYS[1], 'epoch', ARGV[1], 'format', ARGV[2])
local unfinished = tonumber(redis.call('HGET', KEYS[1], 'serial') or 0) + 1
while redis.call('HDEL', KEYS[1], unfinished) == 1 do unfinished = unfinished + 1 end
return 1
"""
_COMMIT = """
local epoch, first, head, piece = ARGV[1], ARGV[2], ARGV[3], ARGV[7]
local before, after, serial = tonumber(ARGV[4]), tonumber(ARGV[5]), tonumber(ARGV[6])
local stored = redis.call('HMGET', KEYS[1], 'epoch', 'serial', 'first')
if stored[1] ~= epoch then return 0 end
if tonumber(stored[2]) == after then return 1 end
if tonumber(stored[2] or 0) ~= before then return 0 end
if serial > before + 1 and redis.call('HEXISTS', KEYS[1], serial - 1) == 0 then return 0 end
if serial < after then
    redis.call('HSET', KEYS[1], serial, piece)
    return 1
end
redis.call('HSET', KEYS[1], 'serial', serial, 'first', first, 'head', head, serial, piece)
for folded = tonumber(stored[3] or 1), tonumber(first) - 1 do redis.call('HDEL', KEYS[1], folded) end
return 1
"""


class Head(msgspec.Struct):
    position: Position = msgspec.field(default_factory=Position)
    weight: int = 0
    """The size of the log."""
    folded_weight: int = 0
    """Its size when it was last folded."""


class Commit(NamedTuple):
    rows: bytes
    position: Position
    ends_fold: bool


class Fold(NamedTuple):
    """A checkpoint in the making: every row is written again, a step per commit, then older entries go."""

    first: int
    weight_before: int
    steps: Iterator[bool]


def journal_key(store: Store, partition: int) -> str:
    return store.key("journal", partition)


async def read_head(store: Store, partition: int) -> Head:
    stored_format, head = await store.redis.hmget(journal_key(store, partition), "format", "head")
    check_format(int(stored_format or FORMAT), "Redis")
    return msgspec.msgpack.decode(head, type=Head) if head else Head()


class Journal:
    """One owner's hold on a partition's state: `open` it, then `prepare` and `commit` by turns."""

    def __init__(self, store: Store, partition: int, epoch: int) -> None:
        self.store, self.partition, self.epoch = store, partition, epoch
        self._key = journal_key(store, partition)
        self._head, self._first, self._serial = Head(), 1, 0
        self._fold: Fold | None = None
        self.server = ""
        """The id of the Redis server on which it was opened."""

    @property
    def folding(self) -> bool:
        return self._fold is not None

    async def open(self) -> tuple[Engine, Position]:
        """Fence off earlier owners, then load what they committed.

        The claim labels the journal with this release's format, which keeps older releases out. The label
        says nothing of the entries: each shows its own format, and is read in that until a fold replaces it.
        """
        self.server = await self.store.server_id()
        await read_head(self.store, self.partition)  # A newer format must be refused before any write.
        if not await self.store.redis.eval(_CLAIM, 1, self._key, self.epoch, FORMAT):
            raise FencedError("a newer owner has claimed it")
        first, serial = await self.store.redis.hmget(self._key, "first", "serial")
        self._first, self._serial = int(first or 1), int(serial or 0)
        self._head = await read_head(self.store, self.partition)
        engine = await self._load()
        await self.check()
        return engine, _copy(self._head.position)

    async def check(self) -> None:
        """Raise `FencedError` unless Redis still holds just what this owner last wrote."""
        if await self.store.server_id() != self.server:
            raise FencedError("Redis has restarted")
        if await self.store.redis.hget(self._key, "epoch") != b"%d" % self.epoch:
            raise FencedError("Redis has a newer owner, or was flushed")

    def prepare(self, engine: Engine, position: Position) -> Commit:
        """Take what has changed. The engine may move on while the commit is under way."""
        allowed = max(FOLD_GROWTH * self._head.folded_weight, packing.packed_size(engine)) + FOLD_SLACK
        if self._fold is None and self._head.weight > allowed:
            self._fold = Fold(self._serial + 1, self._head.weight, _mark_every_row(engine))
        ends_fold = self._fold is not None and not next(self._fold.steps, False)
        return Commit(packing.take_unsaved(engine), _copy(position), ends_fold)

    async def commit(self, commit: Commit) -> None:
        """If Redis fails, call this again with the same commit."""
        entry = await asyncio.to_thread(packing.compress, commit.rows)
        head = Head(
            commit.position, self._head.weight + max(len(entry), LEAST_ENTRY_WEIGHT), self._head.folded_weight
        )
        first, fold = self._first, self._fold
        if fold and commit.ends_fold:
            head.weight = head.folded_weight = head.weight - fold.weight_before
            first, fold = fold.first, None
        starts = range(0, len(entry), PIECE_BYTES)
        end = self._serial + len(starts)
        shared = self.epoch, first, msgspec.msgpack.encode(head), self._serial, end
        for serial, start in enumerate(starts, self._serial + 1):
            piece = (_LAST if serial == end else _MORE) + entry[start : start + PIECE_BYTES]
            if not await self.store.redis.eval(_COMMIT, 1, self._key, *shared, serial, piece):
                raise FencedError("Redis has a newer owner, or has lost commits")
        self._head, self._first, self._serial, self._fold = head, first, end, fold

    async def _load(self) -> Engine:
        engine, unfinished = Engine(), bytearray()
        serials = range(self._first, self._serial + 1)
        for start in range(0, len(serials), PIECES_PER_READ):
            pieces = await self.store.redis.hmget(self._key, list(serials[start : start + PIECES_PER_READ]))
            if None in pieces:
                raise FencedError("the journal changed while it was loading")
            await asyncio.to_thread(_restore_all, engine, pieces, unfinished)
        await asyncio.to_thread(engine.reindex)
        return engine


def _restore_all(engine: Engine, pieces: list[bytes], entry: bytearray) -> None:
    """`entry` gathers pieces from one call to the next."""
    for piece in pieces:
        entry += piece[1:] if piece.startswith((_MORE, _LAST)) else piece
        if not piece.startswith(_MORE):
            packing.restore(engine, entry)
            entry.clear()


def _mark_every_row(engine: Engine) -> Iterator[bool]:
    tables = engine.tables().values()
    for start in range(0, max(table.size for table in tables), ROWS_PER_FOLD_STEP):
        for table in tables:
            table.unsaved.add(np.arange(start, min(start + ROWS_PER_FOLD_STEP, table.size)))
        yield True


def _copy(position: Position) -> Position:
    return Position(position.last, {**position.watermarks}, {**position.last_read}, {**position.refusals})
