"""The items that have changed since a scoreboard's pass, as a reader sees them.

They are a list of entries in Redis, to which the worker only appends. An entry is MessagePack: some ids, and
a record for each in NumPy's own format. An item's latest record counts.

    number    its row in the pass or, for a new item, a number after those
    item      its columns now. A `count` of 0 means that it is gone, and `rank` is among the pass's items.
    before    its score in the pass, or NaN
    was, is   per column that can be sorted by: its place in the pass's order, or -1, and how many of the
              pass's rows come before it now
    evidence  and `bars`: what `explain` needs

With those places, a page is merged from the pass's order without reading any more of it than the page.
"""

from collections import OrderedDict
from io import BytesIO
from typing import Any

import msgspec
import numpy as np

from reputation.kernels.arrays import Ints, Records, objects
from reputation.model.scale import Scale
from reputation.scoring.passes import EQUAL_WITHIN, Columns
from state.scoreboard.layout import Scoreboard
from state.store import Store

BOARDS_REMEMBERED = 32
"""A reader that stays, as the web server does, then fetches each entry once."""


def encode_entry(ids: list[str], records: Records) -> bytes:
    np.save(packed := BytesIO(), records)
    return msgspec.msgpack.encode((ids, packed.getvalue()))


def rounding(scale: Scale | None) -> float:
    """Scores that are this close share a rank."""
    return EQUAL_WITHIN * (scale.width if scale else 1)


class Amendments:
    """Those of one scoreboard, up to one of its entries."""

    def __init__(self, scoreboard: Scoreboard, ids: list[str], records: Records) -> None:
        latest = len(records) - 1 - np.unique(records["number"][::-1], return_index=True)[1]
        self.entries, self.records, self.ids = scoreboard.amendments, records[latest], objects(ids)[latest]
        self._passed = scoreboard.sections["item"].length
        self._rounding = rounding(scoreboard.summary.definition.scale)
        self._numbers, standing = self.records["number"].copy(), self.records["item"]["count"] > 0
        self._by_id = dict(zip(self.ids, np.where(standing, self._numbers, -1).tolist(), strict=True))
        self._scores = np.sort(-self.records["item"]["score"][standing])
        self._scores_before = np.sort(-self.records["before"][self._numbers < self._passed])
        self._orders: dict[str, tuple[Ints, Ints, Ints]] = {}
        self.gone = set(self._numbers[~standing].tolist())
        self.end = max(self._passed, int(self._numbers[-1]) + 1)
        """Every item's number is below this."""

    def number(self, id_: str, in_pass: int) -> int:
        """Negative if there is no such item."""
        return int(self._by_id.get(id_, in_pass))

    def new_starting_with(self, text: str) -> list[int]:
        new = sorted(each for each in self.ids[self._numbers >= self._passed] if each.startswith(text))
        return [self._by_id[each] for each in new if self._by_id[each] >= 0]

    def overlay(self, numbers: Ints, ids: list[str], columns: Columns) -> tuple[list[str], Columns]:
        """The rows with these numbers, given those of them that the pass has."""
        place, amended = self._places(numbers)
        passed, own = numbers < self._passed, self.records["item"][place[amended]]
        all_ids, merged = np.empty(len(numbers), object), {}
        all_ids[passed], all_ids[amended] = objects(ids), self.ids[place[amended]]
        for name, column in columns.items():
            merged[name] = np.empty(len(numbers), column.dtype)
            merged[name][passed], merged[name][amended] = column, own[name]
        bar = -(merged["score"] + self._rounding)
        merged["rank"] += self._scores.searchsorted(bar) - self._scores_before.searchsorted(bar)
        return all_ids.tolist(), merged

    def page(self, by: str, start: int, size: int) -> tuple[Ints, Ints]:
        """A page's row numbers, with -1 for each unchanged item; and their places in the pass's order."""
        if by not in self._orders:
            self._orders[by] = self._order(by)
        numbers, places, gaps = self._orders[by]
        total = self._passed - len(gaps) + len(numbers)
        wanted = np.arange(min(start, total), min(start + size, total))
        before = places.searchsorted(wanted)
        amended = places.searchsorted(wanted, "right") > before
        page, unchanged = np.full(len(wanted), -1), (wanted - before)[~amended]
        page[amended] = numbers[before[amended]]
        return page, unchanged + gaps.searchsorted(unchanged, "right")

    def evidence(self, number: int, record: Any, bars: Records) -> tuple[Any, Records]:
        """An item's record and bars, given the pass's."""
        (place,), (amended,) = self._places(np.array([number]))
        if not amended:
            return record, bars
        own, record = self.records[place], record.copy()
        for name in set(own["evidence"].dtype.names) & set(record.dtype.names):
            record[name] = own["evidence"][name]
        if number >= self._passed:
            record["doubt"] = 1
        return record, own["bars"]

    def _places(self, numbers: Ints) -> tuple[Ints, Any]:
        place = self._numbers.searchsorted(numbers).clip(max=len(self._numbers) - 1)
        return place, self._numbers[place] == numbers

    def _order(self, by: str) -> tuple[Ints, Ints, Ints]:
        """The amended items in order, and their places now. And for each place that one has left, how many
        unchanged items come before it."""
        standing = self.records["item"]["count"].nonzero()[0]
        standing = standing[self.ids[standing].argsort()]
        standing = standing[np.argsort(-self.records["item"][by][standing], kind="stable")]
        left, place = np.sort(self.records["was"][by][self._numbers < self._passed]), self.records["is"][by]
        places = place[standing] - left.searchsorted(place[standing]) + np.arange(len(standing))
        return self._numbers[standing], places, left - np.arange(len(left))


_remembered: OrderedDict[str, tuple[str, Amendments]] = OrderedDict()
"""By board: a scoreboard's key, and its amendments."""


async def read_amendments(store: Store, scoreboard: Scoreboard) -> Amendments | None:
    """None if a newer pass has replaced them."""
    board = store.key(scoreboard.summary.board)
    key, known = _remembered.get(board, ("", None))
    if known is None or key != scoreboard.key or known.entries > scoreboard.amendments:
        known = None
    elif known.entries == scoreboard.amendments:
        _remembered.move_to_end(board)
        return known
    first = known.entries if known else 0
    entries = await store.redis.lrange(scoreboard.amendments_key, first, scoreboard.amendments - 1)
    if first + len(entries) < scoreboard.amendments:
        return None
    ids, records = (known.ids.tolist(), [known.records]) if known else ([], [])
    for some_ids, packed in map(msgspec.msgpack.decode, entries):
        ids += some_ids
        records.append(np.load(BytesIO(packed)))
    _remembered[board] = scoreboard.key, (amendments := Amendments(scoreboard, ids, np.concatenate(records)))
    if len(_remembered) > BOARDS_REMEMBERED:
        _remembered.popitem(last=False)
    return amendments
