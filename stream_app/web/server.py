"""The application, and the process that serves it."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler
from redis.exceptions import RedisError

from reputation.errors import InputError, ReputationError
from state.errors import RebuildingError
from state.scoreboard.read import NotFoundError
from state.store import Store
from stream_app.admin.boards import Service
from stream_app.admin.lag import EventLag, counting_lag
from stream_app.redis_client import open_store
from stream_app.settings import Settings
from stream_app.web.access import SECURITY_HEADERS, Gate
from stream_app.web.api import routes as api
from stream_app.web.api.feed import Feed
from stream_app.web.api.openapi import Problem
from stream_app.web.dashboard import routes as dashboard

log = logging.getLogger(__name__)

OPEN_TO_ALL = {"/healthz", "/sign-in", "/static"}
URL_BYTES = 1 << 17
FORM_BYTES = 1 << 18


def create_app(store: Store, lag: EventLag, gate: Gate) -> web.Application:
    def service() -> Service:
        return Service(store, lag.count, lag.is_new)

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        resource = request.match_info.route.resource
        try:
            if resource is None or resource.canonical not in OPEN_TO_ALL:
                gate.check(request)
            return await handler(request)
        except web.HTTPError as error:
            return _refusal(request, error.status, error.text or error.reason, error.headers.get("Allow"))
        except InputError as error:
            return _refusal(request, 404 if isinstance(error, NotFoundError) else 400, str(error))
        except RebuildingError as error:
            return _refusal(request, 404 if lag.is_new else 503, str(error))
        except RedisError as error:
            log.warning("cannot read Redis: %s", error)
            return _refusal(request, 503, "the server cannot read Redis")

    async def healthz(request: web.Request) -> web.Response:
        await store.redis.ping()
        return web.Response(text="ok\n")

    async def secure(request: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(SECURITY_HEADERS)
        response.headers["Cache-Control"] = "no-cache" if request.path.startswith("/static/") else "no-store"
        response.headers.pop("Server", None)

    async def end_streams(app: web.Application) -> None:
        feed.disconnect_all()

    app, feed = web.Application(middlewares=[guard], client_max_size=FORM_BYTES), Feed(store)
    app.add_routes(
        [
            web.get("/healthz", healthz),
            *api.routes(store, service, feed),
            *dashboard.routes(store, service, gate),
        ]
    )
    app.on_response_prepare.append(secure)
    app.on_shutdown.append(end_streams)
    return app


@asynccontextmanager
async def running(settings: Settings) -> AsyncIterator[str]:
    """Serve for as long as the block lasts. Yields the address."""
    gate, host = Gate(settings), settings.http_host
    logging.getLogger("aiohttp.server").addFilter(_is_our_fault)
    async with open_store(settings) as store, counting_lag(settings) as lag:
        runner = web.AppRunner(
            create_app(store, lag, gate),
            access_log=None,
            handler_cancellation=True,
            max_line_size=URL_BYTES,
            shutdown_timeout=2,
        )
        await runner.setup()
        try:
            try:
                await web.TCPSite(runner, host, settings.http_port).start()
            except OSError as error:
                where = f"{host}:{settings.http_port} (REPUTATION_HTTP_HOST, REPUTATION_HTTP_PORT)"
                raise ReputationError(f"cannot listen on {where}: {error.strerror}") from None
            yield f"http://{f'[{host}]' if ':' in host else host}:{runner.addresses[0][1]}"
        finally:
            await runner.cleanup()


async def serve(settings: Settings) -> None:
    async with running(settings) as address:
        log.info("serving the dashboard at %s/", address)
        await asyncio.Event().wait()


def _refusal(request: web.Request, status: int, message: str, allow: str | None = None) -> web.Response:
    if request.path.startswith(("/api/", "/openapi.json", "/healthz")):
        response = api.as_json(Problem(message), status)
    else:
        response = dashboard.refusal(request, status, message)
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    if allow:
        response.headers["Allow"] = allow
    return response


def _is_our_fault(record: logging.LogRecord) -> bool:
    """The report of a malformed request quotes it, and so may hold the token."""
    return not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError))
