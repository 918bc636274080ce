"""Connects to Redis."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError

from reputation.errors import InputError, ReputationError
from state.store import Store
from stream_app.settings import Settings

TIMEOUT_SECONDS = 20


@asynccontextmanager
async def open_store(settings: Settings) -> AsyncIterator[Store]:
    """A Redis error that leaves the block becomes a one-line explanation, without the password."""
    url = settings.redis.get_secret_value()
    try:
        parts = urlsplit(url)
        address = parts.netloc.rpartition("@")[2] or parts.path
        if "@" in parts.path + parts.fragment + parts.query.partition("=")[0]:
            raise ValueError("an unescaped password was cut short, and would pass for the host")
        pool = BlockingConnectionPool.from_url(
            url,
            socket_connect_timeout=TIMEOUT_SECONDS,
            socket_timeout=TIMEOUT_SECONDS,
            retry=Retry(NoBackoff(), retries=1),  # Once, for a pooled connection that went stale.
        )
        pool.connection_class(**pool.connection_kwargs)  # Only this checks the options in the address.
    except (ValueError, TypeError):
        form = "redis://[:PASSWORD@]HOST:PORT or rediss://..., with the password percent-encoded"
        raise InputError(f"REPUTATION_REDIS: write it as {form}") from None
    async with Redis.from_pool(pool) as redis:
        try:
            yield Store(redis, settings.prefix)
        except RedisError as error:
            raise ReputationError(f"cannot use Redis at {address} (REPUTATION_REDIS): {error}") from None
