"""Whether the worker is alive and ready, and the small HTTP server that says so."""

import errno
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from redis.exceptions import RedisError

from reputation.errors import ReputationError
from stream_app.settings import Settings

log = logging.getLogger(__name__)

DEFAULT_PORTS = range(9464, 9528)
"""A worker takes the first that is free, so that several can share a machine."""


class Health:
    """Each part of the worker checks in whenever it has moved forward, or has nothing to do."""

    def __init__(self, stall_seconds: float) -> None:
        self._stall_seconds = stall_seconds
        self._checked_in: dict[str, float] = {}
        self.unready: dict[str, str] = {"intake": "joining the consumer group"}

    def check_in(self, part: str) -> None:
        self._checked_in[part] = time.monotonic()

    def forget(self, part: str) -> None:
        """Forget a part, and its own parts, which are named after it and a comma."""
        self._checked_in.pop(part, None)
        for each in [each for each in self.unready if each.split(",")[0] == part]:
            del self.unready[each]

    async def try_redis(self, part: str, request: Awaitable[None]) -> bool:
        """Whether a request got through. Live updates do not need Redis, so they go on without it."""
        try:
            await request
        except RedisError as error:
            if part not in self.unready:
                log.error("%s: %s", part, error)
            self.unready[part] = str(error)
            return False
        self.unready.pop(part, None)
        return True

    def stalls(self) -> list[str]:
        idle = {part: time.monotonic() - last for part, last in self._checked_in.items()}
        return [
            f"{part}: no progress for {gap:.0f} s" for part, gap in idle.items() if gap > self._stall_seconds
        ]

    def problems(self) -> list[str]:
        return self.stalls() + [f"{part}: {why}" for part, why in self.unready.items()]


@asynccontextmanager
async def serve_health(settings: Settings, health: Health) -> AsyncIterator[None]:
    async def check(find_problems: Callable[[], list[str]], request: web.Request) -> web.Response:
        problems = find_problems()
        return web.Response(text="\n".join(problems or ["ok"]) + "\n", status=503 if problems else 200)

    async def metrics(request: web.Request) -> web.Response:
        return web.Response(body=generate_latest(), headers={"Content-Type": CONTENT_TYPE_LATEST})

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
