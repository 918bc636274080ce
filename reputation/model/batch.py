"""Events in columns, which is how the ledger keeps them and the engine takes them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from reputation.events.times import all_unix_seconds
from reputation.events.types import (
    DEFAULT_BOARD,
    OPTIONAL_FIELDS,
    Event,
    Ranking,
    Rating,
    Retraction,
    make_event,
    order_of,
)
from reputation.kernels.arrays import Floats, Ints, objects
from reputation.kernels.packed_ids import PackedIds
from reputation.model.kinds import Action
from reputation.model.snapshot import UNDATED
from reputation.model.table import Ids, Table, joined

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
        fields: dict[str, Any] = {
            "board": [event.board for event in events],
            "rater": PackedIds.of([event.rater for event in events]),
            "time": [event.time for event in events],
        }
        for name, field in OPTIONAL_FIELDS.items():
            fields[name] = [getattr(event, name, field.default) for event in events]
        if not set(map(type, events)) <= {Rating}:
            return cls(columns=_of_every_event(fields, len(events), arrival) | _of_any(events))
        ratings: Sequence[Any] = events
        item, value = PackedIds.of([each.item for each in ratings]), [each.value for each in ratings]
        return cls.of_ratings(fields | {"item": item, "value": value}, arrival)

    @classmethod
    def of_ratings(cls, fields: Mapping[str, Any], arrival: Floats | float) -> Self:
        """From each field's values, with `rater` and `item` packed. One with a default may be left out."""
        size = len(fields["value"])
        action, value = np.full(size, int(Action.RATE), np.uint8), np.fromiter(fields["value"], float, size)
        own = {"action": action, "item": fields["item"], "value": value}
        return cls(columns=_of_every_event(fields, size, arrival) | own)

    @classmethod
    def interleaved(cls, batches: Sequence[Self], places: Ints) -> Self:
        """The rows of several, sorted by `places`, which has a number for each row of each in turn."""
        names = dict.fromkeys(name for batch in batches for name in batch.columns)
        rows = Table(columns={name: joined([batch._column(name) for batch in batches]) for name in names})
        return cls(columns=rows.take(places.argsort(kind="stable")).columns)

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

    def _column(self, name: str) -> Any:
        """Even one that it does without."""
        if name in self.columns or name in self.fields:
            return getattr(self, name)
        return np.zeros(len(self), bool) if name == "below" else objects([()] * len(self))


def action_of(event: Event) -> Action:
    match event:
        case Rating():
            return Action.RATE
        case Ranking():
            return Action.RANK
    return Action.RETRACT_RANKING if event.item is None else Action.RETRACT_RATING


def _of_every_event(fields: Mapping[str, Any], size: int, arrival: Floats | float) -> dict[str, Any]:
    time = all_unix_seconds(fields.get("time") or [None] * size)
    columns = {
        "board": Ids.of(fields.get("board") or [DEFAULT_BOARD] * size),
        "rater": fields["rater"],
        "time": np.where(np.isnan(time), arrival, np.maximum(time, UNDATED)),
    }
    for name, field in OPTIONAL_FIELDS.items():
        if (values := fields.get(name)) and values.count(field.default) < size:
            columns[name] = field.array(values)
    return columns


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
