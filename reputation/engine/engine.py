"""The engine's verbs: define a board, apply events, ban, trust, delete, take a snapshot."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np

from reputation.engine.boards import Boards
from reputation.engine.rankings import RankingStore
from reputation.engine.ratings import RatingStore
from reputation.engine.roster import Roster
from reputation.engine.rows import ITEM, RATER
from reputation.engine.tables import RecordTable, ValueTable
from reputation.errors import InputError
from reputation.events.rejection import Rejection
from reputation.kernels.arrays import Ints
from reputation.kernels.packed_ids import PackedIds
from reputation.methods import check_method
from reputation.model.attributes import ITEM_ATTRIBUTES, RATER_ATTRIBUTES
from reputation.model.batch import Batch
from reputation.model.definition import Definition
from reputation.model.kinds import CODE_OF, KINDS, Kind
from reputation.model.knowledge import Knowledge, check_known
from reputation.model.logs import Log
from reputation.model.scale import Scale
from reputation.model.snapshot import Rankings, Ratings


class Engine:
    """Boards that share one set of tables, so that a batch costs the same however many boards it spans.

    The state depends only on the order of what is applied: not on the clock, nor on where batches are cut.

    >>> from reputation.events.types import Rating
    >>> engine = Engine()
    >>> engine.define("default", Definition(Scale(1, 5, 1)))
    >>> engine.apply(Batch.of([Rating("ann", "alien", 5), Rating("bo", "alien", 4)], arrival=0))
    []
    >>> engine.snapshot("default").live_score
    array([4.5])
    """

    def __init__(self) -> None:
        self.boards = Boards()
        self.raters, self.items = Roster(RATER, RATER_ATTRIBUTES), Roster(ITEM, ITEM_ATTRIBUTES)
        self.ratings = RatingStore(self.boards, self.raters, self.items)
        self.rankings = RankingStore(self.boards, self.raters, self.items)
        self._stores: dict[Kind, Any] = {"ratings": self.ratings, "rankings": self.rankings}
        """Each has the same verbs."""

    @classmethod
    def of(cls, log: Log, definition: Definition) -> Self:
        """An engine with one board, which has taken a whole log."""
        engine = cls()
        engine.define(log.board, definition)
        engine.load(log)
        return engine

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
            value = self.ratings.values_on(self.boards.row(name))
            excluded = value[~definition.scale.admits(value)]
            if len(excluded):
                found = f"{len(excluded):,} stored ratings, such as {excluded[0]:.15g}"
                raise InputError(f"scale {definition.scale} would exclude {found}")
            check_known(name, definition, self.knowledge(name).known)
        self.ratings.suspend(rows)
        self.boards.declare(name, definition)
        self.ratings.resume(rows)

    def apply(self, batch: Batch, default_scale: Scale | None = None) -> list[Rejection]:
        """Apply the events that fit their boards, and say why the others do not."""
        board, fits, rejections = self.boards.admit(batch, default_scale)
        needs = CODE_OF.take(batch.action)
        for kind, store in self._stores.items():
            if len(rows := (fits & (needs == KINDS[kind].code)).nonzero()[0]):
                store.apply(board[rows], batch.take(rows))
        self.boards.unsaved.add(board[fits])
        return rejections

    def load(self, log: Log) -> None:
        """Apply a log, or the next slice of one, to its board. Its values must be on the board's scale."""
        self._stores[log.kind].load(self.boards.row(log.board), log)
        if log.knowledge.trusted:
            self.trust(log.board, sorted(log.knowledge.trusted))
        if log.knowledge.known:
            self.know(log.board, log.knowledge.known)

    def ban(self, name: str, rater: str, banned: bool = True) -> None:
        """Take a rater's past and future events out of the scores, or put them back."""
        board = np.array([self.boards.row(name)])
        row = self._enrol(self.raters, name, [rater])
        self.boards.rows["banned"][board] += banned - self.raters.rows["banned"][row]
        self.boards.unsaved.add(board)
        self.raters.rows["banned"][row] = banned
        self.raters.unsaved.add(row)
        (self.ratings.suspend if banned else self.ratings.resume)(self.ratings.by_rater.of(row[0]))

    def trust(self, name: str, raters: Collection[str], trusted: bool = True) -> None:
        """Vouch for raters, whether or not they have rated yet, or stop doing so."""
        self.raters.write_attributes(self._enrol(self.raters, name, raters), {"trusted": trusted})

    def know(self, name: str, values: Mapping[str, float | None]) -> None:
        """Give items their true values, whether or not they have been rated yet. None forgets one."""
        check_known(name, self._definition(name), values)
        known = np.array(list(values.values()), float)
        self.items.write_attributes(self._enrol(self.items, name, values), {"known": known})

    def knowledge(self, name: str) -> Knowledge:
        raters, items = (roster.on_board(self.boards.row(name)) for roster in (self.raters, self.items))
        trusted = self.raters.read_attributes(raters).get("trusted", np.zeros(0, bool))
        known = self.items.read_attributes(items).get("known", np.zeros(0))
        given = np.flatnonzero(~np.isnan(known))
        return Knowledge(
            frozenset(self.raters.ids(raters[trusted.nonzero()])),
            dict(zip(self.items.ids(items[given]), known[given].tolist(), strict=True)),
        )

    def delete_item(self, name: str, item: str) -> None:
        board = self.boards.row(name)
        if (row := self.items.find(board, item)) is None:
            raise InputError(f"board {name!r} has no item {item!r}")
        for store in self._stores.values():
            store.erase_item(board, row)
        self.items.erase_attributes(np.array([row]))

    def delete_board(self, name: str) -> None:
        board = self.boards.row(name)
        for store in self._stores.values():
            store.erase_board(board)
        for roster in (self.raters, self.items):
            roster.erase_attributes(roster.on_board(board))
        raters = self.raters.on_board(board)
        self.raters.rows["banned"][raters] = False
        self.raters.unsaved.add(raters)
        self.boards.declare(name, None)

    def size(self, name: str) -> int:
        """The rows that a board takes up, retracted ones too."""
        board = self.boards.find(name) or 0
        return self.ratings.rows_on(board) + self.rankings.rows_on(board)

    def replaced(self, name: str) -> int:
        """How many of a board's ratings or rankings another has superseded."""
        return int(self.boards.rows["replaced"][self.boards.row(name)])

    def banned(self, name: str) -> list[str]:
        return self.raters.ids(self._banned_on(self.boards.row(name)))

    def snapshot(self, name: str) -> Ratings | Rankings:
        return self.freeze(name)()

    def freeze(self, name: str) -> Callable[[], Ratings | Rankings]:
        """Copy what a snapshot needs. The rest of the work can wait, and be done in any thread."""
        board, definition = self.boards.row(name), self._definition(name)
        finish = self._stores[definition.kind].freeze(board, definition, self._banned_on(board))
        raters, items = self.raters.freeze_attributes(board), self.items.freeze_attributes(board)

        def with_attributes() -> Ratings | Rankings:
            plain: Ratings | Rankings = finish()
            return replace(
                plain, rater_attributes=raters(plain.rater_key), item_attributes=items(plain.item_key)
            )

        return with_attributes

    def ids(self, snapshot: Ratings | Rankings) -> tuple[list[str], list[str]]:
        """The ids of a snapshot's items, and of its raters."""
        return self.items.ids(snapshot.item_key), self.raters.ids(snapshot.rater_key)

    def tables(self) -> dict[str, RecordTable | ValueTable[Any]]:
        """All that must be saved. After restoring them, call `reindex` to derive the rest."""
        return {
            "boards": self.boards,
            "declarations": self.boards.declarations,
            "raters": self.raters,
            "rater_ids": self.raters.pages,
            "items": self.items,
            "item_ids": self.items.pages,
            "ratings": self.ratings,
            "criteria": self.ratings.criteria.names,
            "criterion_ids": self.ratings.criteria.names.pages,
            "criterion_ratings": self.ratings.criteria,
            "tallies": self.ratings.criteria.tallies,
            "rankings": self.rankings,
        }

    def reindex(self) -> None:
        for table in (self.boards, self.raters, self.items, self.ratings, self.rankings):
            table.reindex()

    def _definition(self, name: str) -> Definition:
        definition = self.boards.declarations.rows[self.boards.row(name)].definition
        assert definition is not None
        return definition

    def _enrol(self, roster: Roster, name: str, ids: Collection[str]) -> Ints:
        return roster.enrol(np.full(len(ids), self.boards.row(name)), PackedIds.of(list(ids)))

    def _banned_on(self, board: int) -> Ints:
        raters = self.raters.on_board(board) if self.boards.rows["banned"][board] else np.zeros(0, int)
        return raters.compress(self.raters.rows["banned"][raters])
