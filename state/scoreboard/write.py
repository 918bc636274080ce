"""Packs a pass's columns, and swaps them in for a board's previous scores."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, TypeAlias
from uuid import uuid4

import msgspec
import numpy as np
import polars as pl
from numpy.typing import NDArray
from redis.exceptions import RedisError

from reputation.kernels.arrays import Bytes, Ints, Records, pick
from reputation.model.snapshot import Rankings, Ratings
from reputation.scoring.explanation.evidence import TARGET
from reputation.scoring.explanation.gather import gather_evidence, group_targets, judgements_of
from reputation.scoring.passes import Columns, Verdict
from state.errors import FencedError
from state.journal import journal_key
from state.scoreboard.criteria import pack_criteria
from state.scoreboard.layout import GROUP, ID_FIELDS, SEGMENT_BYTES, Scoreboard, Section, Subject, Summary
from state.store import Store

Ids: TypeAlias = list[str] | pl.Series
Sections: TypeAlias = dict[str, NDArray[Any]]

ABANDONED_SECONDS = 600
"""Segments expire until they are swapped in, so a worker that dies half way leaves nothing behind."""

_SWAP = """
if redis.call('HGET', KEYS[1], 'epoch') ~= ARGV[1] then return 0 end
local missing = false
local function each_segment(scoreboard, command)
    if not scoreboard or scoreboard == '' then return end
    local parsed = cjson.decode(scoreboard)
    for segment = 0, parsed.segments - 1 do
        missing = redis.call(command, parsed.key .. ':' .. segment) == 0 or missing
    end
end
local old, new = redis.call('HGET', KEYS[2], ARGV[2]), ARGV[3]
if old == new then return 1 end
each_segment(new, 'EXISTS')
if missing then return redis.error_reply('ERR some of the new scores were lost before they were complete') end
if new == '' then redis.call('HDEL', KEYS[2], ARGV[2]) else redis.call('HSET', KEYS[2], ARGV[2], new) end
each_segment(new, 'PERSIST')
each_segment(old, 'UNLINK')
return 1
"""
_AMEND = """
if redis.call('HGET', KEYS[1], 'epoch') ~= ARGV[1] then return 0 end
local old, before = redis.call('HGET', KEYS[2], ARGV[2]), tonumber(ARGV[4])
if old == ARGV[3] then return 1 end
if not old or cjson.decode(old).key ~= cjson.decode(ARGV[3]).key or redis.call('LLEN', KEYS[3]) ~= before then
    return redis.error_reply('ERR the scores that were to be amended are gone')
end
for entry = 5, #ARGV do redis.call('RPUSH', KEYS[3], ARGV[entry]) end
redis.call('HSET', KEYS[2], ARGV[2], ARGV[3])
return 1
"""
_DISCARD = """
for _, segment in ipairs(KEYS) do
    if redis.call('TTL', segment) >= 0 then redis.call('UNLINK', segment) end
end
"""
"""A swap whose answer was lost may have happened, and then its segments no longer expire."""


def pack(item_ids: Ids, rater_ids: Ids, verdict: Verdict, snapshot: Ratings | Rankings) -> Sections:
    items, item_numbers = _pack("item", item_ids, verdict.items, ["score", *verdict.fits])
    raters, rater_numbers = _pack("rater", rater_ids, verdict.raters, ["reputation"])
    votes = judgements_of(snapshot)
    evidence, targets = gather_evidence(snapshot, votes, verdict), np.zeros(0, TARGET)
    evidence.witnesses["rater"] = _inverse(rater_numbers).take(evidence.witnesses["rater"])
    if "group" in verdict.raters and verdict.raters["group"].any():
        targets = group_targets(snapshot, votes, verdict.raters["group"], evidence.items)
        targets["item"] = _inverse(item_numbers).take(targets["item"])
    explaining = {
        "evidence": evidence.items.take(item_numbers),
        "evidence.bars": evidence.bars,
        "evidence.witnesses": evidence.witnesses,
        "evidence.centre": np.array([evidence.centre]),
    }
    if verdict.criteria is not None and evidence.merged is not None:
        explaining |= pack_criteria(verdict.criteria, evidence.merged, _inverse(item_numbers))
    return items | raters | explaining | _pack_suspects(raters["rater"], targets)


async def replace(
    store: Store, epoch: int, summary: Summary, sections: Sections, amendments: Sequence[bytes] = ()
) -> Scoreboard:
    """Readers see the old scores or the new ones, never a mixture."""
    layout, size = {}, 0
    for name, array in sections.items():
        fields: Any = array.dtype.descr if array.dtype.names else array.dtype.str
        layout[name] = Section(size, len(array), fields)
        size += array.nbytes
    run = memoryview(np.concatenate([array.view(np.uint8) for array in sections.values()]).data)
    starts = range(0, size, SEGMENT_BYTES)
    scoreboard = Scoreboard(summary, store.key("scores", uuid4().hex), len(starts), layout)
    segments = [f"{scoreboard.key}:{segment}" for segment in range(len(starts))]
    try:
        for segment, start in zip(segments, starts, strict=True):
            await store.redis.set(segment, run[start : start + SEGMENT_BYTES], ex=ABANDONED_SECONDS)
        if amendments:
            scoreboard = _amended(scoreboard, summary, len(amendments))
            segments.append(key := scoreboard.amendments_key)
            await (
                store.redis.pipeline()
                .delete(key)
                .rpush(key, *amendments)
                .expire(key, ABANDONED_SECONDS)
                .execute()
            )
        await _swap(store, summary.partition, epoch, summary.board, msgspec.json.encode(scoreboard))
    except (RedisError, FencedError):
        with suppress(RedisError):  # Or each attempt would take more of what room a full Redis has left.
            await store.redis.eval(_DISCARD, len(segments), *segments)
        raise
    return scoreboard


async def amend(
    store: Store, epoch: int, scoreboard: Scoreboard, summary: Summary, entries: Sequence[bytes]
) -> Scoreboard:
    """Add to a board's amendments, all at once. After an error, only `replace` may follow."""
    amended = _amended(scoreboard, summary, len(entries))
    keys = journal_key(store, summary.partition), store.key("boards"), amended.amendments_key
    arguments = epoch, summary.board, msgspec.json.encode(amended), scoreboard.amendments, *entries
    if not await store.redis.eval(_AMEND, len(keys), *keys, *arguments):
        raise FencedError("Redis has a newer owner, or was flushed")
    return amended


async def remove(store: Store, partition: int, epoch: int, board: str) -> None:
    await _swap(store, partition, epoch, board, b"")


async def _swap(store: Store, partition: int, epoch: int, board: str, scoreboard: bytes) -> None:
    keys = journal_key(store, partition), store.key("boards")
    if not await store.redis.eval(_SWAP, len(keys), *keys, epoch, board, scoreboard):
        raise FencedError("Redis has a newer owner, or was flushed")


def _amended(scoreboard: Scoreboard, summary: Summary, entries: int) -> Scoreboard:
    segments, amendments = scoreboard.segments + (not scoreboard.amendments), scoreboard.amendments + entries
    return msgspec.structs.replace(scoreboard, summary=summary, segments=segments, amendments=amendments)


def _pack(subject: Subject, ids: Ids, columns: Columns, sortable: Iterable[str]) -> tuple[Sections, Ints]:
    """The sections, and the snapshot's number for each of their rows."""
    numbers, lengths, text = _in_order(ids)
    fields = [
        (name, "<i4" if column.dtype == np.int64 else column.dtype.str) for name, column in columns.items()
    ]
    rows: Records = np.empty(len(ids), ID_FIELDS + fields)
    rows["id_end"] = lengths.cumsum()
    rows["id_start"] = rows["id_end"] - lengths
    for name, column in columns.items():
        rows[name] = column.take(numbers)
    orders = {f"{subject}.by.{name}": _best_first(rows, name) for name in sortable}
    return {subject: rows, f"{subject}.ids": text, **orders}, numbers


def _in_order(ids: Ids) -> tuple[Ints, Ints, Bytes]:
    """Their order, and in it their lengths and their text. For a few, Python is quicker than Polars."""
    if isinstance(ids, list):
        encoded = [each.encode() for each in ids]
        order = sorted(range(len(ids)), key=encoded.__getitem__)
        numbers, lengths = np.array(order, np.uint32), np.fromiter(map(len, encoded), np.uint32, len(ids))
        return numbers, lengths[numbers], np.frombuffer(b"".join(pick(encoded, numbers)), np.uint8)
    in_order = ids.gather(ordered := ids.arg_sort())
    text = np.frombuffer(in_order.str.join("").item().encode(), np.uint8)
    return ordered.to_numpy(), in_order.str.len_bytes().to_numpy(), text


def _best_first(rows: Records, by: str) -> Ints:
    """One component after another, where there are components."""
    components = [rows["component"]] if "component" in (rows.dtype.names or ()) else []
    return np.lexsort([-rows[by], *components]).astype("<u4")


def _pack_suspects(raters: Records, targets: Records) -> Sections:
    flagged = np.flatnonzero(raters["flags"]).astype("<u4")
    flagged = flagged[np.argsort(-raters["count"][flagged], kind="stable")]
    groups, members = np.zeros(0, GROUP), np.zeros(0, "<u4")
    if len(targets):
        members = np.flatnonzero(raters["group"]).astype("<u4")
        members = members[np.lexsort((-raters["count"][members], raters["group"][members]))]
        number, first, size = np.unique(raters["group"][members], return_index=True, return_counts=True)
        groups = np.empty(len(number), GROUP)
        groups["group"], groups["size"], groups["first"] = number, size, first
        groups["first_target"], groups["end_target"] = np.searchsorted(targets["group"], [number, number + 1])
        groups = groups[np.argsort(-size, kind="stable")]
    return {"rater.flagged": flagged, "groups": groups, "groups.members": members, "groups.targets": targets}


def _inverse(numbers: Ints) -> Ints:
    rows = np.empty(len(numbers), np.uint32)
    rows[numbers] = np.arange(len(numbers))
    return rows
