"""Questions about one pass's scores. Run each through `read`."""

from typing import Any

import msgspec
import numpy as np

from reputation.kernels.arrays import Records
from reputation.scoring.explanation.account import Dossier, Explanation, explain, value_at
from reputation.scoring.explanation.evidence import WITNESSES
from reputation.scoring.rows import ItemRow, RaterRow, item_rows, rater_rows
from state.scoreboard.criteria import item_criteria, merged_record
from state.scoreboard.layout import Subject
from state.scoreboard.read import NotFoundError, Reader, Rows

SCANNED_ROWS = 20_000
"""Search reads every id up to this many. On a larger board it finds only the ids that start with the text."""


class Target(msgspec.Struct):
    """An item on which a group departs from the other raters: `count` of its ratings average `mean`."""

    item: str
    count: int
    mean: float
    score: float


class Group(msgspec.Struct):
    """Raters who act in concert."""

    group: int
    size: int
    targets: list[Target]


async def item(reader: Reader, id_: str) -> ItemRow:
    return await _item_at(reader, await _number(reader, "item", id_))


async def rater(reader: Reader, id_: str) -> RaterRow:
    return rater_rows(*await reader.rows("rater", [await _number(reader, "rater", id_)]))[0]


async def search(reader: Reader, subject: Subject, text: str, limit: int) -> Rows:
    """The ids that start with the text, and then those that contain it in any letter case."""
    numbers = await reader.starting_with(subject, text, limit)
    if len(numbers) < limit and reader.length(subject) <= SCANNED_ROWS:
        ids, folded = (await reader.everything(subject)).ids, text.casefold()
        numbers += await reader.find(subject, [each for each in ids if folded in each.casefold()][:limit])
    return await reader.rows(subject, list(dict.fromkeys(numbers))[:limit])


async def flagged(reader: Reader, group: int | None, start: int, size: int) -> tuple[int, list[RaterRow]]:
    """How many raters are flagged, or in the group, and a page of them: the busiest first."""
    section, first, total = "rater.flagged", 0, reader.length("rater.flagged")
    if group is not None:
        known = await reader.section("groups")
        if not len(found := known[known["group"] == group]):
            raise NotFoundError(f"board {reader.summary.board!r} has no group {group}")
        section, first, total = "groups.members", int(found["first"][0]), int(found["size"][0])
    numbers = await reader.section(section, first + start, first + min(start + size, total))
    return total, rater_rows(*await reader.rows("rater", numbers.tolist()))


async def groups(reader: Reader, start: int, size: int, only: int | None = None) -> tuple[int, list[Group]]:
    """How many groups there are, and a page of them: the largest first."""
    known = await reader.section("groups")
    known = known if only is None else known[known["group"] == only]
    page = known[start : start + size]
    spans = await reader.spans("groups.targets", page[["first_target", "end_target"]].tolist())
    targets = np.frombuffer(b"".join(spans), reader.dtype("groups.targets"))
    items = item_rows(*await reader.rows("item", targets["item"].tolist()))
    found = {number: Group(number, members, []) for number, members in page[["group", "size"]].tolist()}
    for (number, _, count, level), row in zip(targets.tolist(), items, strict=True):
        if row.count:  # Or its ratings have all gone since the pass.
            mean = value_at(level, reader.summary.definition.scale)
            found[number].targets.append(Target(row.item, count, mean, row.score))
    return len(known), list(found.values())


async def explanation(reader: Reader, id_: str) -> Explanation:
    summary, number = reader.summary, await _number(reader, "item", id_)
    row, merged = await _item_at(reader, number), await merged_record(reader, number)
    record, bars = await _evidence(reader, number)
    votes = int(bars["count"].sum() if merged is None else merged["raters"])
    if reader.amendments:
        record, bars = reader.amendments.evidence(number, record, bars)
    first_witness, kept = int(record["first_witness"]), min(votes, WITNESSES)
    witnesses = await reader.section("evidence.witnesses", first_witness, first_witness + kept)
    raters = rater_rows(*await reader.rows("rater", witnesses["rater"].tolist()))
    (centre,) = (await reader.section("evidence.centre")).tolist()
    scale = summary.definition.scale
    return explain(
        Dossier(summary.board, summary.method, scale, centre, row, record, bars, witnesses, raters, merged)
    )


async def _evidence(reader: Reader, item: int) -> tuple[Any, Records]:
    """An item's record and its bars, as of the pass. One that has come since has blank ones."""
    found = await reader.section("evidence", item, item + 1)
    (record,) = found if len(found) else np.zeros(1, found.dtype)
    first_bar = int(record["first_bar"])
    return record, await reader.section("evidence.bars", first_bar, first_bar + int(record["bars"]))


async def _item_at(reader: Reader, number: int) -> ItemRow:
    (row,) = item_rows(*await reader.rows("item", [number]))
    row.criteria = await item_criteria(reader, number)
    return row


async def _number(reader: Reader, subject: Subject, id_: str) -> int:
    if not (found := await reader.find(subject, [id_])):
        raise NotFoundError(f"board {reader.summary.board!r} has no {subject} {id_!r}")
    return found[0]
