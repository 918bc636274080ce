"""Packs the items that have changed since a pass, as `amendments.py` reads them."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reputation.kernels.arrays import Floats, Ints, Records, pick, portions
from reputation.model.scale import Scale
from reputation.scoring.passes import Columns
from state.scoreboard.amendments import encode_entry, rounding
from state.scoreboard.layout import ID_FIELDS
from state.scoreboard.write import Ids, Sections

ITEMS_PER_ENTRY = 400
"""With the longest ids, that is still within Redis's lowest `proto-max-bulk-len`."""


class Amender:
    """Remembers a pass's items in each of their orders, to say where a changed one now belongs."""

    def __init__(self, sections: Sections, ids: Ids, scale: Scale) -> None:
        self._rows, self._ids, self._rounding = sections["item"], pl.Series(ids).sort(), rounding(scale)
        orders = {name[len("item.by.") :]: each for name, each in sections.items() if "item.by." in name}
        self._orders = {by: _sort_keys(self._rows[by][order], order) for by, order in orders.items()}
        self._new: dict[str, int] = {}
        self.size = 0
        """How many records have been packed."""

    def columns(self, ids: list[str]) -> Columns:
        """What the pass says of some items. Of new ones, that is NaN, and a count of 0."""
        slot, found = self._find(ids)
        rows = self._rows[slot.clip(max=len(self._rows) - 1)]
        names = (rows.dtype.names or ())[len(ID_FIELDS) :]
        return {
            name: np.where(found, rows[name], np.nan if rows[name].dtype.kind == "f" else False)
            for name in names
        }

    def pack(self, ids: list[str], columns: Columns, evidence: Records, bars: Records) -> list[bytes]:
        (slot, found), before = self._find(ids), self.columns(ids)
        places = [(by, "<i4") for by in self._orders]
        item = [(name, self._rows.dtype[name]) for name in columns]
        fields: list[Any] = [
            ("number", "<i8"),
            ("item", item),
            ("before", "<f8"),
            ("was", places),
            ("is", places),
        ]
        records = np.zeros(
            len(ids), [*fields, ("evidence", evidence.dtype), ("bars", bars.dtype, bars.shape[1:])]
        )
        records["number"], records["before"] = slot, before["score"]
        records["evidence"], records["bars"] = evidence, bars
        for new in np.flatnonzero(~found).tolist():
            records["number"][new] = self._new.setdefault(ids[new], len(self._rows) + len(self._new))
        for name, column in columns.items():
            records["item"][name] = column
        higher = _sort_keys(columns["score"] + self._rounding, np.zeros(len(ids), int))
        records["item"]["rank"] = 1 + self._orders["score"].searchsorted(higher)
        for by, order in self._orders.items():
            records["was"][by] = np.where(found, order.searchsorted(_sort_keys(before[by], slot)), -1)
            records["is"][by] = order.searchsorted(_sort_keys(records["item"][by], slot))
        self.size += len(ids)
        entries = portions(np.arange(len(ids)), ITEMS_PER_ENTRY)
        return [encode_entry(pick(ids, some), records[some]) for some in entries]

    def _find(self, ids: list[str]) -> tuple[Ints, Any]:
        """The row that each has or would have, and whether it has."""
        wanted = pl.Series(ids, dtype=pl.String)
        slot = self._ids.search_sorted(wanted).to_numpy().astype(int)
        return slot, (self._ids.gather(slot.clip(max=len(self._ids) - 1)) == wanted).to_numpy()


def _sort_keys(value: Floats, row: Ints) -> NDArray[np.complex128]:
    """Best first, and then by id. NumPy orders complex numbers by one part and then the other."""
    keys = np.empty(len(value), complex)
    keys.real, keys.imag = np.where(np.isnan(value), np.inf, -value), row
    return keys
