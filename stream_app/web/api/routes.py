"""Each endpoint is at `/api/` and its name."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import msgspec
from aiohttp import web

from state.scoreboard.read import read
from state.store import Store
from stream_app.admin.boards import Service
from stream_app.web.api import boards, openapi, scores
from stream_app.web.api.export import Exporter
from stream_app.web.api.feed import Feed
from stream_app.web.parameters import parse, query_type

Endpoint = Callable[..., Awaitable[Any]]

OF_THE_SERVICE: list[Endpoint] = [boards.boards, boards.board, boards.status]
OF_A_PASS: list[Endpoint] = [
    scores.leaderboard,
    scores.item,
    scores.items,
    scores.explain,
    scores.raters,
    scores.rater,
    scores.flagged,
    scores.groups,
    scores.search,
]


def routes(store: Store, service: Callable[[], Service], feed: Feed) -> list[web.RouteDef]:
    async def of_the_service(endpoint: Endpoint, request: web.Request) -> web.Response:
        return as_json(await endpoint(service(), parse(request, query_type(endpoint))))

    async def of_a_pass(endpoint: Endpoint, request: web.Request) -> web.Response:
        query = parse(request, query_type(endpoint))
        return as_json(await read(store, query.board, lambda reader: endpoint(reader, query)))

    async def streamed(endpoint: Endpoint, request: web.Request) -> Any:
        return await endpoint(request, parse(request, query_type(endpoint)))

    async def describe(request: web.Request) -> web.Response:
        return as_json(document)

    streams: list[Endpoint] = [feed.updates, Exporter(store).export]
    kinds = [(of_the_service, OF_THE_SERVICE), (of_a_pass, OF_A_PASS), (streamed, streams)]
    served = {f"/api/{each.__name__}": (serve, each) for serve, endpoints in kinds for each in endpoints}
    document = openapi.document({path: each for path, (_, each) in served.items()})
    return [
        web.get("/openapi.json", describe),
        *(
            web.get(path, partial(serve, each), allow_head=each not in streams)
            for path, (serve, each) in served.items()
        ),
    ]


def as_json(value: Any, status: int = 200) -> web.Response:
    return web.Response(body=msgspec.json.encode(value), status=status, content_type="application/json")
