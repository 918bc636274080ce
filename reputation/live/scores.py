"""The live scores of an engine's boards."""

from typing import Any

import numpy as np

from reputation.engine import Engine
from reputation.engine.tables import with_room
from reputation.kernels.arrays import Floats, Ints
from reputation.live import rows as dtypes
from reputation.live import sums
from reputation.live.basis import SOURCES, Basis, basis_of
from reputation.live.criteria import CriterionBasis, LiveCriteria
from reputation.live.estimate import estimate
from reputation.live.priors import weigh
from reputation.live.rows import Source
from reputation.model.definition import Definition
from reputation.model.kinds import KINDS
from reputation.scoring.passes import Verdict, run_pass

MOST_CHANGED = 0.01
"""Raters' biases and the board's own traits move too, and only a pass follows them. It is due one once this
share of its votes has changed, or of their weight has faded."""


class LiveScores:
    """Call it only while the engine is at rest. For a pass: `freeze` with its snapshot, and later `adopt`."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._criteria = engine, LiveCriteria(engine)
        self.votes, self.items = np.zeros(0, dtypes.VOTE), np.zeros(0, dtypes.ITEM)
        self.boards, self._raters = np.zeros(1, dtypes.BOARD), np.zeros(0, dtypes.RATER)
        self._definitions: dict[int, Definition | None] = {}
        self._since_freeze: dict[int, list[Ints]] = {}
        self._ageing = False
        """Whether any board has had a half-life."""

    def start(self) -> None:
        """Follow the engine from now on. What it holds already may hide a raid, so that waits for a pass."""
        self._engine.ratings.changed, self._engine.ratings.criteria.changed = [], []
        self._definitions.clear()
        for name in self._engine.boards.names(np.arange(1, self._engine.boards.size)):
            self.redefine(name)

    def redefine(self, name: str) -> None:
        """After a command. If that has changed the board's definition, its last pass no longer holds."""
        board, definition = self._engine.boards.find(name), self._engine.boards.definition(name)
        if board is None or (board in self._definitions and self._definitions[board] == definition):
            return
        self.catch_up()
        self._definitions[board] = definition
        self._since_freeze.pop(board, None)
        source, items = _first_source(definition), self._engine.items.on_board(board)
        if source == Source.AVERAGE and self._engine.items.rows["count"][items].any():
            source = Source.NONE
        self._clear(board)
        self.votes["prior"][self._engine.ratings.by_board.of(board)] = 0
        self.boards["source"][board] = source
        self._go_on(board, None)

    def freeze(self, name: str) -> None:
        self.catch_up()
        board = self._engine.boards.row(name)
        self._definitions[board], self._since_freeze[board] = self._engine.boards.definition(name), []

    def abandon(self, name: str) -> None:
        """After a pass that will not be adopted."""
        self._since_freeze.pop(self._engine.boards.find(name) or 0, None)

    def adopt(self, name: str, basis: Basis) -> None:
        """Go on from a pass, unless the board was redefined while it ran."""
        self.catch_up()
        board, ratings, seen = self._engine.boards.find(name) or 0, self._engine.ratings, basis.snapshot
        if (changed := self._since_freeze.pop(board, None)) is None:
            return
        items = self._engine.items.on_board(board)
        unread = items[self.items["unread"][items]]
        self._clear(board)
        self.boards[board], self.items[seen.item_key] = basis.board[0], basis.items
        self._raters[seen.rater_key], self.items["unread"][unread] = basis.raters, True
        numbers = seen.rater, seen.item, seen.rater_key, seen.item_key
        sums.place_votes(ratings.by_board.of(board), ratings.rows, *numbers, basis.votes, self.votes)
        self._go_on(board, basis.criteria)
        if changed:
            self._follow(np.concatenate(changed))

    def renew(self, name: str, verdict: Verdict | None = None) -> None:
        """Go on from a pass over the board as it is now, if the live score needs one. By default, run it."""
        definition = self._engine.boards.definition(name)
        if definition and definition.scale and _first_source(definition) == Source.AVERAGE:
            self.freeze(name)
            snapshot = self._engine.snapshot(name)
            assert snapshot.kind == "ratings"
            verdict = verdict or run_pass(snapshot, definition, [_method(definition)])
            self.adopt(name, basis_of(snapshot, verdict))

    def read(self, items: Ints) -> Floats:
        """Rows of scores, low ends and high ends for some of the engine's items. NaN is none."""
        self.catch_up()
        engine, scores = self._engine, np.empty((3, len(items)))
        rows = items.astype(np.int64, copy=False)
        estimate(rows, engine.items.rows, engine.boards.rows, self.items, self.boards, scores)
        if "known" in engine.items.attributes:
            known = engine.items.read_attributes(rows)["known"]
            scores = np.where(np.isnan(known + scores[1]), scores, known)  # Only `calibrated` has intervals.
        return scores

    def take_changed(self, name: str, since_pass: bool = False) -> Ints:
        """The items whose votes have changed since this was last asked, or since the pass."""
        self.catch_up()
        items = self._engine.items.on_board(self._engine.boards.find(name) or 0)
        changed: Ints = items[self.items["changed" if since_pass else "unread"][items]]
        self.items["unread"][items] = False
        return changed

    def follows_pass(self, name: str) -> bool:
        """Whether the board has live scores that go on from a pass. Like the next two, it only reads."""
        board = self._board(name)
        return bool(board["votes"] and board["source"] != Source.NONE)

    def is_stale(self, name: str) -> bool:
        """Whether enough has changed to call for a pass."""
        board = self._board(name)
        changed = max(board["changes"] / max(board["votes"], 1), 1 - 0.5 ** board["halvings"])
        return bool(board["source"] == Source.NONE or changed > MOST_CHANGED)

    def is_suspect(self, name: str) -> bool:
        """Whether an item that was read looks raided."""
        return bool(self._board(name)["suspect"])

    def catch_up(self) -> None:
        engine, ratings = self._engine, self._engine.ratings
        self.votes, self.items = with_room(self.votes, ratings.size), with_room(self.items, engine.items.size)
        self.boards = with_room(self.boards, engine.boards.size)
        self._raters = with_room(self._raters, engine.raters.size)
        if ratings.criteria.changed:
            self._criteria.follow(_take(ratings.criteria.changed), self.boards)
        if ratings.changed:
            rows = _take(ratings.changed)
            for changed in self._since_freeze.values():
                changed.append(rows)
            self._follow(rows)

    def _follow(self, rows: Ints) -> None:
        engine = self._engine
        ease, prior = np.zeros(len(rows)), np.ones(len(rows))
        if self._ageing or engine.ratings.attributes or engine.ratings.criteria.size:
            ratings = engine.ratings.rows.take(rows)
            given = engine.ratings.read_attributes(rows).get("weight", 1.0)
            on = engine.items.rows["board"][ratings["item"]]
            prior = weigh(self.boards, on, ratings["mizzaro_weight"] > 0, ratings["time"], given)
            if engine.ratings.criteria.size:
                self._criteria.allow(rows, on, ease, prior)
        tables = engine.ratings.rows, engine.items.rows, engine.boards.rows
        sums.follow(rows, ease, prior, *tables, self.votes, self._raters, self.items, self.boards)

    def _go_on(self, board: int, criteria: CriterionBasis | None) -> None:
        if (definition := self._definitions[board]) and definition.half_life:
            self.boards["half_life"][board], self._ageing = definition.half_life, True
        if self._engine.ratings.criteria.size:
            self._criteria.adopt(board, criteria, self.boards)

    def _board(self, name: str) -> Any:
        board = self._engine.boards.find(name) or 0
        return self.boards[board if board < len(self.boards) else 0]

    def _clear(self, board: int) -> None:
        self.items[self._engine.items.on_board(board)] = 0
        self._raters[self._engine.raters.on_board(board)] = 0
        self.boards[board] = 0


def _method(definition: Definition | None) -> str:
    return (definition and definition.method) or KINDS["ratings"].default_method


def _first_source(definition: Definition | None) -> Source:
    return SOURCES.get(_method(definition), Source.NONE)


def _take(changed: list[Ints]) -> Ints:
    rows = np.concatenate(changed, dtype=np.uint32, casting="unsafe")
    changed.clear()
    return rows
