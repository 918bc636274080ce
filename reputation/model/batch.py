"""Events in columns, which is how the ledger keeps them and the engine takes them."""

import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from reputation.events.times import all_unix_seconds
from reputation.events.types import OPTIONAL_FIELDS, Event, Ranking, Rating, Retraction, make_event, order_of
from reputation.kernels.arrays import Floats, Ints, objects
from reputation.kernels.packed_ids import PackedIds
from reputation.model.kinds import Action
from reputation.model.snapshot import UNDATED
from reputation.model.table import Ids, Table

COLUMNS = {"board", "action", "rater", "item", "value", "time", "order", "ranks", "below", *OPTIONAL_FIELDS}


class Batch(Table):
    """One row per event, in order of arrival."""

    board: Ids
    action: Ints
    rater: PackedIds
    item: PackedIds
    """For a ranking and its retraction, the list's id, or "" for none."""
    value: Floats
    """NaN for all but ratings."""
    time: Floats
    order: Any
    """A ranking's items, best first. `ranks` has their ranks, and `below` whether the unlisted come last.
    A batch of nothing but ratings has none of the three."""

    @classmethod
    def of(cls, events: Sequence[Event], arrival: Floats | float) -> Self:
        """Events that give no time take `arrival`, in Unix seconds."""
        time = all_unix_seconds([event.time for event in events])
        columns = {
            "board": Ids.of([event.board for event in events]),
            "rater": PackedIds.of([event.rater for event in events]),
            "time": np.where(np.isnan(time), arrival, np.maximum(time, UNDATED)),
        }
        for name, field in OPTIONAL_FIELDS.items():
            values = [getattr(event, name, field.default) for event in events]
            if values.count(field.default) < len(values):
                columns[name] = field.array(values)
        only_ratings = set(map(type, events)) <= {Rating}
        return cls(columns=columns | (_of_ratings(events) if only_ratings else _of_any(events)))

    def take(self, rows: Ints) -> Self:
        """Some of the rows, which must ascend."""
        return self if len(rows) == len(self) else super().take(rows)

    def event(self, row: int) -> Event:
        """A row as the event that it stands for."""
        given = {name: column.item(row) for name, column in self.optional.items()}
        given |= {"board": self.board[row], "rater": self.rater[row], "time": self.time.item(row)}
        match self.action[row]:
            case Action.RATE:
                return make_event(Rating, given, item=self.item[row], value=self.value.item(row))
            case Action.RETRACT_RATING:
                return make_event(Retraction, given, item=self.item[row])
            case Action.RETRACT_RANKING:
                return make_event(Retraction, given, list=self.item[row] or None)
        order, unlisted = order_of(self.order[row], self.ranks[row]), "below" if self.below[row] else "unseen"
        return make_event(Ranking, given, order=order, list=self.item[row] or None, unlisted=unlisted)


def action_of(event: Event) -> Action:
    match event:
        case Rating():
            return Action.RATE
        case Ranking():
            return Action.RANK
    return Action.RETRACT_RANKING if event.item is None else Action.RETRACT_RATING


def _of_ratings(ratings: Sequence[Any]) -> dict[str, Any]:
    """What `_of_any` would give, several times faster. Nearly every batch takes this way."""
    return {
        "action": np.full(len(ratings), int(Action.RATE), np.uint8),
        "item": PackedIds.of([rating.item for rating in ratings]),
        "value": np.fromiter([rating.value for rating in ratings], float, len(ratings)),
    }


def _of_any(events: Sequence[Any]) -> dict[str, Any]:
    subjects = [event.list if getattr(event, "item", None) is None else event.item for event in events]
    entries = [event.entries() if type(event) is Ranking else ((), ()) for event in events]
    return {
        "action": np.array(list(map(action_of, events)), np.uint8),
        "item": PackedIds.of(["" if subject is None else subject for subject in subjects]),
        "value": np.array([getattr(event, "value", math.nan) for event in events], float),
        "order": objects([items for items, _ in entries]),
        "ranks": objects([ranks for _, ranks in entries]),
        "below": np.array([getattr(event, "unlisted", None) == "below" for event in events]),
    }
