"""Ids for the raters of a file that names none."""

import zlib

import numpy as np
import polars as pl

from reputation.files.boards import in_time_order
from reputation.model.table import Ids, Table

_SCRAMBLE, _HALF = np.uint64(0x9E3779B97F4A7C15), np.uint64(32)


def anonymous_raters(rows: Table) -> Ids:
    """One for each line, named by a digest of that line and all the earlier ones.

    So a file that is sent again, with or without later rows, replaces its own judgements and no other file's.
    """
    order, digest = in_time_order(rows.time), np.zeros(len(rows), np.uint64)
    for name in sorted(rows.columns.keys() - {"line"}):
        if isinstance(column := rows.columns[name], Ids):
            digest = _mixed(
                digest, np.array([zlib.crc32(each.encode()) for each in column.names])[column.number]
            )
        elif column.dtype == float:
            digest = _mixed(digest, column.view(np.uint64))
    so_far = _mixed(digest[order], np.arange(len(rows))).cumsum()
    last_of_line = np.append(np.diff(rows.line[order]) != 0, True)
    number = np.empty(len(rows), np.int32)
    number[order] = last_of_line.cumsum() - last_of_line
    return Ids(("anonymous-" + pl.Series(so_far[last_of_line]).cast(pl.String)).to_list(), number)


def _mixed(digest: np.ndarray, more: np.ndarray) -> np.ndarray:
    mixed = (digest ^ (digest >> _HALF)) * _SCRAMBLE + more.astype(np.uint64) + np.uint64(1)
    result: np.ndarray = (mixed ^ (mixed >> _HALF)) * _SCRAMBLE
    return result
