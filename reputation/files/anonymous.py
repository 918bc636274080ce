"""Ids for the raters of a file that names none."""

import zlib
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reputation.files.boards import in_time_order
from reputation.model.table import Ids, Table

_SCRAMBLE, _HALF = np.uint64(0x9E3779B97F4A7C15), np.uint64(32)


def anonymous_raters(rows: Table) -> Ids:
    """One for each line, named by its place among the rows with its time and by a digest of them all.

    So a dated row is the same rater's in any export, and an undated one only in the same file. Stored boards
    hold these ids: changing how they are made would count judgements twice.
    """
    order, digest = in_time_order(rows.time), np.zeros(len(rows), np.uint64)
    for name in sorted(rows.columns.keys() - {"line"}):
        if isinstance(column := rows.columns[name], Ids):
            digest = _mixed(digest, _digests(column.names)[column.number])
        elif column.dtype == float:
            digest = _mixed(digest, column.view(np.uint64))
    time = rows.time[order]
    starts = np.flatnonzero(np.append(True, time[1:] != time[:-1]))
    sizes = np.diff(starts, append=len(rows))
    place = np.arange(len(rows)) - starts.repeat(sizes)
    ids = _mixed(np.add.reduceat(_mixed(digest[order], place), starts).repeat(sizes), place)
    opens_line = np.append(True, np.diff(rows.line[order]) != 0)
    number = np.empty(len(rows), np.int32)
    number[order] = opens_line.cumsum() - 1
    return Ids(("anonymous-" + pl.Series(ids[opens_line]).cast(pl.String)).to_list(), number)


def _digests(names: list[str]) -> NDArray[Any]:
    return np.array([zlib.crc32(name.encode()) for name in names])


def _mixed(digest: NDArray[Any], more: NDArray[Any]) -> NDArray[Any]:
    mixed = (digest ^ (digest >> _HALF)) * _SCRAMBLE + more.astype(np.uint64) + np.uint64(1)
    result: NDArray[Any] = (mixed ^ (mixed >> _HALF)) * _SCRAMBLE
    return result
