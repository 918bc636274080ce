"""One board's history, as read from a file or simulated: in columns, and in the order it is applied."""

from dataclasses import dataclass, replace
from typing import Self, TypeAlias

from reputation.arrays import Floats, Ints, Mask
from reputation.events.types import Ranking, Retraction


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

    def __len__(self) -> int:
        return len(self.value)

    def __getitem__(self, rows: slice | Ints | Mask) -> Self:
        return replace(
            self, rater=self.rater[rows], item=self.item[rows], value=self.value[rows], time=self.time[rows]
        )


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
