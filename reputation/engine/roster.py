"""The raters, or the items, of every board: their ids, and a numbered row for each."""

from collections import defaultdict
from itertools import repeat
from typing import Any

import numpy as np

from reputation.arrays import Ints
from reputation.engine.tables import Column, Marks, Table


class Roster(Table):
    """One id on two boards has two rows."""

    def __init__(self, dtype: np.dtype[Any]) -> None:
        super().__init__(dtype)
        self.ids: Column[str] = Column(str)
        self.moved = Marks()
        """The rows whose live values have changed."""
        self._by_id: defaultdict[int, dict[str, int]] = defaultdict(dict)

    def find(self, board: int, id_: str) -> int | None:
        return self._by_id[board].get(id_)

    def on_board(self, board: int) -> Ints:
        return np.fromiter(self._by_id[board].values(), np.int32)

    def enrol(self, board: Ints, ids: list[str]) -> Ints:
        """The row for each id on its board, made if need be."""
        lookups = list(map(self._by_id.__getitem__, board.tolist()))
        rows = np.fromiter(map(dict.get, lookups, ids, repeat(-1)), np.int32, len(ids))
        unknown = (rows < 0).nonzero()[0]
        if len(unknown):
            new_ids: list[str] = []
            new_rows = []
            for place in unknown.tolist():
                free = self.size + len(new_ids)
                new_rows.append(row := lookups[place].setdefault(ids[place], free))
                if row == free:
                    new_ids.append(ids[place])
            rows[unknown] = new_rows
            self.ids.extend(new_ids)
            self.grow_to(self.ids.size)
            self.rows["board"][rows[unknown]] = board[unknown]
            self.unsaved.add(rows[unknown])
        return rows

    def touch(self, rows: Ints) -> None:
        self.unsaved.add(rows)
        self.moved.add(rows)

    def reindex(self) -> None:
        boards = self.rows["board"][: self.size].tolist()
        for row, (board, id_) in enumerate(zip(boards, self.ids.rows, strict=True)):
            self._by_id[board][id_] = row
