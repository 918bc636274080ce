"""What each page of a board shows. A page's template has its name."""

from typing import Any, TypeAlias

from state.scoreboard import queries
from state.scoreboard.read import Reader
from stream_app.web.api import scores
from stream_app.web.dashboard.display import Axis
from stream_app.web.parameters import (
    FlaggedQuery,
    ItemQuery,
    LeadersQuery,
    RaterQuery,
    RatersQuery,
    SearchQuery,
)

Context: TypeAlias = dict[str, Any]

GROUPS_SHOWN, CRITERIA_SHOWN = 6, 200


async def leaderboard(reader: Reader, query: LeadersQuery) -> Context:
    page = await scores.leaderboard(reader, query)
    return {"page": page, "axis": Axis.around(page.rows, reader.summary.definition.scale)}


async def item(reader: Reader, query: ItemQuery) -> Context:
    found = await scores.explain(reader, query)
    return {"found": found, "item": found.item, "criteria_shown": CRITERIA_SHOWN}


async def raters(reader: Reader, query: RatersQuery) -> Context:
    return {"page": await scores.raters(reader, query)}


async def rater(reader: Reader, query: RaterQuery) -> Context:
    return {"rater": await scores.rater(reader, query)}


async def flagged(reader: Reader, query: FlaggedQuery) -> Context:
    total, groups = await queries.groups(reader, 0, GROUPS_SHOWN, only=query.group)
    return {"page": await scores.flagged(reader, query), "groups": groups, "group_total": total}


async def groups(reader: Reader, query: RatersQuery) -> Context:
    return {"page": await scores.groups(reader, query)}


async def search(reader: Reader, query: SearchQuery) -> Context:
    matches, summary = await scores.search(reader, query), reader.summary
    return {
        "matches": matches,
        "axis": Axis.around(matches.items, summary.definition.scale),
        "by_beginning": max(summary.items, summary.raters) > queries.SCANNED_ROWS,
    }
