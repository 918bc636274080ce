"""The engine's verbs: define a board, apply events, ban, delete, take a snapshot."""

from collections.abc import Callable
from typing import Any

import numpy as np

from reputation.engine.boards import Boards
from reputation.engine.rankings import RankingStore
from reputation.engine.ratings import RatingStore
from reputation.engine.roster import Roster
from reputation.engine.rows import ITEM, RATER
from reputation.engine.tables import Column, Table
from reputation.errors import InputError
from reputation.events.rejection import Rejection
from reputation.kernels.arrays import Ints
from reputation.kernels.packed_ids import PackedIds
from reputation.methods import check_method
from reputation.model.batch import Action, Batch
from reputation.model.definition import Definition
from reputation.model.logs import Log, RankingLog
from reputation.model.scale import Scale
from reputation.model.snapshot import UNDATED, Rankings, Ratings


class Engine:
    """Boards that share one set of tables, so that a batch costs the same however many boards it spans.

    The state depends only on the order of what is applied: not on the clock, nor on where batches are cut.
    Without `live`, Mizzaro's update is skipped; that is for scoring a file by other methods alone.

    >>> from reputation.events.types import Rating
    >>> engine = Engine()
    >>> engine.define("default", Definition(Scale(1, 5, 1)))
    >>> engine.apply(Batch.of([Rating("ann", "alien", 5), Rating("bo", "alien", 4)], arrival=0))
    []
    >>> engine.snapshot("default").live_score
    array([4.5])
    """

    def __init__(self, live: bool = True) -> None:
        self.boards, self.raters, self.items = Boards(), Roster(RATER), Roster(ITEM)
        self.ratings = RatingStore(self.boards, self.raters, self.items, live)
        self.rankings = RankingStore(self.boards, self.raters, self.items)

    def define(self, name: str, definition: Definition) -> None:
        """Make or change a board. A new scale or `paper` reruns Mizzaro's update over what it holds."""
        if definition.method:
            check_method(definition.kind, definition.method)
        old = self.boards.definition(name)
        if old is None or (old.scale, old.paper) == (definition.scale, definition.paper):
            self.boards.declare(name, definition)
            return
        if old.kind != definition.kind:
            raise InputError(f"board {name!r} holds {old.kind}, not {definition.kind}")
        rows = self.ratings.by_board.of(self.boards.row(name))
        if definition.scale:
            value = self.ratings.rows["value"][rows]
            excluded = value[~np.isnan(value) & ~definition.scale.admits(value)]
            if len(excluded):
                found = f"{len(excluded):,} stored ratings, such as {excluded[0]:.15g}"
                raise InputError(f"scale {definition.scale} would exclude {found}")
        self.ratings.suspend(rows)
        self.boards.declare(name, definition)
        self.ratings.resume(rows)

    def apply(self, batch: Batch, default_scale: Scale | None = None) -> list[Rejection]:
        """Apply the events that fit their boards, and say why the others do not."""
        board, fits, rejections = self.boards.admit(batch, default_scale)
        is_ranking = batch.action >= Action.RANK
        if len(rows := (fits & ~is_ranking).nonzero()[0]):
            ratings, on = batch.take(rows), board[rows]
            rater, item = self.raters.enrol(on, ratings.rater), self.items.enrol(on, ratings.item)
            self.ratings.record(rater, item, ratings.value, ratings.time)
        if len(rows := (fits & is_ranking).nonzero()[0]):
            self.rankings.record(board[rows], batch.take(rows))
        self.boards.unsaved.add(board[fits])
        return rejections

    def load(self, log: Log) -> None:
        """Apply a log, or the next slice of one, to its board. Its values must be on the board's scale."""
        board = self.boards.row(log.board)
        if isinstance(log, RankingLog):
            self.rankings.record(np.full(len(log), board), Batch.of(log.events, UNDATED))
            return
        rater = self.raters.enrol(np.full(len(log.raters), board), PackedIds.of(log.raters)).take(log.rater)
        item = self.items.enrol(np.full(len(log.items), board), PackedIds.of(log.items)).take(log.item)
        value, time = (np.require(column, float, ["C", "W"]) for column in (log.value, log.time))
        self.ratings.record(rater, item, value, time)

    def ban(self, name: str, rater: str, banned: bool = True) -> None:
        """Take a rater's past and future events out of the scores, or put them back."""
        board = np.array([self.boards.row(name)])
        row = self.raters.enrol(board, PackedIds.of([rater]))
        self.boards.rows["banned"][board] += banned - self.raters.rows["banned"][row]
        self.boards.unsaved.add(board)
        self.raters.rows["banned"][row] = banned
        self.raters.unsaved.add(row)
        (self.ratings.suspend if banned else self.ratings.resume)(self.ratings.by_rater.of(row[0]))

    def delete_item(self, name: str, item: str) -> None:
        board = self.boards.row(name)
        if (row := self.items.find(board, item)) is None:
            raise InputError(f"board {name!r} has no item {item!r}")
        self.ratings.erase(self.ratings.by_item.of(row))
        self.rankings.erase_item(board, row)

    def delete_board(self, name: str) -> None:
        board = self.boards.row(name)
        self.ratings.erase(self.ratings.by_board.of(board))
        self.rankings.erase_board(board)
        raters = self.raters.on_board(board)
        self.raters.rows["banned"][raters] = False
        self.raters.unsaved.add(raters)
        self.boards.declare(name, None)

    def size(self, name: str) -> int:
        """The rows that a board takes up, retracted ones too."""
        board = self.boards.find(name) or 0
        return len(self.ratings.by_board.of(board)) + self.rankings.rows_on(board)

    def replaced(self, name: str) -> int:
        """How many of a board's ratings or rankings another has superseded."""
        return int(self.boards.rows["replaced"][self.boards.row(name)])

    def banned(self, name: str) -> list[str]:
        return self.raters.ids(self._banned_on(self.boards.row(name)))

    def snapshot(self, name: str) -> Ratings | Rankings:
        return self.freeze(name)()

    def freeze(self, name: str) -> Callable[[], Ratings | Rankings]:
        """Copy what a snapshot needs. The rest of the work can wait, and be done in any thread."""
        board, definition = self.boards.row(name), self.boards.definition(name)
        if definition and definition.scale:
            return self.ratings.freeze(board, definition.scale)
        return self.rankings.freeze(board, self._banned_on(board))

    def ids(self, snapshot: Ratings | Rankings) -> tuple[list[str], list[str]]:
        """The ids of a snapshot's items, and of its raters."""
        return self.items.ids(snapshot.item_key), self.raters.ids(snapshot.rater_key)

    def tables(self) -> dict[str, Table | Column[Any]]:
        """All that must be saved. After restoring them, call `reindex` to derive the rest."""
        return {
            "boards": self.boards,
            "declarations": self.boards.declarations,
            "raters": self.raters,
            "rater_ids": self.raters.pages,
            "items": self.items,
            "item_ids": self.items.pages,
            "ratings": self.ratings,
            "rankings": self.rankings,
        }

    def reindex(self) -> None:
        for table in (self.boards, self.raters, self.items, self.ratings, self.rankings):
            table.reindex()

    def _banned_on(self, board: int) -> Ints:
        raters = self.raters.on_board(board) if self.boards.rows["banned"][board] else np.zeros(0, int)
        return raters.compress(self.raters.rows["banned"][raters])
