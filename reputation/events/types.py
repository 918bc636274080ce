"""The three events as they appear on the wire, which is the one declaration of their fields."""

import builtins
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from typing import Annotated, Any, Literal, TypeAlias, TypeVar

import msgspec
from msgspec import Meta

from reputation.errors import InputError
from reputation.events import limits
from reputation.events.fields import TEXT, Column, Fields, fields_of

DEFAULT_BOARD = "default"

Id: TypeAlias = Annotated[str, Meta(min_length=1, max_length=limits.ID_LENGTH)] | int
Time: TypeAlias = Annotated[datetime, Meta(tz=True)] | float | None
Weight: TypeAlias = Annotated[float, Meta(gt=0, le=limits.WEIGHT)] | None
Unlisted: TypeAlias = Literal["unseen", "below"]
Order: TypeAlias = list[Id | Annotated[list[Id], Meta(min_length=1)]]

_RATER = Column(
    TEXT,
    "user reviewer worker judge annotator voter respondent participant customer member critic juror "
    "grader evaluator assessor labeler labeller coder uid observer panelist listener viewer taster "
    "| subject author person student email source from",
)
_ITEM = Column(
    TEXT,
    "movie product task film book business object candidate entry asin isbn iid sku app game song "
    "track recipe article post video image document doc restaurant hotel listing anime beer wine stimulus "
    "alternative option submission project model seller paper proposal application system clip "
    "| response title question target ratee name team to place",
)
_VALUE = Column(
    "<f8",
    "rating score stars star starrating overall grade mark points bookrating userrating reviewrating "
    "reviewscore quality truth gold | label vote answer response judgement judgment relevance liked",
)
_TIME = Column(
    "<f8",
    "timestamp ts datetime unixtime epoch ratedat unixreviewtime eventtime | date createdat created "
    "submittedat submitted submittime reviewtime reviewdate ratingdate daterated when updatedat",
)


class _Event(msgspec.Struct, kw_only=True, omit_defaults=True, gc=False):
    board: Annotated[Id, Column(TEXT)] = DEFAULT_BOARD
    time: Annotated[Time, _TIME] = None


class Rating(_Event, tag="rating"):
    """A rater's value for an item, on a `criterion` if it has one. It replaces any with an earlier time.

    Its `weight` says how far the platform vouches for it, relative to the board's other ratings.
    """

    rater: Annotated[Id, _RATER]
    item: Annotated[Id, _ITEM]
    value: Annotated[float, _VALUE]
    criterion: Annotated[Id | None, Column(TEXT, "criteria")] = None
    weight: Annotated[Weight, Column("<f8", None)] = 1.0


class Retraction(_Event, tag="retraction"):
    """Withdraws a rater's rating of `item` on one `criterion` or, with no item, their ranking `list`."""

    rater: Id
    item: Id | None = None
    list: Id | None = None
    criterion: Id | None = None

    def __post_init__(self) -> None:
        if self.item is None and self.criterion is not None:
            raise InputError("a retraction with a criterion needs an item")


class Ranking(_Event, tag="ranking"):
    """A rater's order of items, best first. An inner list is a tie."""

    rater: Id
    order: Order
    list: Annotated[Id | None, Column(TEXT)] = None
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
AnEvent = TypeVar("AnEvent", bound=Event)

FIELDS = fields_of(Rating, Retraction, Ranking)
OPTIONAL_FIELDS = {
    name: field
    for name, field in FIELDS.items()
    if name not in ("board", "rater", "item", "list", "value", "time")
}
"""Those that a table needs no column for while every row has the default."""


def optional_fields(struct: type[Event]) -> Fields:
    """Those that are stored beside an event. Its criterion is not: that is part of where it is stored."""
    own = set(struct.__struct_fields__) - {"criterion"}
    return {name: field for name, field in OPTIONAL_FIELDS.items() if name in own}


def make_event(struct: type[AnEvent], offered: Mapping[str, Any], **fields: Any) -> AnEvent:
    """An event with the given fields, and with those of the offered ones that it has."""
    fields |= {name: value for name, value in offered.items() if name in struct.__struct_fields__}
    return struct(**fields)


def order_of(items: Sequence[str], ranks: Sequence[float]) -> Order:
    """The inverse of `Ranking.entries`."""
    if len(set(ranks)) == len(ranks):
        return list(items)
    ties = ([item for _, item in tie] for _, tie in groupby(zip(ranks, items, strict=True), itemgetter(0)))
    return [list(tie) if len(tie) > 1 else tie[0] for tie in ties]
