"""Reads the events in ledger records of stored format 1, which kept columns by position."""

from typing import Any

import numpy as np

from reputation.kernels.arrays import objects
from reputation.model.table import Ids
from state.columns import pack_columns

_COLUMNS = {"board": "<i4", "action": "u1", "value": "<f8", "time": "<f8", "source": "<i4", "offset": "<i8"}


def upgrade(record: dict[str, Any]) -> dict[str, Any]:
    """A decoded record as format 2 has it. Claims and commands are the same in both."""
    if record["type"] != "events":
        return record
    stored = zip(_COLUMNS.items(), record["columns"], strict=True)
    columns: dict[str, Any] = {name: np.frombuffer(data, dtype) for (name, dtype), data in stored}
    if record["orders"]:
        orders = [record["orders"].get(row, ((), (), False)) for row in range(len(columns["action"]))]
        order, ranks, below = zip(*orders, strict=True)
        columns |= {"order": objects(order), "ranks": objects(ranks), "below": np.array(below)}
    columns["board"] = Ids(record["boards"], columns["board"])
    ids = {name: ("ids", record[name]) for name in ("rater", "item")}
    return {"type": "events", "columns": pack_columns(columns) | ids, "round": record["round"]}
