"""A board's latest scores. Each answer comes from one moment, and its docstring describes it."""

import msgspec

from reputation.scoring.explanation.account import Explanation
from reputation.scoring.rows import ItemRow, RaterRow, item_rows, rater_rows
from state.scoreboard import queries
from state.scoreboard.queries import Group
from state.scoreboard.read import Reader
from stream_app.web.api.boards import Page
from stream_app.web.parameters import (
    FlaggedQuery,
    ItemQuery,
    ItemsQuery,
    LeadersQuery,
    RaterQuery,
    RatersQuery,
    SearchQuery,
)


class Found(msgspec.Struct):
    """The items in the order asked for, and the ids that the board does not have."""

    rows: list[ItemRow]
    missing: list[str]


class Matches(msgspec.Struct):
    items: list[ItemRow]
    raters: list[RaterRow]


async def leaderboard(reader: Reader, query: LeadersQuery) -> Page[ItemRow]:
    """The items, best first by the score or by any method. `rank` is always by the score."""
    rows = await reader.page("item", query.method, query.offset, query.limit)
    return Page(reader.summary.items, query.offset, item_rows(*rows))


async def item(reader: Reader, query: ItemQuery) -> ItemRow:
    """One item, with its score on each criterion if the board has any."""
    return await queries.item(reader, query.item)


async def items(reader: Reader, query: ItemsQuery) -> Found:
    """Many items by id."""
    rows = item_rows(*await reader.rows("item", await reader.find("item", query.item)))
    found = {row.item for row in rows}
    return Found(rows, [each for each in query.item if each not in found])


async def explain(reader: Reader, query: ItemQuery) -> Explanation:
    """Why an item's score differs from its plain mean."""
    return await queries.explanation(reader, query.item)


async def raters(reader: Reader, query: RatersQuery) -> Page[RaterRow]:
    """The raters, highest reputation first."""
    rows = await reader.page("rater", "reputation", query.offset, query.limit)
    return Page(reader.summary.raters, query.offset, rater_rows(*rows))


async def rater(reader: Reader, query: RaterQuery) -> RaterRow:
    """One rater."""
    return await queries.rater(reader, query.rater)


async def flagged(reader: Reader, query: FlaggedQuery) -> Page[RaterRow]:
    """The flagged raters, or one group's members, the busiest first."""
    total, rows = await queries.flagged(reader, query.group, query.offset, query.limit)
    return Page(total, query.offset, rows)


async def groups(reader: Reader, query: RatersQuery) -> Page[Group]:
    """The groups of raters who act in concert, largest first. A group's number can change between passes."""
    total, rows = await queries.groups(reader, query.offset, query.limit)
    return Page(total, query.offset, rows)


async def search(reader: Reader, query: SearchQuery) -> Matches:
    """Items and raters by part of their id. Among more than 20,000, only by its exact beginning."""
    return Matches(
        item_rows(*await queries.search(reader, "item", query.q, query.limit)),
        rater_rows(*await queries.search(reader, "rater", query.q, query.limit)),
    )
