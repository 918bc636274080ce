"""Each item's scores by criterion, in the sections that a scoreboard has if any rating names one.

criteria          a record per item and criterion, in the order of the section `item`
criteria.ids      the criteria's ids in UTF-8, end to end, into which those records point
criteria.items    a record per row of `item`: where its criteria are, and what `explain` needs of them
"""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reputation.kernels.arrays import Ints, Records
from reputation.scoring.criteria import CriterionScores
from reputation.scoring.explanation.evidence import MERGED
from reputation.scoring.rows import CriterionRow, criterion_rows
from reputation.scoring.tables import criterion_table
from state.scoreboard.layout import ID_FIELDS
from state.scoreboard.read import Reader

_COLUMNS = [("rank", "<i4"), ("count", "<i4"), *((name, "<f8") for name in ("score", "low", "high", "mean"))]
_ITEM = np.dtype([("first", "<u4"), ("end", "<u4"), *MERGED.descr])


def pack_criteria(scores: CriterionScores, merged: Records, row_of_item: Ints) -> dict[str, NDArray[Any]]:
    names, row = [name.encode() for name in scores.names], row_of_item[scores.item]
    bounds, order = np.cumsum([0, *map(len, names)]), np.argsort(row, kind="stable")
    records, items = np.empty(len(row), ID_FIELDS + _COLUMNS), np.empty(len(merged), _ITEM)
    records["id_start"], records["id_end"] = bounds[scores.criterion], bounds[scores.criterion + 1]
    for name, _ in _COLUMNS:
        records[name] = scores.columns[name]
    for name in MERGED.names or ():
        items[name][row_of_item] = merged[name]
    items["end"] = np.bincount(row).cumsum()
    items["first"] = items["end"] - np.bincount(row)
    text = np.frombuffer(b"".join(names), np.uint8)
    return {"criteria": records[order], "criteria.ids": text, "criteria.items": items}


async def merged_record(reader: Reader, item: int) -> Any | None:
    return (await reader.section("criteria.items", item, item + 1))[0] if reader.has("criteria") else None


async def item_criteria(reader: Reader, item: int) -> list[CriterionRow] | None:
    """In order of id. None on a board without criteria."""
    if (own := await merged_record(reader, item)) is None:
        return None
    records = await reader.section("criteria", int(own["first"]), int(own["end"]))
    return criterion_rows(await _names(reader, records), {name: records[name] for name, _ in _COLUMNS})


async def all_criteria(reader: Reader) -> pl.DataFrame:
    """The table that scoring a file gives."""
    board = reader.summary.board
    if not reader.has("criteria"):
        return criterion_table(board, [], None)
    records, items = await reader.section("criteria"), await reader.section("criteria.items")
    distinct, criterion = np.unique(records[["id_start", "id_end"]], return_inverse=True)
    item = np.arange(len(items)).repeat(items["end"] - items["first"])
    columns = {name: np.ascontiguousarray(records[name]) for name, _ in _COLUMNS}
    scores = CriterionScores(await _names(reader, distinct), criterion, item, columns)
    return criterion_table(board, (await reader.everything("item")).ids, scores)


async def _names(reader: Reader, records: Records) -> list[str]:
    """The records ascend by id, so one read gets them all."""
    first = int(records["id_start"][0])
    text = (await reader.section("criteria.ids", first, int(records["id_end"][-1]))).tobytes()
    spans = records[["id_start", "id_end"]].tolist()
    return [text[start - first : end - first].decode() for start, end in spans]
