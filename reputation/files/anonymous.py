"""Ids for the raters of a file that names none."""

import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reputation.files.boards import in_time_order
from reputation.kernels.arrays import Mask
from reputation.model.table import Ids, LazyIds, Table

_SCRAMBLE, _HALF = np.uint64(0x9E3779B97F4A7C15), np.uint64(32)


def anonymous_raters(rows: Table) -> Ids:
    """One for each line. Scoring never reads their ids, so those are made on demand."""
    opens_line = np.append(True, rows.line[1:] != rows.line[:-1])
    names = LazyIds(int(opens_line.sum()), lambda: _names(rows, opens_line))
    return Ids(names, opens_line.cumsum(dtype=np.int32) - 1)


def _names(rows: Table, chosen: Mask) -> list[str]:
    """A row is named by its place among the rows with its time, and by a digest of them all.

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
    digest[order] = _mixed(np.add.reduceat(_mixed(digest[order], place), starts).repeat(sizes), place)
    return ("anonymous-" + pl.Series(digest[chosen]).cast(pl.String)).to_list()


def _digests(names: Sequence[str]) -> NDArray[Any]:
    return np.array([zlib.crc32(name.encode()) for name in names])


def _mixed(digest: NDArray[Any], more: NDArray[Any]) -> NDArray[Any]:
    mixed = (digest ^ (digest >> _HALF)) * _SCRAMBLE + more.astype(np.uint64) + np.uint64(1)
    result: NDArray[Any] = (mixed ^ (mixed >> _HALF)) * _SCRAMBLE
    return result
