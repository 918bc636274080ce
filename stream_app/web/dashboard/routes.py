"""Serves the pages."""

import time
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import jinja2
from aiohttp import web

from reputation.scoring.explanation import account
from state.scoreboard.read import Reader, read, read_names
from state.store import Store
from stream_app.admin.boards import Service, describe
from stream_app.web.access import Gate
from stream_app.web.api import boards
from stream_app.web.dashboard import display, pages
from stream_app.web.dashboard.freshness import freshness_of
from stream_app.web.dashboard.pages import Context
from stream_app.web.parameters import BoardsQuery, Nothing, parse, query_type

FOLDER = Path(__file__).parent

BoardPage = Callable[[Reader, Any], Awaitable[Context]]

_BOARD_PAGES: list[BoardPage] = [
    pages.item,
    pages.raters,
    pages.rater,
    pages.flagged,
    pages.groups,
    pages.search,
]
_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(FOLDER / "templates"),
    autoescape=True,
    auto_reload=False,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals |= {"url": display.url, "account": account, "ban_command": display.ban_command}
_templates.globals["freshness_of"] = freshness_of
_templates.filters |= {
    "fixed": display.fixed,
    "duration": display.duration,
    "counted": account.counted,
    "grouped": "{:,}".format,
}


def routes(store: Store, service: Callable[[], Service], gate: Gate) -> list[web.AbstractRouteDef]:
    async def board_page(page: BoardPage, request: web.Request) -> web.Response:
        async def ask(reader: Reader) -> Context:
            (board,) = await describe(service(), [reader.summary])
            shared = {"board": board, "flagged_total": reader.length("rater.flagged"), "query": query}
            return shared | {"places": account.decimals(board.scale)} | await page(reader, query)

        query = parse(request, query_type(page), lenient=True)
        return _render(request, page.__name__, await read(store, query.board, ask))

    async def home(request: web.Request) -> web.Response:
        """The leaderboard: by default, the first board's."""
        if "board" not in request.query:
            if not (names := await read_names(store) or await service().board_names()):
                return _render(request, "welcome", {})
            request = request.clone(rel_url=request.rel_url.update_query(board=names[0]))
        return await board_page(pages.leaderboard, request)

    async def board_list(request: web.Request) -> web.Response:
        query = parse(request, BoardsQuery, lenient=True)
        return _render(request, "boards", {"query": query, "page": await boards.boards(service(), query)})

    async def status(request: web.Request) -> web.Response:
        return _render(
            request, "status", {"status": await boards.status(service(), Nothing()), "now": time.time()}
        )

    async def sign_in(request: web.Request) -> web.Response:
        form = dict(parse_qsl((await request.read()).decode(errors="replace")))
        wanted = _local(form.get("next", "/"))
        if not gate.is_token(form.get("token", "")):
            return _render(request, "sign_in", {"next": wanted, "wrong": True}, 401)
        response = web.Response(status=303, headers={"Location": wanted})
        gate.remember(request, response)
        return response

    return [
        web.get("/", home),
        web.get("/boards", board_list),
        web.get("/status", status),
        *(web.get(f"/{page.__name__}", partial(board_page, page)) for page in _BOARD_PAGES),
        web.post("/sign-in", sign_in),
        web.static("/static", FOLDER / "static"),
    ]


def refusal(request: web.Request, status: int, message: str) -> web.Response:
    if status == 401:
        return _render(request, "sign_in", {"next": request.raw_path, "wrong": False}, status)
    return _render(request, "problem", {"status": status, "message": message}, status)


def _render(request: web.Request, name: str, context: Context, status: int = 200) -> web.Response:
    html = _templates.get_template(f"{name}.html").render(
        {"name": name, "board": None, "request": request} | context
    )
    return web.Response(
        body=html.encode(errors="replace"), status=status, content_type="text/html", charset="utf-8"
    )


def _local(target: str) -> str:
    """A place on this server to return to, never another site.

    >>> _local("/item?board=a&item=b"), _local("//example.com"), _local("/\\\\example.com")
    ('/item?board=a&item=b', '/', '/')
    """
    path = target.partition("?")[0]
    is_page = path == "/" or (path[:1] == "/" and path[1:].isalpha())
    return target if is_page and target.isascii() and target.isprintable() else "/"
