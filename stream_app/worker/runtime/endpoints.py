"""The worker's small HTTP server, for its metrics and its two checks."""

import errno
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from reputation.errors import ReputationError
from stream_app.settings import Settings
from stream_app.worker.runtime.health import Health
from stream_app.worker.runtime.metrics import READY

log = logging.getLogger(__name__)

DEFAULT_PORTS = range(9464, 9528)
"""A worker takes the first that is free, so that several can share a machine."""


@asynccontextmanager
async def serve_health(settings: Settings, health: Health) -> AsyncIterator[None]:
    async def check(find_problems: Callable[[], list[str]], request: web.Request) -> web.Response:
        problems = find_problems()
        return web.Response(text="\n".join(problems or ["ok"]) + "\n", status=503 if problems else 200)

    async def metrics(request: web.Request) -> web.Response:
        return web.Response(body=generate_latest(), headers={"Content-Type": CONTENT_TYPE_LATEST})

    READY.set_function(lambda: not health.problems())
    live, ready = partial(check, health.stalls), partial(check, health.problems)
    app = web.Application()
    app.add_routes([web.get("/metrics", metrics), web.get("/healthz", live), web.get("/readyz", ready)])
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await _listen(runner, settings)
        log.info("metrics at http://%s:%d/metrics", *runner.addresses[0][:2])
        yield
    finally:
        await runner.cleanup()


async def _listen(runner: web.AppRunner, settings: Settings) -> None:
    ports = DEFAULT_PORTS if settings.metrics_port is None else [settings.metrics_port]
    for port in ports:
        try:
            return await web.TCPSite(runner, settings.metrics_host, port).start()
        except OSError as error:
            if error.errno != errno.EADDRINUSE or port == ports[-1]:
                where = f"{settings.metrics_host}:{port} (REPUTATION_METRICS_PORT)"
                raise ReputationError(f"cannot serve metrics at {where}: {error.strerror}") from None
    return None
