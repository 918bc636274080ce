"""The ratings of every board: one row per rater and item, in which the latest time wins."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from reputation.engine import mizzaro
from reputation.engine.lists import Lists, append
from reputation.engine.mizzaro import Live
from reputation.engine.pairs import Pairs
from reputation.engine.roster import Roster
from reputation.engine.rows import RATING
from reputation.engine.tables import Table, with_room
from reputation.kernels.arrays import Floats, Ints, Mask, Records
from reputation.kernels.compiled import in_place
from reputation.model.scale import Scale
from reputation.model.snapshot import Ratings, renumber


class RatingStore(Table):
    """Without `live`, Mizzaro's update is skipped, and ratings can only be recorded and read."""

    def __init__(self, boards: Table, raters: Roster, items: Roster, live: bool) -> None:
        super().__init__(RATING)
        self._boards, self._raters, self._items, self._is_live = boards, raters, items, live
        self._pairs = Pairs()
        self._sums = np.zeros(0, mizzaro.SUMS)
        self.by_board, self.by_rater, self.by_item, self._watchers = (Lists.empty() for _ in range(4))

    def record(self, rater: Ints, item: Ints, value: Floats, time: Floats) -> None:
        """Apply ratings in order. A value of NaN retracts."""
        listed = self.size
        rows = self._pairs.place(self, rater, item)
        changed = np.zeros(len(rows), bool)
        _record(self._live(), self._is_live, listed, rows, value, time, changed)
        if self._is_live:
            self.unsaved.add(rows)
            self._raters.touch(rater[changed])
            self._items.touch(item[changed])

    def suspend(self, rows: Ints) -> None:
        """Stop these ratings counting, but keep them."""
        rows = rows[self.rows["weight"][rows] > 0]
        _suspend(self._live(), rows, np.unique(self.rows["rater"][rows]))
        self._touch(rows)

    def resume(self, rows: Ints) -> None:
        """Count these ratings again, as if they arrived now, unless their rater is banned."""
        ratings = self.rows.take(rows)
        idle = (ratings["weight"] == 0) & ~np.isnan(ratings["value"])
        rows = rows[idle & (self._raters.rows["banned"][ratings["rater"]] == 0)]
        _resume(self._live(), rows)
        self._touch(rows)

    def erase(self, rows: Ints) -> None:
        self.suspend(rows)
        self.rows["value"][rows], self.rows["time"][rows] = math.nan, -math.inf
        self.unsaved.add(rows)

    def freeze(self, board: int, scale: Scale) -> Callable[[], Ratings]:
        rows, items = self.by_board.of(board), self._items.on_board(board)
        rater, item = np.empty(len(rows), np.int32), np.empty(len(rows), np.int32)
        value, time = np.empty(len(rows)), np.empty(len(rows))
        size = _copy_counted(self.rows, rows, rater, item, value, time)
        item_rows = self._items.rows.take(items)

        def finish() -> Ratings:
            rater_key, rater_number = renumber(rater[:size])
            item_key, item_number = renumber(item[:size])
            live = item_rows.take(np.searchsorted(items, item_key))
            columns = rater_number, item_number, value[:size], time[:size]
            return Ratings(
                rater_key, item_key, scale, *columns, live["score"].copy(), live["steadiness"].copy()
            )

        return finish

    def reindex(self) -> None:
        _enlist_all(self._live(), self.size)
        self._pairs.reserve(self, self.size)

    def _touch(self, rows: Ints) -> None:
        self.unsaved.add(rows)
        self._raters.touch(self.rows["rater"][rows])
        self._items.touch(self.rows["item"][rows])

    def _live(self) -> Live:
        """The arrays, with room for all that the tables now hold."""
        self._sums = with_room(self._sums, self._raters.size)
        self.by_board = self.by_board.with_room(self._boards.size, self.size)
        self.by_rater = self.by_rater.with_room(self._raters.size, self.size)
        self.by_item = self.by_item.with_room(self._items.size, self.size)
        self._watchers = self._watchers.with_room(self._items.size, self.size)
        tables = self._boards.rows, self._raters.rows, self._items.rows, self.rows, self._sums
        return Live(*tables, self.by_board, self.by_rater, self.by_item, self._watchers)


@in_place
def _record(
    live: Live, is_live: bool, listed: int, rows: Ints, value: Floats, time: Floats, changed: Mask
) -> None:
    for event, row in enumerate(rows):
        if is_live and event + mizzaro.AHEAD < len(rows):
            mizzaro.fetch_ahead(live, rows, event)
        rating = live.ratings[row]
        rater = live.raters[rating.rater]
        if row == listed:
            listed += 1
            append(live.by_board, rater.board, row)
            if is_live:
                mizzaro.enlist(live, row)
        is_rating = not math.isnan(value[event])
        if is_rating and not math.isnan(rating.value):
            live.boards[rater.board].replaced += 1
        if time[event] < rating.time:
            continue
        rating.time = time[event]
        if value[event] == rating.value:
            continue
        if not is_live:
            rating.value, rating.weight = value[event], is_rating
            continue
        counted = rating.weight > 0
        if counted:
            mizzaro.withdraw(live, row)
        rating.value = value[event]
        if is_rating and not rater.banned:
            mizzaro.add(live, row)
        elif counted:
            mizzaro.reassess(live, rating.rater)
        changed[event] = counted or rating.weight > 0


@in_place
def _suspend(live: Live, rows: Ints, raters: Ints) -> None:
    for row in rows:
        mizzaro.withdraw(live, row)
    for rater in raters:
        mizzaro.reassess(live, rater)


@in_place
def _resume(live: Live, rows: Ints) -> None:
    for row in rows:
        mizzaro.add(live, row)


@in_place
def _enlist_all(live: Live, size: int) -> None:
    for place in range(size):
        row: Any = np.uint32(place)
        append(live.by_board, live.raters[live.ratings[row].rater].board, row)
        mizzaro.enlist(live, row)


@in_place
def _copy_counted(ratings: Records, rows: Ints, rater: Ints, item: Ints, value: Floats, time: Floats) -> int:
    size = 0
    for row in rows:
        rating = ratings[row]
        if rating.weight > 0:
            rater[size], item[size] = rating.rater, rating.item
            value[size], time[size] = rating.value, rating.time
            size += 1
    return size
