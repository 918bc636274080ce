"""The ratings of every board: one row per rater and item, in which the latest time wins.

Where a rater gives an item several, on different criteria, the row holds their mean. See `criteria.py`.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from reputation.engine import mizzaro
from reputation.engine.criteria import NO_CRITERION, Changes, CriterionStore
from reputation.engine.lists import Lists, append
from reputation.engine.mizzaro import Live
from reputation.engine.pairs import Pairs
from reputation.engine.roster import Roster
from reputation.engine.rows import RATING, SPLIT
from reputation.engine.tables import RecordTable, takes_over, with_room
from reputation.events.types import Rating, optional_fields
from reputation.kernels.arrays import Floats, Ints, Mask, Records, renumber
from reputation.kernels.compiled import in_place
from reputation.kernels.packed_ids import PackedIds
from reputation.model.batch import Batch
from reputation.model.criteria import merge_criteria
from reputation.model.definition import Definition
from reputation.model.logs import RatingLog
from reputation.model.snapshot import Ratings
from reputation.model.table import Table


class RatingStore(RecordTable):
    """A rating counts unless it is retracted or its rater is banned."""

    def __init__(self, boards: RecordTable, raters: Roster, items: Roster) -> None:
        super().__init__(RATING, optional_fields(Rating))
        self._boards, self._raters, self._items = boards, raters, items
        self._pairs, self.criteria = Pairs(), CriterionStore(boards, self.fields)
        self._sums = np.zeros(0, mizzaro.SUMS)
        self.by_board, self.by_rater, self.by_item, self._watchers = (Lists.empty() for _ in range(4))
        self.changed: list[Ints] | None = None
        """While the live score follows them: the rows that it has yet to look at."""

    def apply(self, board: Ints, batch: Batch) -> None:
        """Apply a batch of ratings and their retractions, given each one's board."""
        self._record(self._raters.enrol(board, batch.rater), self._items.enrol(board, batch.item), batch)

    def load(self, board: int, log: RatingLog) -> None:
        rater = self._raters.enrol(np.full(len(log.raters), board), PackedIds.of(log.raters))
        item = self._items.enrol(np.full(len(log.items), board), PackedIds.of(log.items))
        self._record(rater.take(log.rater), item.take(log.item), log)

    def rows_on(self, board: int) -> int:
        return len(self.by_board.of(board)) + len(self.criteria.on_board(board))

    def values_on(self, board: int) -> Floats:
        """Those of a board's ratings that have not been retracted, whether or not they count."""
        value: Floats = self._unmerged(board, self.by_board.of(board))["value"]
        return value

    def suspend(self, rows: Ints) -> None:
        """Take these ratings out of Mizzaro's update, but keep them."""
        rows = rows[self.rows["mizzaro_weight"][rows] > 0]
        _suspend(self._live(), rows, np.unique(self.rows["rater"][rows]))
        self._touch(rows)

    def resume(self, rows: Ints) -> None:
        """Count these ratings again, as if they arrived now, unless their rater is banned."""
        ratings = self.rows.take(rows)
        idle = (ratings["mizzaro_weight"] == 0) & ~np.isnan(ratings["value"])
        rows = rows[idle & (self._raters.rows["banned"][ratings["rater"]] == 0)]
        _resume(self._live(), rows)
        self._touch(rows)

    def erase_item(self, board: int, item: int) -> None:
        self._erase(board, self.by_item.of(item))

    def erase_board(self, board: int) -> None:
        self._erase(board, self.by_board.of(board))

    def freeze(self, board: int, definition: Definition, banned: Ints) -> Callable[[], Ratings]:
        rows, items, scale = self.by_board.of(board), self._items.on_board(board), definition.scale
        assert scale is not None
        if len(banned):
            rows = rows[self._raters.rows["banned"][self.rows["rater"][rows]] == 0]
        columns, item_rows = self._unmerged(board, rows), self._items.rows.take(items)
        vote, criterion = columns.pop("vote", None), columns.pop("criterion", None)

        def finish() -> Ratings:
            rater_key, columns["rater"] = renumber(columns["rater"])
            item_key, columns["item"] = renumber(columns["item"])
            live = item_rows.take(np.searchsorted(items, item_key))
            score, steadiness = live["score"].copy(), live["steadiness"].copy()
            ratings = Ratings(rater_key, item_key, scale, score, steadiness, columns=columns)
            return ratings if vote is None else merge_criteria(ratings, vote, self.criteria.named(criterion))

        return finish

    def reindex(self) -> None:
        _enlist_all(self._live(), self.size)
        self._pairs.reserve(self, self.size)
        self.criteria.reindex()

    def _unmerged(self, board: int, rows: Ints) -> dict[str, Any]:
        """A copy of the ratings that some rows stand for. With criteria, each has its row as `vote`."""
        if not len(self.criteria.on_board(board)):
            return self._standing(rows)
        rows = rows[~np.isnan(self.rows["value"][rows])]
        split = self.rows["time"][rows] == SPLIT
        whole, parts = rows[~split], self.criteria.standing(board, rows[split])
        parts |= {name: self.rows[name][parts["vote"]].astype(np.int32) for name in ("rater", "item")}
        plain = self._standing(whole) | {"vote": whole, "criterion": np.full(len(whole), NO_CRITERION)}
        tables = Table(columns=plain), Table(columns=parts)
        return {name: np.concatenate([getattr(each, name) for each in tables]) for name in plain | parts}

    def _standing(self, rows: Ints) -> dict[str, Any]:
        rater, item = np.empty(len(rows), np.int32), np.empty(len(rows), np.int32)
        value, time = np.empty(len(rows)), np.empty(len(rows))
        size = _copy_standing(self.rows, rows, rater, item, value, time)
        optional = self.attributes and self.read_attributes(rows[~np.isnan(self.rows["value"][rows])])
        columns: dict[str, Any] = {"rater": rater, "item": item, "value": value, "time": time}
        return {name: column[:size] for name, column in columns.items()} | optional

    def _record(self, rater: Ints, item: Ints, events: Table) -> None:
        """Apply ratings in order. A value of NaN retracts."""
        listed = self.size
        rows = self._pairs.place(self, rater, item)
        value, time = (np.require(column, float, ["C", "W"]) for column in (events.value, events.time))
        changes = Changes(value, time, np.zeros(0, np.int32))
        if "criterion" in events.columns or (self.criteria.size and SPLIT in self.rows["time"][rows]):
            changes = self.criteria.record(self, self._raters.rows["board"][rater], rows, events, changes)
        won, moved = np.zeros(len(rows), bool), np.zeros(len(rows), bool)
        _record(self._live(), listed, rows, changes, won, moved)
        if self.attributes or events.optional:
            self.replace_attributes(rows[won], {name: each[won] for name, each in events.optional.items()})
        self._note(rows)
        self._raters.touch(rater[moved])
        self._items.touch(item[moved])

    def _erase(self, board: int, rows: Ints) -> None:
        self.suspend(rows)
        self.criteria.erase(board, rows)
        self.rows["value"][rows], self.rows["time"][rows] = math.nan, -math.inf
        self.erase_attributes(rows)

    def _note(self, rows: Ints) -> None:
        self.unsaved.add(rows)
        if self.changed is not None:
            self.changed.append(rows)

    def _touch(self, rows: Ints) -> None:
        self._note(rows)
        self._raters.touch(self.rows["rater"][rows])
        self._items.touch(self.rows["item"][rows])

    def _live(self) -> Live:
        """The arrays, with room for all that the tables now hold."""
        self._sums = with_room(self._sums, self._raters.size)
        self.by_board = self.by_board.with_room(self._boards.size, self.size)
        self.by_rater = self.by_rater.with_room(self._raters.size, self.size)
        self.by_item = self.by_item.with_room(self._items.size, self.size)
        self._watchers = self._watchers.with_room(self._items.size, self.size)
        tables = self._boards.rows, self._raters.rows, self._items.rows, self.rows, self.criteria.tallies.rows
        return Live(*tables, self._sums, self.by_board, self.by_rater, self.by_item, self._watchers)


@in_place
def _record(live: Live, listed: int, rows: Ints, changes: Changes, won: Mask, moved: Mask) -> None:
    """Marks the events that `won` their rows, and those that `moved` the live scores."""
    for event, row in enumerate(rows):
        if event + mizzaro.AHEAD < len(rows):
            mizzaro.fetch_ahead(live, rows, event)
        rating = live.ratings[row]
        rater = live.raters[rating.rater]
        if row == listed:
            listed += 1
            append(live.by_board, rater.board, row)
            mizzaro.enlist(live, row)
        value, is_split = changes.value[event], changes.time[event] == SPLIT
        is_rating = not math.isnan(value)
        if is_rating and not is_split and not math.isnan(rating.value):
            live.boards[rater.board].replaced += 1
        won[event] = takes_over(rating, changes.time[event])
        resized = is_split and live.tallies[row].further != changes.further[event]
        if not won[event] or (value == rating.value and not resized):
            continue
        counted = rating.mizzaro_weight > 0
        if counted:
            mizzaro.withdraw(live, row)
        rating.value = value
        if resized:
            live.tallies[row].further = changes.further[event]
        if is_rating and not rater.banned:
            mizzaro.add(live, row)
        elif counted:
            mizzaro.reassess(live, rating.rater)
        moved[event] = counted or rating.mizzaro_weight > 0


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
def _copy_standing(ratings: Records, rows: Ints, rater: Ints, item: Ints, value: Floats, time: Floats) -> int:
    size = 0
    for row in rows:
        rating = ratings[row]
        if not math.isnan(rating.value):
            rater[size], item[size] = rating.rater, rating.item
            value[size], time[size] = rating.value, rating.time
            size += 1
    return size
