"""Tokens for SASL OAUTHBEARER: from an OAuth server by client credentials, or from a user's function."""

import asyncio
import base64
import inspect
import time
from collections.abc import Awaitable, Callable
from functools import cache, partial
from typing import Any, NamedTuple
from urllib.parse import quote_plus

import aiohttp
import msgspec
from aiokafka.abc import AbstractTokenProvider
from aiokafka.errors import AuthenticationFailedError

from reputation.errors import InputError
from stream_app.settings import Settings

TIMEOUT_SECONDS = 20
SHARE_OF_LIFE = 0.5
"""A token is used for this much of its life, since a broker may end a connection when its token expires."""


class Token(NamedTuple):
    text: str
    seconds: float
    """How long it lasts from now."""


class _Grant(msgspec.Struct):
    access_token: str
    expires_in: float = 0


class Tokens(AbstractTokenProvider):  # type: ignore[misc]
    def __init__(self, fetch: Callable[[], Awaitable[Token]], setting: str, extensions: str) -> None:
        self._fetch, self._setting = fetch, setting
        self._extensions = dict(each.split("=", 1) for each in extensions.split(",") if each)
        self._text, self._renew_at = "", 0.0

    async def token(self) -> str:
        if (now := time.time()) >= self._renew_at:
            try:
                async with asyncio.timeout(TIMEOUT_SECONDS):
                    self._text, seconds = await self._fetch()
            except Exception as error:  # Anything but a Kafka error would end aiokafka's own tasks for good.
                cause = f"{type(error).__name__}: {error}"
                raise AuthenticationFailedError(f"no token from {self._setting}: {cause}") from None
            self._renew_at = now + SHARE_OF_LIFE * seconds
        return self._text

    def extensions(self) -> dict[str, str]:
        return self._extensions


@cache
def tokens_for(settings: Settings) -> Tokens:
    """All the clients of a process share their token."""
    url, user, password = settings.kafka_token_url, settings.kafka_username, settings.kafka_password
    if settings.kafka_token_provider:
        fetch, setting = partial(_call, settings.kafka_token_provider), "REPUTATION_KAFKA_TOKEN_PROVIDER"
    elif url and user and password:
        fetch = partial(_request, str(url), user, password.get_secret_value(), settings.kafka_token_scope)
        setting = "REPUTATION_KAFKA_TOKEN_URL"
    else:
        raise InputError(
            "OAUTHBEARER needs REPUTATION_KAFKA_TOKEN_PROVIDER, or else REPUTATION_KAFKA_TOKEN_URL "
            "with REPUTATION_KAFKA_USERNAME and REPUTATION_KAFKA_PASSWORD"
        )
    return Tokens(fetch, setting, settings.kafka_token_extensions)


async def _request(url: str, client: str, secret: str, scope: str | None) -> Token:
    """RFC 6749, sections 4.4 and 2.3.1."""
    form = {"grant_type": "client_credentials"} | ({"scope": scope} if scope else {})
    credentials = base64.b64encode(f"{quote_plus(client)}:{quote_plus(secret)}".encode()).decode()
    headers = {"Authorization": f"Basic {credentials}"}
    async with aiohttp.request("POST", url, data=form, headers=headers, raise_for_status=True) as response:
        grant = msgspec.json.decode(await response.read(), type=_Grant, strict=False)
    return Token(grant.access_token, grant.expires_in)


async def _call(provider: Callable[[], Any]) -> Token:
    given = await asyncio.to_thread(provider)
    match await given if inspect.isawaitable(given) else given:
        case str(text):
            return Token(text, 0)
        case (str(text), int(expiry_ms) | float(expiry_ms)):
            return Token(text, expiry_ms / 1000 - time.time())
    raise TypeError("it must return a token, or a token and its expiry in Unix milliseconds")
