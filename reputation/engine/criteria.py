"""Ratings that name a criterion. A rater's ratings of one item are kept apart here, and vote as their mean.

Mizzaro's update sees only that vote. So a judge of a thousand prompts is still one judge, and each of their
ratings costs what a change of mind does.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from reputation.engine.lists import Lists, append
from reputation.engine.pairs import Pairs
from reputation.engine.roster import Roster
from reputation.engine.rows import CRITERION_RATING, NAME, SPLIT, TALLY
from reputation.engine.tables import RecordTable, takes_over
from reputation.events.fields import Fields
from reputation.kernels.arrays import Floats, Ints, Mask, Records, extent, renumber
from reputation.kernels.compiled import in_place
from reputation.kernels.packed_ids import PackedIds
from reputation.model.table import Ids, Table

NO_CRITERION = -1


class Changes(NamedTuple):
    """What each event makes of its vote."""

    value: Floats
    time: Floats
    further: Ints
    """How many ratings the vote then stands for, beyond one."""


class CriterionStore(RecordTable):
    """Once a vote is split by criterion, all its ratings are here. One with no criterion has the name ""."""

    def __init__(self, boards: RecordTable, fields: Fields) -> None:
        super().__init__(CRITERION_RATING, fields)
        self._boards = boards
        self.names, self.tallies = Roster(NAME), RecordTable(TALLY)
        self._pairs, self._by_board = Pairs(), Lists.empty()
        self.changed: list[Ints] | None = None
        """As for the votes."""

    def on_board(self, board: int) -> Ints:
        return self._by_board.of(board)

    def record(self, votes: RecordTable, board: Ints, vote: Ints, events: Table, changes: Changes) -> Changes:
        """Keep the events that belong here, and put their votes' new means in place of their changes."""
        named = np.not_equal(events.criterion, np.array(None))
        self._split(votes, *_distinct(board, vote, named & (votes.rows["time"][vote] != SPLIT)))
        if not len(own := np.flatnonzero(votes.rows["time"][vote] == SPLIT)):
            return changes
        rows = self._place(board[own], vote[own], [name or "" for name in events.criterion[own].tolist()])
        won = np.zeros(len(own), bool)
        changes = Changes(changes.value.copy(), changes.time.copy(), np.zeros(len(vote), np.int32))
        _record(self.rows, self.tallies.rows, self._boards.rows, board, own, rows, changes, won)
        self.replace_attributes(rows[won], {name: each[own[won]] for name, each in events.optional.items()})
        return changes

    def standing(self, board: int, votes: Ints) -> dict[str, Any]:
        """A copy of the ratings behind some votes."""
        rows = self._behind(board, votes)
        rows = rows[~np.isnan(self.rows["value"][rows])]
        columns = {name: self.rows[name][rows] for name in ("vote", "criterion", "value", "time")}
        return columns | self.read_attributes(rows)

    def named(self, criterion: Ints) -> Ids:
        """From rows of `names`, or `NO_CRITERION`. Any thread may ask."""
        used, number = renumber(criterion - NO_CRITERION)
        rows = used + NO_CRITERION
        ids = Ids.of([""] * int(NO_CRITERION in rows) + self.names.ids(rows[rows != NO_CRITERION]))
        return Ids(ids.names, ids.number[number])

    def erase(self, board: int, votes: Ints) -> None:
        rows = self._behind(board, votes)
        self.rows["value"][rows], self.rows["time"][rows] = math.nan, -math.inf
        self.erase_attributes(rows)
        self._note(rows)
        self.tallies.rows[self.rows["vote"][rows]] = 0
        self.tallies.unsaved.add(self.rows["vote"][rows])

    def reindex(self) -> None:
        self.names.reindex()
        self._pairs.reserve(self, self.size)
        self._enlist(0)

    def _behind(self, board: int, votes: Ints) -> Ints:
        rows = self.on_board(board)
        return rows[np.isin(self.rows["vote"][rows], votes)]

    def _split(self, votes: RecordTable, board: Ints, vote: Ints) -> None:
        """Move here the rating with no criterion that each of these votes was, if there has been one."""
        self.tallies.grow_to(extent(vote))
        used = votes.rows["time"][vote] > -math.inf
        if len(moved := vote[used]):
            rows, ratings = self._place(board[used], moved, [""] * len(moved)), votes.rows[moved]
            self.rows["value"][rows], self.rows["time"][rows] = ratings["value"], ratings["time"]
            self.replace_attributes(rows, votes.read_attributes(moved))
            self.tallies.rows["count"][moved] = ~np.isnan(ratings["value"])
            self.tallies.rows["total"][moved] = np.nan_to_num(ratings["value"])
        votes.rows["time"][vote] = SPLIT

    def _place(self, board: Ints, vote: Ints, names: list[str]) -> Ints:
        """The row of each rating, which is about to change."""
        listed = self.size
        rows = self._pairs.place(self, vote, self.names.enrol(board, PackedIds.of(names)))
        self._enlist(listed)
        self._note(rows)
        self.tallies.unsaved.add(vote)
        return rows

    def _note(self, rows: Ints) -> None:
        self.unsaved.add(rows)
        if self.changed is not None:
            self.changed.append(rows)

    def _enlist(self, start: int) -> None:
        if start < self.size:
            self._by_board = self._by_board.with_room(self._boards.size, self.size)
            _enlist(self._by_board, self.rows, self.names.rows, start, self.size)


def _distinct(board: Ints, vote: Ints, chosen: Mask) -> tuple[Ints, Ints]:
    votes, first = np.unique(vote[chosen], return_index=True)
    return board[chosen][first], votes


@in_place
def _record(
    ratings: Records,
    tallies: Records,
    boards: Records,
    board: Ints,
    events: Ints,
    rows: Ints,
    changes: Changes,
    won: Mask,
) -> None:
    for place, event in enumerate(events):
        rating, value = ratings[rows[place]], changes.value[event]
        tally = tallies[rating.vote]
        boards[board[event]].replaced += not (math.isnan(value) or math.isnan(rating.value))
        won[place] = takes_over(rating, changes.time[event])
        if won[place] and value != rating.value:
            _count(tally, rating.value, -1)
            _count(tally, value, 1)
            rating.value = value
        changes.value[event] = tally.total / tally.count if tally.count else math.nan
        changes.time[event], changes.further[event] = SPLIT, max(tally.count - 1, 0)


@in_place
def _count(tally: Any, value: float, sign: int) -> None:
    if not math.isnan(value):
        tally.count += sign
        tally.total = tally.total + sign * value if tally.count else 0.0


@in_place
def _enlist(by_board: Lists, ratings: Records, names: Records, start: int, end: int) -> None:
    for row in range(start, end):
        append(by_board, names[ratings[row].criterion].board, row)
