"""Connects to Redis: to one address, or to whichever server Sentinel says is the primary."""

import ssl
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any
from urllib.parse import SplitResult, unquote, urlsplit

from redis import exceptions
from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.connection import parse_url
from redis.asyncio.retry import Retry
from redis.asyncio.sentinel import MasterNotFoundError, Sentinel, SentinelConnectionPool
from redis.backoff import NoBackoff

from reputation.errors import InputError, ReputationError
from state.store import Store
from stream_app.settings import Settings

TIMEOUT_SECONDS = 20
SENTINEL_SECONDS = 3
"""How long one Sentinel has to answer before the next is asked."""
SENTINEL_PORT = 26379

_FORMS = (
    "redis://[:PASSWORD@]HOST:PORT, or redis+sentinel://[:PASSWORD@]HOST:PORT,HOST:PORT/NAME, "
    "with rediss for TLS and the password percent-encoded"
)
_RECONNECT_AFTER = exceptions.ConnectionError, exceptions.TimeoutError, exceptions.ReadOnlyError
"""A pooled connection may have gone stale, or may lead to a primary that has since been demoted."""


class _SentinelPool(SentinelConnectionPool, BlockingConnectionPool):  # type: ignore[misc]
    """When every connection is in use it waits for one, as the plain pool does."""


@asynccontextmanager
async def open_store(settings: Settings) -> AsyncIterator[Store]:
    """A Redis error that leaves the block becomes a one-line explanation, without the password."""
    async with AsyncExitStack() as stack:
        try:
            url = urlsplit(settings.redis.get_secret_value())
            if "@" in url.path + url.fragment + url.query.partition("=")[0]:
                raise ValueError("an unescaped password was cut short, and would pass for the host")
            if url.scheme.endswith("+sentinel"):
                pool: Any = _sentinel_pool(url)
                stack.push_async_callback(pool.sentinel_manager.aclose)
            else:
                pool = BlockingConnectionPool(**_options(settings.redis.get_secret_value()))
            pool.connection_class(**pool.connection_kwargs)  # Only this checks the options in the address.
        except (ValueError, TypeError):
            raise InputError(f"REPUTATION_REDIS: write it as {_FORMS}") from None
        try:
            yield Store(await stack.enter_async_context(Redis.from_pool(pool)), settings.prefix)
        except exceptions.RedisError as error:
            address = url.netloc.rpartition("@")[2] or url.path
            cause = "no Sentinel names a primary" if isinstance(error, MasterNotFoundError) else error
            raise ReputationError(f"cannot use Redis at {address} (REPUTATION_REDIS): {cause}") from None


def _options(url: str) -> dict[str, Any]:
    options: dict[str, Any] = {
        "socket_connect_timeout": TIMEOUT_SECONDS,
        "socket_timeout": TIMEOUT_SECONDS,
        "retry": Retry(NoBackoff(), retries=1, supported_errors=_RECONNECT_AFTER),
        **parse_url(url),
    }
    if "ssl_ca_certs" in options:  # From 3.13 on, Python would refuse one from a plain `openssl req -x509`.
        options.setdefault("ssl_exclude_verify_flags", [ssl.VERIFY_X509_STRICT])
    return options


def _sentinel_pool(url: SplitResult) -> _SentinelPool:
    """The Sentinels use TLS as the servers do, and have a password only if the address gives them one."""
    credentials, _, hosts = url.netloc.rpartition("@")
    name, _, database = url.path.removeprefix("/").partition("/")
    sentinels = [urlsplit(f"//{host}") for host in hosts.split(",")]
    addresses: Any = [(each.hostname, each.port or SENTINEL_PORT) for each in sentinels]
    if not (name and all(host for host, _ in addresses)):
        raise ValueError("a Sentinel, or the primary's name, is missing")
    options = _options(f"{url.scheme.removesuffix('+sentinel')}://{credentials}@/{database}?{url.query}")
    # A retry goes to the same host without asking the Sentinels, so it would wait for a frozen one again.
    options["retry"] = Retry(NoBackoff(), 1, (exceptions.ConnectionError, exceptions.ReadOnlyError))
    options["ssl"] = bool(options.pop("connection_class", None))
    asking = {option: value for option, value in options.items() if option.startswith("ssl")}
    asking |= {option: options.pop(f"sentinel_{option}", None) for option in ("username", "password")}
    asking |= dict.fromkeys(["socket_timeout", "socket_connect_timeout"], SENTINEL_SECONDS)
    return _SentinelPool(unquote(name), Sentinel(addresses, sentinel_kwargs=asking), **options)  # type: ignore[no-untyped-call]
