"""What a query string may hold. These types both check requests and describe them in the OpenAPI document."""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, Literal, TypeAlias, TypeVar, get_type_hints

import msgspec
from aiohttp import web
from msgspec import Meta

from reputation.errors import InputError
from reputation.events.limits import ID_LENGTH

Query = TypeVar("Query", bound=msgspec.Struct)

MOST_ROWS = 1000

Id: TypeAlias = Annotated[str, Meta(min_length=1, max_length=ID_LENGTH)]
Ids: TypeAlias = Annotated[tuple[Id, ...], Meta(max_length=MOST_ROWS, description="Repeat it for each id.")]
Text: TypeAlias = Annotated[str, Meta(max_length=ID_LENGTH, description="Part of an id.")]
Offset: TypeAlias = Annotated[int, Meta(ge=0, lt=2**31, description="How many rows to skip.")]
Limit: TypeAlias = Annotated[int, Meta(ge=1, le=MOST_ROWS, description="How many rows to give, at most.")]


class Nothing(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Paged(Nothing, frozen=True, kw_only=True):
    offset: Offset = 0
    limit: Limit = 50


class BoardsQuery(Paged, frozen=True):
    q: Text = ""


class BoardQuery(Nothing, frozen=True):
    board: Id


class RatersQuery(Paged, frozen=True):
    board: Id


class LeadersQuery(RatersQuery, frozen=True):
    method: Annotated[str, Meta(description="`score`, or any of the board's methods.")] = "score"


class FlaggedQuery(RatersQuery, frozen=True):
    group: Annotated[int, Meta(ge=1, lt=2**31)] | None = None


class ItemQuery(BoardQuery, frozen=True):
    item: Id


class ItemsQuery(BoardQuery, frozen=True):
    item: Ids


class RaterQuery(BoardQuery, frozen=True):
    rater: Id


class SearchQuery(BoardQuery, frozen=True):
    q: Text
    limit: Limit = 50


class ExportQuery(BoardQuery, frozen=True):
    subject: Literal["item", "rater"] = "item"


class UpdatesQuery(BoardQuery, frozen=True):
    topic: Literal["live", "scores"] | None = None
    item: Ids = ()
    rater: Ids = ()


def parse(request: web.Request, kind: type[Query], lenient: bool = False) -> Query:
    """A page is `lenient`, since links pick up parameters as they are shared. In the API, one is a typo."""
    given: dict[str, Any] = {}
    for name in set(kind.__struct_fields__ if lenient else request.query).intersection(request.query):
        values = request.query.getall(name)
        if name not in _repeatable(kind) and len(values) > 1:
            raise InputError(f"`{name}` is given more than once")
        given[name] = values if name in _repeatable(kind) else values[0]
    try:
        return msgspec.convert(given, kind, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"bad query: {error}") from None


@cache
def query_type(endpoint: Callable[..., Any]) -> Any:
    return get_type_hints(endpoint)["query"]


@cache
def _repeatable(kind: type[msgspec.Struct]) -> set[str]:
    return {field.name for field in msgspec.structs.fields(kind) if field.type == Ids}
