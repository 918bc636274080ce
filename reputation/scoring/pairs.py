"""A pass's odds by the items' ids: for one pair, or as a table of them all."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from reputation.errors import InputError
from reputation.methods.odds import Odds
from reputation.scoring.passes import Verdict

MOST_PAIRS = 2_000_000
"""On one board. That is all the pairs of 2,000 items."""
_NO_ODDS = Odds(np.zeros(0), np.zeros(0), np.zeros(0), np.zeros(0, int))


@dataclass(frozen=True)
class Matchups:
    board: str
    item_ids: Sequence[str]
    odds: Odds

    @classmethod
    def of(cls, board: str, item_ids: Sequence[str], verdict: Verdict) -> Self:
        odds = next((fit.odds for fit in verdict.fits.values() if fit.odds), None if item_ids else _NO_ODDS)
        if odds is None:
            raise InputError(
                f"board {board!r} has no pairs: they come from the method thurstone, for rankings"
            )
        return cls(board, item_ids, odds)

    def table(self) -> pl.DataFrame:
        """Each pair within a component once, with the better item first."""
        ids = pl.Series(self.item_ids, dtype=pl.String)
        order = np.lexsort((ids.rank("ordinal").to_numpy(), -self.odds.position, self.odds.component))
        place, component = np.arange(len(order)), self.odds.component[order]
        below = component.searchsorted(component, side="right") - place - 1
        if below.sum() > MOST_PAIRS:
            raise InputError(
                f"board {self.board!r} has {below.sum():,} pairs, and a table takes {MOST_PAIRS:,}: "
                "use the column win_rate or, in Python, `beats`"
            )
        other = np.arange(below.sum()) + (place + 1 - (below.cumsum() - below)).repeat(below)
        item, other = order.repeat(below), order[other]
        chance, draw = self.odds.chances(item, other)
        named = {"item": ids.gather(item), "other": ids.gather(other), "chance": chance, "draw": draw}
        return pl.DataFrame({"board": pl.repeat(self.board, len(item), eager=True)} | named)

    def beats(self, item: str | int, other: str | int) -> float:
        for name in (item, other):
            if str(name) not in self._number:
                raise InputError(f"board {self.board!r} has no item {name!r}")
        first, second = (np.array([self._number[str(name)]]) for name in (item, other))
        if self.odds.component[first] != self.odds.component[second]:
            raise InputError(f"no chain of rankings connects {item!r} and {other!r}")
        return float(self.odds.chances(first, second)[0][0])

    @cached_property
    def _number(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.item_ids)}
