"""One board's history, as read from a file or simulated: in columns, and in the order it is applied."""

from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import numpy as np

from reputation.events.types import Ranking, Retraction
from reputation.kernels.arrays import Floats, Ints, Mask


@dataclass(frozen=True)
class RatingLog:
    """Row `k` says that `raters[rater[k]]` gave `items[item[k]]` a `value[k]`, or retracted it if NaN."""

    board: str
    raters: list[str]
    items: list[str]
    rater: Ints
    item: Ints
    value: Floats
    time: Floats
    """Unix seconds, or `UNDATED`."""
    line: Ints | None = None
    """Where each row is in its file, if it came from one."""
    origin: str = "row"
    """What `line` counts, such as "ratings.csv, line"."""

    def __len__(self) -> int:
        return len(self.value)

    def __getitem__(self, rows: slice | Ints | Mask) -> Self:
        rater, item, value, time = self.rater[rows], self.item[rows], self.value[rows], self.time[rows]
        line = None if self.line is None else self.line[rows]
        return replace(self, rater=rater, item=item, value=value, time=time, line=line)

    def pairs(self) -> Ints:
        """A number for each row's rater and item."""
        pair = np.multiply(self.rater, len(self.items), dtype=np.int64)
        pair += self.item
        return pair

    def locate(self, row: int) -> str:
        """Where a user will find this row."""
        return f"{self.origin} {row + 1 if self.line is None else self.line[row]}"


@dataclass(frozen=True)
class RankingLog:
    """Rankings and their retractions. An event with no time is `UNDATED`."""

    board: str
    events: list[Ranking | Retraction]

    def __len__(self) -> int:
        return len(self.events)

    def __getitem__(self, rows: slice) -> Self:
        return replace(self, events=self.events[rows])


Log: TypeAlias = RatingLog | RankingLog
