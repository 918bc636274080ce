"""The rankings of every board: one row per rater and list id, in which the latest time wins."""

import math
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import accumulate, chain, compress
from typing import Any

import msgspec
import numpy as np

from reputation.engine.roster import Roster
from reputation.engine.tables import RecordTable, ValueTable, supersedes
from reputation.events.types import Ranking, optional_fields
from reputation.kernels.arrays import Ints, renumber
from reputation.kernels.packed_ids import PackedIds
from reputation.model.batch import Batch
from reputation.model.definition import Definition
from reputation.model.kinds import Action
from reputation.model.ranking_log import RankingLog
from reputation.model.snapshot import UNDATED, Rankings

ENTRY = np.dtype([("item", "<i4"), ("rank", "<i4")])


class StoredRanking(msgspec.Struct, forbid_unknown_fields=True, frozen=True, gc=False):
    rater: int
    list_id: str
    time: float = -math.inf
    entries: bytes = b""
    """Packed `ENTRY` records. There are none once it is retracted."""
    below: bool = False


class RankingStore(ValueTable[StoredRanking]):
    def __init__(self, boards: RecordTable, raters: Roster, items: Roster) -> None:
        super().__init__(StoredRanking, optional_fields(Ranking))
        self._boards, self._raters, self._items = boards, raters, items
        self._by_key: defaultdict[int, dict[tuple[int, str], int]] = defaultdict(dict)

    def apply(self, board: Ints, batch: Batch) -> None:
        """Apply a batch of rankings and their retractions, given each one's board."""
        raters = self._raters.enrol(board, batch.rater).tolist()
        entries, winners = self._pack(board, batch), {}
        events = zip(board.tolist(), raters, batch.item, batch.time.tolist(), strict=True)
        for event, (on, rater, list_id, time) in enumerate(events):
            row = self._by_key[on].setdefault((rater, list_id), self.size)
            if row == self.size:
                self.rows.append(StoredRanking(rater, list_id))
            stored, (listed, below) = self.rows[row], entries.get(event, (b"", False))
            if listed and stored.entries:
                self._boards.rows["replaced"][on] += 1
            if supersedes(time, stored.time):
                self.rows[row], winners[row] = StoredRanking(rater, list_id, time, listed, below), event
        rows, won = np.fromiter(winners, int), list(winners.values())
        self.replace_attributes(rows, {name: column[won] for name, column in batch.optional.items()})
        self.unsaved.add(rows)

    def load(self, board: int, log: RankingLog) -> None:
        self.apply(np.full(len(log), board), Batch.of(log.events, UNDATED))

    def rows_on(self, board: int) -> int:
        return len(self._by_key[board])

    def erase_board(self, board: int) -> None:
        for (rater, list_id), row in self._by_key[board].items():
            self.rows[row] = StoredRanking(rater, list_id)
        self.erase_attributes(np.fromiter(self._by_key[board].values(), int))

    def erase_item(self, board: int, item: int) -> None:
        touched = []
        for row in self._by_key[board].values():
            entries = np.frombuffer(self.rows[row].entries, ENTRY)
            if item in entries["item"]:
                kept = entries[entries["item"] != item].tobytes()
                self.rows[row] = msgspec.structs.replace(self.rows[row], entries=kept)
                touched.append(row)
        self.unsaved.add(np.array(touched, int))

    def freeze(self, board: int, definition: Definition, banned: Ints) -> Callable[[], Rankings]:
        rows = self._by_key[board].values()
        optional = self.read_attributes(np.fromiter(rows, int)) if self.attributes else {}
        return partial(_snapshot, list(map(self.rows.__getitem__, rows)), optional, set(banned.tolist()))

    def reindex(self) -> None:
        boards = self._raters.rows["board"][[stored.rater for stored in self.rows]].tolist()
        for row, (board, stored) in enumerate(zip(boards, self.rows, strict=True)):
            self._by_key[board][stored.rater, stored.list_id] = row

    def _pack(self, board: Ints, batch: Batch) -> dict[int, tuple[bytes, bool]]:
        """Each ranking's entries and its `below`, by its row in the batch."""
        if not len(rows := np.flatnonzero(batch.action == Action.RANK)):
            return {}
        lengths = list(map(len, batch.order[rows]))
        entries = np.empty(sum(lengths), ENTRY)
        ids = PackedIds.of(list(chain.from_iterable(batch.order[rows])))
        entries["item"] = self._items.enrol(board[rows].repeat(lengths), ids)
        entries["rank"] = list(chain.from_iterable(batch.ranks[rows]))
        ends = zip(rows.tolist(), accumulate(lengths), lengths, batch.below[rows].tolist(), strict=True)
        return {event: (entries[end - length : end].tobytes(), below) for event, end, length, below in ends}


def _snapshot(every_list: list[StoredRanking], optional: dict[str, Any], banned: set[int]) -> Rankings:
    counts = [bool(stored.entries) and stored.rater not in banned for stored in every_list]
    lists = list(compress(every_list, counts))
    optional = {name: each[counts] for name, each in optional.items()}
    entries = np.frombuffer(b"".join([stored.entries for stored in lists]), ENTRY)
    rater_key, rater = renumber(np.array([stored.rater for stored in lists], np.int32))
    item_key, item = renumber(entries["item"])
    below = np.array([stored.below for stored in lists], bool)
    start = np.cumsum([0] + [len(stored.entries) for stored in lists]) // ENTRY.itemsize
    time = np.array([stored.time for stored in lists], float)
    return Rankings(
        rater_key, item_key, rater, below, time, start, item, entries["rank"].copy(), optional=optional
    )
