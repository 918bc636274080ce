"""Events in columns, which is how the ledger keeps them and the engine takes them."""

import enum
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Self

import msgspec
import numpy as np

from reputation.events.times import all_unix_seconds
from reputation.events.types import Event, Id, Ranking, Rating, Retraction
from reputation.kernels.arrays import Floats, Ints, pick
from reputation.kernels.packed_ids import PackedIds
from reputation.model.snapshot import UNDATED


class Action(enum.IntEnum):
    RATE = 0
    RETRACT_RATING = 1
    RANK = 2
    RETRACT_RANKING = 3


class Order(msgspec.Struct, array_like=True, gc=False):
    items: list[str]
    ranks: list[int]
    below: bool


@dataclass(frozen=True)
class Batch:
    """One row per event, in order of arrival."""

    boards: list[str]
    board: Ints
    """A place in `boards`."""
    action: Ints
    rater: PackedIds
    item: PackedIds
    """For a ranking and its retraction, the list's id, or "" for none."""
    value: Floats
    """NaN for all but ratings."""
    time: Floats
    orders: dict[int, Order]
    """By row, for the rankings."""

    @classmethod
    def of(cls, events: Sequence[Event], arrival: Floats | float) -> Self:
        """Events that give no time take `arrival`, in Unix seconds."""
        action = np.zeros(len(events), np.uint8)
        rows: list[Any] = list(events)
        orders = {}
        for row, event in enumerate(events if set(map(type, events)) != {Rating} else ()):
            if not isinstance(event, Rating):
                action[row], subject = _action(event)
                rows[row] = Rating(event.rater, subject, math.nan, board=event.board, time=event.time)
                if isinstance(event, Ranking):
                    orders[row] = Order(*event.entries(), below=event.unlisted == "below")
        boards, board = _numbered([row.board for row in rows])
        time = all_unix_seconds([row.time for row in rows])
        return cls(
            boards=boards,
            board=board,
            action=action,
            rater=PackedIds.of([row.rater for row in rows]),
            item=PackedIds.of([row.item for row in rows]),
            value=np.fromiter([row.value for row in rows], float, len(rows)),
            time=np.where(np.isnan(time), arrival, np.maximum(time, UNDATED)),
            orders=orders,
        )

    def __len__(self) -> int:
        return len(self.action)

    def take(self, rows: Ints) -> Self:
        """Some of the rows, which must ascend."""
        if len(rows) == len(self):
            return self
        used, board = np.unique(self.board[rows], return_inverse=True)
        rankings = np.flatnonzero(self.action[rows] == Action.RANK).tolist()
        return type(self)(
            boards=pick(self.boards, used),
            board=board.astype(np.int32),
            action=self.action[rows],
            rater=self.rater.take(rows),
            item=self.item.take(rows),
            value=self.value[rows],
            time=self.time[rows],
            orders={row: self.orders[int(rows[row])] for row in rankings},
        )

    def event(self, row: int) -> Event:
        """A row as the event that it stands for."""
        rater, item = self.rater[row], self.item[row]
        common: dict[str, Any] = {"board": self.boards[self.board[row]], "time": float(self.time[row])}
        match self.action[row]:
            case Action.RATE:
                return Rating(rater, item, float(self.value[row]), **common)
            case Action.RETRACT_RATING:
                return Retraction(rater, item, **common)
            case Action.RETRACT_RANKING:
                return Retraction(rater, list=item or None, **common)
        order = self.orders[row]
        entries = groupby(zip(order.ranks, order.items, strict=True), key=lambda entry: entry[0])
        ties: list[Any] = [[name for _, name in tie] for _, tie in entries]
        places = [tie if len(tie) > 1 else tie[0] for tie in ties]
        return Ranking(rater, places, item or None, "below" if order.below else "unseen", **common)


def _numbered(boards: list[Id]) -> tuple[list[str], Ints]:
    """The distinct names, and each row's place among them."""
    places: dict[str, int] = {}
    place = {board: places.setdefault(str(board), len(places)) for board in dict.fromkeys(boards)}
    if len(places) == 1:
        return list(places), np.zeros(len(boards), np.int32)
    return list(places), np.fromiter(map(place.__getitem__, boards), np.int32, len(boards))


def _action(event: Retraction | Ranking) -> tuple[Action, str]:
    if isinstance(event, Retraction) and event.item is not None:
        return Action.RETRACT_RATING, str(event.item)
    action = Action.RANK if isinstance(event, Ranking) else Action.RETRACT_RANKING
    return action, "" if event.list is None else str(event.list)
