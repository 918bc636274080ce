"""The three events, as they appear on the wire."""

import builtins
from collections import Counter
from datetime import datetime
from typing import Annotated, Literal, TypeAlias

import msgspec
from msgspec import Meta

from reputation.errors import InputError
from reputation.events import limits

DEFAULT_BOARD = "default"

Id: TypeAlias = Annotated[str, Meta(min_length=1, max_length=limits.ID_LENGTH)] | int
Time: TypeAlias = Annotated[datetime, Meta(tz=True)] | float | None
Unlisted: TypeAlias = Literal["unseen", "below"]
Order: TypeAlias = list[Id | Annotated[list[Id], Meta(min_length=1)]]


class _Event(msgspec.Struct, kw_only=True, omit_defaults=True, gc=False):
    board: Id = DEFAULT_BOARD
    time: Time = None


class Rating(_Event, tag="rating"):
    """A rater's value for an item. It replaces any with an earlier time."""

    rater: Id
    item: Id
    value: float


class Retraction(_Event, tag="retraction"):
    """Withdraws a rater's rating of `item` or, with no item, their ranking `list`."""

    rater: Id
    item: Id | None = None
    list: Id | None = None


class Ranking(_Event, tag="ranking"):
    """A rater's order of items, best first. An inner list is a tie."""

    rater: Id
    order: Order
    list: Id | None = None
    unlisted: Unlisted = "unseen"

    def __post_init__(self) -> None:
        items, _ = self.entries()
        if not 0 < len(items) <= limits.LIST_LENGTH:
            raise InputError(f"a ranking lists 1 to {limits.LIST_LENGTH:,} items, not {len(items):,}")
        if len(set(items)) < len(items):
            raise InputError(f"item {Counter(items).most_common(1)[0][0]!r} is listed more than once")

    def entries(self) -> tuple[builtins.list[str], builtins.list[int]]:
        """The items and their ranks.

        >>> Ranking("bo", ["a", ["b", 7], "d"]).entries()
        (['a', 'b', '7', 'd'], [0, 1, 1, 2])
        """
        items, ranks = [], []
        for rank, place in enumerate(self.order):
            for item in place if isinstance(place, list) else (place,):
                items.append(str(item))
                ranks.append(rank)
        return items, ranks


Event: TypeAlias = Rating | Retraction | Ranking
