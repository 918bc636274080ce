"""The history of a board of rankings, in the order that it is applied."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Literal, Self

import msgspec
import numpy as np

from reputation.events.times import all_unix_seconds
from reputation.events.types import Event, Ranking, Retraction
from reputation.kernels.arrays import Floats
from reputation.model.snapshot import UNDATED


@dataclass(frozen=True)
class RankingLog:
    """Rankings and their retractions, which differ too much in length to be rows."""

    kind: ClassVar[Literal["rankings"]] = "rankings"
    board: str
    events: list[Ranking | Retraction]

    def __len__(self) -> int:
        return len(self.events)

    def __getitem__(self, rows: slice) -> Self:
        return replace(self, events=self.events[rows])

    @cached_property
    def time(self) -> Floats:
        """Unix seconds, or `UNDATED`."""
        return np.nan_to_num(all_unix_seconds([event.time for event in self.events]), nan=UNDATED)

    @cached_property
    def items(self) -> list[str]:
        orders = (event.entries()[0] for event in self.events if type(event) is Ranking)
        return list({item: None for order in orders for item in order})

    def with_time(self, time: Floats) -> Self:
        timed = zip(self.events, time.tolist(), strict=True)
        events = [msgspec.structs.replace(each, board=self.board, time=at) for each, at in timed]
        return replace(self, events=events)

    def as_events(self) -> Iterator[Event]:
        """Each states its board and its time, so an undated one cannot pass for a new one."""
        return iter(self.with_time(self.time).events)
