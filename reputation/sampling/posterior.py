"""What the draws say, as tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from reputation.errors import InputError
from reputation.kernels.arrays import Floats, Ints
from reputation.methods.rankings.agreement import Agreement
from reputation.methods.rankings.components import component_notes
from reputation.methods.rankings.thurstone import expertise
from reputation.methods.rankings.tiers import draw_notes
from reputation.model.logs import Log
from reputation.model.snapshot import Rankings
from reputation.sampling.loading import load_rankings
from reputation.sampling.sampler import FEWEST_EFFECTIVE, HIGHEST_R_HAT, Draws, Settings, sample
from reputation.scoring.offline import merge_notes, one_board
from reputation.scoring.passes import ranks
from reputation.scoring.tables import item_table, rater_table

NINETY_PERCENT = (0.05, 0.95)


@dataclass(frozen=True, repr=False)
class BoardPosterior:
    """One board's draws. Their last axis follows `item_ids` or `rater_ids`."""

    board: str
    item_ids: Sequence[str]
    rater_ids: Sequence[str]
    rankings: Rankings
    draws: Draws

    @classmethod
    def of(cls, log: Log, settings: Settings) -> "BoardPosterior":
        rankings, items, raters = load_rankings(log)
        try:
            return cls(log.board, items, raters, rankings, sample(rankings, settings))
        except InputError as error:
            raise InputError(f"board {log.board!r}: {error}") from None

    @cached_property
    def position(self) -> Floats:
        """The draws of all chains, a row for each."""
        return self.draws.position.reshape(-1, len(self.item_ids))

    @cached_property
    def score(self) -> Floats:
        score: Floats = self.position.mean(axis=0, dtype=float)
        return score

    @cached_property
    def noise(self) -> Floats:
        """Each rater's median. Where the items are close together, a few draws would sway the mean."""
        return np.asarray(np.median(self.draws.noise, axis=(0, 1)), float)

    @cached_property
    def rank_chances(self) -> Floats:
        """A row per item and a column per rank."""
        n_items = len(self.item_ids)
        cell = np.argsort(-self.position, axis=1) * n_items + np.arange(n_items)
        return np.bincount(cell.ravel(), minlength=n_items**2).reshape(n_items, -1) / len(self.position)

    def items(self) -> pl.DataFrame:
        low, high = np.quantile(self.position, NINETY_PERCENT, axis=0).astype(float)
        reached = self.rank_chances.cumsum(axis=1)
        best, worst = (1 + (reached < share).sum(axis=1) for share in NINETY_PERCENT)
        rank = ranks(self.score, self.draws.component)
        columns = {"rank": rank, "count": self.rankings.item_count, "score": self.score}
        columns |= {"low": low, "high": high, "component": self.draws.component}
        columns |= {"chance_first": self.rank_chances[:, 0], "best_rank": best, "worst_rank": worst}
        return item_table(self.board, self.item_ids, columns | self.draws.of_position._asdict())

    def raters(self) -> pl.DataFrame:
        drawn = expertise(self.draws.noise)
        low, high = np.quantile(drawn, NINETY_PERCENT, axis=(0, 1)).astype(float)
        columns = {"count": self.rankings.rater_count, "reputation": drawn.mean(axis=(0, 1), dtype=float)}
        columns |= {"low": low, "high": high, "flags": Agreement(self.rankings).camps(self.score).flags}
        columns |= {"noise": self.noise} | self.draws.of_noise._asdict()
        return rater_table(self.board, self.rater_ids, columns)

    def ranks(self) -> pl.DataFrame:
        row, rank = self.rank_chances[self._best_first].nonzero()
        item = self._best_first[row]
        return self._table(item=self._named(item), rank=rank + 1, chance=self.rank_chances[item, rank])

    def pairs(self) -> pl.DataFrame:
        position = np.ascontiguousarray(self.position.T[self._best_first])
        wins = [np.count_nonzero(draws > position[row + 1 :], axis=1) for row, draws in enumerate(position)]
        item, other = map(self._named, self._best_first[np.array(np.triu_indices(len(position), 1))])
        return self._table(item=item, other=other, chance=np.concatenate(wins) / len(self.position))

    def beats(self, item: str | int, other: str | int) -> float:
        """The chance that `item` is truly above `other`."""
        for name in (item, other):
            if str(name) not in self.item_ids:
                raise InputError(f"board {self.board!r} has no item {name!r}")
        first, second = (self.position[:, self.item_ids.index(str(name))] for name in (item, other))
        return float(np.mean(first > second))

    def notes(self) -> list[str]:
        draws = self.draws
        found = f"{len(draws.position)} chains of {draws.sweeps:,} sweeps, largest R-hat {draws.r_hat:.3f}, "
        found += f"fewest effective samples {draws.effective:,.0f}"
        wanted = f"want under {HIGHEST_R_HAT} and {FEWEST_EFFECTIVE} or more"
        verdict = f"NOT CONVERGED, so do not rely on these figures: {found} ({wanted}). Allow more sweeps"
        # Chains that settled in opposite camps cancel out, so look at one of them.
        camps = Agreement(self.rankings).notes(draws.position[0].mean(axis=0, dtype=float))
        return [
            f"converged: {found}" if draws.converged else verdict,
            *draw_notes(self.rankings),
            *component_notes(draws.component),
            *camps,
        ]

    @cached_property
    def _best_first(self) -> Ints:
        return np.argsort(-self.score, kind="stable")

    def _named(self, item: Ints) -> pl.Series:
        return pl.Series(self.item_ids).gather(item)

    def _table(self, **columns: pl.Series | Ints | Floats) -> pl.DataFrame:
        return pl.DataFrame(columns).select(pl.lit(self.board).alias("board"), pl.all())


@dataclass(frozen=True, repr=False)
class Posterior:
    """The posterior of every board in a file. The tables are Polars frames, best first within each board.

    >>> from reputation.simulation.rankings import ranking_crowd
    >>> posterior = Posterior.of([ranking_crowd(items=4, raters=30, seed=3).log], Settings())
    >>> posterior.converged, posterior.items["item"].to_list(), round(posterior.beats("i1", "i2"), 2)
    (True, ['i1', 'i3', 'i4', 'i2'], 1.0)
    """

    boards: dict[str, BoardPosterior]
    notes: list[str]
    """What a user should know, such as whether each board converged."""

    @classmethod
    def of(cls, logs: Sequence[Log], settings: Settings, notes: Sequence[str] = ()) -> "Posterior":
        boards = {log.board: BoardPosterior.of(log, settings) for log in logs}
        return cls(boards, [*notes, *merge_notes({name: board.notes() for name, board in boards.items()})])

    @property
    def converged(self) -> bool:
        return all(board.draws.converged for board in self.boards.values())

    @cached_property
    def items(self) -> pl.DataFrame:
        """Each item's standardised position and rank with 90% intervals, and its chance of being first."""
        return pl.concat(board.items() for board in self.boards.values())

    @cached_property
    def raters(self) -> pl.DataFrame:
        """Each rater's expertise as `reputation`, with a 90% interval."""
        return pl.concat(board.raters() for board in self.boards.values())

    @cached_property
    def ranks(self) -> pl.DataFrame:
        """The `chance` that an item has each `rank`. Ranks that it never took are left out."""
        return pl.concat(board.ranks() for board in self.boards.values())

    @cached_property
    def pairs(self) -> pl.DataFrame:
        """The `chance` that `item` is above `other`, once for each pair."""
        return pl.concat(board.pairs() for board in self.boards.values())

    def beats(self, item: str | int, other: str | int, board: str | None = None) -> float:
        """The chance that `item` is truly above `other`. `board` is needed if there are several."""
        return one_board(self.boards, board).beats(item, other)

    def __repr__(self) -> str:
        return "\n".join([*self.notes, f"items: {self.items}", f"raters: {self.raters}"])
