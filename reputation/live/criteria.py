"""Allows for the criteria that a fresh vote was cast on, as the last pass would have."""

from typing import NamedTuple, Self

import numpy as np

from reputation.engine import Engine
from reputation.engine.rows import SPLIT
from reputation.engine.tables import with_room
from reputation.kernels.arrays import Floats, Ints, Records
from reputation.live.priors import weigh
from reputation.methods.constants import LEAST_WEIGHT
from reputation.model.snapshot import Ratings

_BOARD = np.dtype([("unnamed_ease", "<f8"), ("own_view", "<f8"), ("scatter", "<f8")])
_SUMS = np.dtype([("weight", "<f8"), ("total", "<f8"), ("heaviest", "<f8")])
"""Of a rating or a vote. `total` is of the values less their ease, by weight."""


class CriterionBasis(NamedTuple):
    names: list[str]
    ease: Floats
    """Per name, in the scale's units."""
    own_view: float
    scatter: float
    """A vote on `n` criteria has the variance `own_view + scatter / n`, where that of a full one is 1."""

    @classmethod
    def of(cls, levelled: Ratings) -> Self:
        from reputation.methods.ratings.criteria import vote_variances

        ratings, scale = levelled.unmerged, levelled.scale
        ease = np.empty(len(ratings.criterion.names))
        ease[ratings.criterion.number] = scale.width * ratings.ease
        level = (ratings.value - scale.low) / scale.width - ratings.ease
        variances = vote_variances(levelled.item, ratings.vote, np.bincount(ratings.vote), level)
        return cls(ratings.criterion.names, ease, *variances)


class LiveCriteria:
    """Keeps the sums of each vote's ratings. A criterion that the pass did not see has the usual ease."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._store = engine, engine.ratings.criteria
        self._boards, self._ease = np.zeros(0, _BOARD), np.zeros(0)
        self._ratings, self._votes = np.zeros((2, 0), _SUMS)

    def adopt(self, board: int, basis: CriterionBasis | None, live_boards: Records) -> None:
        self._make_room()
        basis = basis or CriterionBasis([], np.zeros(0), 1, 0)
        ease, names = dict(zip(basis.names, basis.ease, strict=True)), self._store.names.on_board(board)
        self._ease[names] = [ease.get(name, 0) for name in self._store.names.ids(names)]
        self._boards[board] = ease.get("", 0), basis.own_view, basis.scatter
        if len(rows := self._store.on_board(board)):
            self._ratings[rows] = self._votes[self._store.rows["vote"][rows]] = 0
            self.follow(rows, live_boards)

    def follow(self, rows: Ints, live_boards: Records) -> None:
        """Take in these rows of the engine's ratings by criterion."""
        self._make_room()
        ratings = self._store.rows.take(rows := np.unique(rows))
        value, vote, name = ratings["value"], ratings["vote"], ratings["criterion"]
        on = self._store.names.rows["board"][name]
        given = self._store.read_attributes(rows).get("weight", 1.0)
        stands, counts = ~np.isnan(value), self._engine.ratings.rows["mizzaro_weight"][vote] > 0
        weight = stands * weigh(live_boards, on, stands & counts, ratings["time"], given)
        for column, now in {
            "weight": weight,
            "total": weight * np.nan_to_num(value - self._ease[name]),
        }.items():
            np.add.at(self._votes[column], vote, now - self._ratings[column][rows])
            self._ratings[column][rows] = now
        np.maximum.at(self._votes["heaviest"], vote, weight)

    def allow(self, rows: Ints, on: Ints, ease: Floats, prior: Floats) -> None:
        """Fill in what is taken off some votes' values, and correct what they weigh."""
        self._make_room()
        votes, boards, count = self._engine.ratings.rows.take(rows), self._boards[on], np.ones(len(rows))
        split = np.flatnonzero((votes["time"] == SPLIT) & ~np.isnan(votes["value"]))
        sums, count[split] = self._votes[rows[split]], self._store.tallies.rows["count"][rows[split]]
        weight = sums["weight"].clip(LEAST_WEIGHT)
        ease[:] = boards["unnamed_ease"]
        ease[split] = votes["value"][split] - sums["total"] / weight
        prior[split] = np.minimum(sums["heaviest"], weight)  # The heaviest may have been retracted.
        prior /= np.maximum(boards["own_view"] + boards["scatter"] / count, 1)

    def _make_room(self) -> None:
        self._boards = with_room(self._boards, self._engine.boards.size)
        self._ease = with_room(self._ease, self._store.names.size)
        self._ratings = with_room(self._ratings, self._store.size)
        self._votes = with_room(self._votes, self._store.tallies.size)
