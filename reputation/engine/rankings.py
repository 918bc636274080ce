"""The rankings of every board: one row per rater and list id, in which the latest time wins."""

import math
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import accumulate, chain

import msgspec
import numpy as np

from reputation.engine.roster import Roster
from reputation.engine.tables import Column, Table
from reputation.kernels.arrays import Ints
from reputation.kernels.packed_ids import PackedIds
from reputation.model.batch import Batch
from reputation.model.snapshot import Rankings, renumber

ENTRY = np.dtype([("item", "<i4"), ("rank", "<i4")])


class StoredRanking(msgspec.Struct, array_like=True, frozen=True, gc=False):
    rater: int
    list_id: str
    time: float = -math.inf
    entries: bytes = b""
    """Packed `ENTRY` records. There are none once it is retracted."""
    below: bool = False


class RankingStore(Column[StoredRanking]):
    def __init__(self, boards: Table, raters: Roster, items: Roster) -> None:
        super().__init__(StoredRanking)
        self._boards, self._raters, self._items = boards, raters, items
        self._by_key: defaultdict[int, dict[tuple[int, str], int]] = defaultdict(dict)

    def record(self, board: Ints, batch: Batch) -> None:
        """Apply a batch of rankings and their retractions, given each one's board."""
        raters = self._raters.enrol(board, batch.rater).tolist()
        entries = self._pack(board, batch)
        touched = []
        events = zip(board.tolist(), raters, batch.item, batch.time.tolist(), strict=True)
        for event, (on, rater, list_id, time) in enumerate(events):
            row = self._by_key[on].setdefault((rater, list_id), self.size)
            if row == self.size:
                self.rows.append(StoredRanking(rater, list_id))
            stored, order = self.rows[row], batch.orders.get(event)
            if order and stored.entries:
                self._boards.rows["replaced"][on] += 1
            if time >= stored.time:
                listed, below = (entries[event], order.below) if order else (b"", False)
                self.rows[row] = StoredRanking(rater, list_id, time, listed, below)
                touched.append(row)
        self.unsaved.add(np.array(touched, int))

    def rows_on(self, board: int) -> int:
        return len(self._by_key[board])

    def erase_board(self, board: int) -> None:
        for (rater, list_id), row in self._by_key[board].items():
            self.rows[row] = StoredRanking(rater, list_id)
        self.unsaved.add(np.fromiter(self._by_key[board].values(), int))

    def erase_item(self, board: int, item: int) -> None:
        touched = []
        for row in self._by_key[board].values():
            entries = np.frombuffer(self.rows[row].entries, ENTRY)
            if item in entries["item"]:
                kept = entries[entries["item"] != item].tobytes()
                self.rows[row] = msgspec.structs.replace(self.rows[row], entries=kept)
                touched.append(row)
        self.unsaved.add(np.array(touched, int))

    def freeze(self, board: int, banned: Ints) -> Callable[[], Rankings]:
        lists = list(map(self.rows.__getitem__, self._by_key[board].values()))
        return partial(_snapshot, lists, set(banned.tolist()))

    def reindex(self) -> None:
        boards = self._raters.rows["board"][[stored.rater for stored in self.rows]].tolist()
        for row, (board, stored) in enumerate(zip(boards, self.rows, strict=True)):
            self._by_key[board][stored.rater, stored.list_id] = row

    def _pack(self, board: Ints, batch: Batch) -> dict[int, bytes]:
        """Each ranking's entries, by its row in the batch."""
        orders = batch.orders.values()
        lengths = [len(order.items) for order in orders]
        entries = np.empty(sum(lengths), ENTRY)
        ids = list(chain.from_iterable(order.items for order in orders))
        entries["item"] = self._items.enrol(board[list(batch.orders)].repeat(lengths), PackedIds.of(ids))
        entries["rank"] = list(chain.from_iterable(order.ranks for order in orders))
        ends = zip(batch.orders, accumulate(lengths), lengths, strict=True)
        return {event: entries[end - length : end].tobytes() for event, end, length in ends}


def _snapshot(every_list: list[StoredRanking], banned: set[int]) -> Rankings:
    lists = [stored for stored in every_list if stored.entries and stored.rater not in banned]
    entries = np.frombuffer(b"".join([stored.entries for stored in lists]), ENTRY)
    rater_key, rater = renumber(np.array([stored.rater for stored in lists], np.int32))
    item_key, item = renumber(entries["item"])
    below = np.array([stored.below for stored in lists], bool)
    start = np.cumsum([0] + [len(stored.entries) for stored in lists]) // ENTRY.itemsize
    time = np.array([stored.time for stored in lists], float)
    return Rankings(rater_key, item_key, rater, below, time, start, item, entries["rank"].copy())
