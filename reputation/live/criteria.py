"""Allows for the criteria that a fresh vote was cast on, as the last pass would have."""

from typing import NamedTuple, Self

import numpy as np

from reputation.engine import Engine
from reputation.engine.rows import SPLIT
from reputation.engine.tables import with_room
from reputation.kernels.arrays import Floats, Ints
from reputation.model.snapshot import Ratings

_BOARD = np.dtype([("unnamed_ease", "<f8"), ("own_view", "<f8"), ("scatter", "<f8")])


class CriterionBasis(NamedTuple):
    names: list[str]
    ease: Floats
    """Per name, in levels."""
    own_view: float
    scatter: float
    """A vote on `n` criteria has the variance `own_view + scatter / n`, where that of a full one is 1."""

    @classmethod
    def of(cls, levelled: Ratings) -> Self:
        from reputation.methods.ratings.criteria import vote_variances

        ratings, scale = levelled.unmerged, levelled.scale
        ease = np.empty(len(ratings.criterion.names))
        ease[ratings.criterion.number] = ratings.ease
        level = (ratings.value - scale.low) / scale.width - ratings.ease
        variances = vote_variances(levelled.item, ratings.vote, np.bincount(ratings.vote), level)
        return cls(ratings.criterion.names, ease, *variances)


class LiveCriteria:
    """Keeps each vote's sum of the ease of its criteria. One that the pass did not see has none."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._store = engine, engine.ratings.criteria
        self._boards = np.zeros(0, _BOARD)
        self._of_name, self._of_rating, self._of_vote = np.zeros((3, 0))

    def adopt(self, board: int, basis: CriterionBasis | None) -> None:
        self._make_room()
        basis = basis or CriterionBasis([], np.zeros(0), 1, 0)
        ease, names = dict(zip(basis.names, basis.ease, strict=True)), self._store.names.on_board(board)
        self._of_name[names] = [ease.get(name, 0) for name in self._store.names.ids(names)]
        self._boards[board] = ease.get("", 0), basis.own_view, basis.scatter
        self.follow(self._store.on_board(board))

    def follow(self, rows: Ints) -> None:
        """Take in these rows of the engine's ratings by criterion."""
        self._make_room()
        rows = np.unique(rows)
        ratings = self._store.rows.take(rows)
        ease = np.where(np.isnan(ratings["value"]), 0, self._of_name[ratings["criterion"]])
        np.add.at(self._of_vote, ratings["vote"], ease - self._of_rating[rows])
        self._of_rating[rows] = ease

    def allowances(self, rows: Ints) -> tuple[Floats, Floats]:
        """For some votes: the mean ease of their criteria, and what they weigh beside a full vote."""
        self._make_room()
        votes = self._engine.ratings.rows.take(rows)
        boards, split = self._boards[self._engine.items.rows["board"][votes["item"]]], votes["time"] == SPLIT
        ease, count = boards["unnamed_ease"], np.ones(len(rows))
        count[split] = self._store.tallies.rows["count"][rows[split]].clip(1)
        ease[split] = self._of_vote[rows[split]] / count[split]
        return ease, 1 / np.maximum(boards["own_view"] + boards["scatter"] / count, 1)

    def _make_room(self) -> None:
        self._boards = with_room(self._boards, self._engine.boards.size)
        self._of_name = with_room(self._of_name, self._store.names.size)
        self._of_rating = with_room(self._of_rating, self._store.size)
        self._of_vote = with_room(self._of_vote, self._store.tallies.size)
