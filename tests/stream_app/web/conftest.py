from contextlib import AsyncExitStack

import aiohttp
import pytest

from stream_app.settings import Settings
from stream_app.web.server import running


@pytest.fixture
async def serve(deployment):
    """Starts a web server with some settings changed, and gives a session on it."""
    async with AsyncExitStack() as resources:

        async def start(**overrides):
            settings = Settings(**deployment.overrides | {"http_port": 0} | overrides)
            address = await resources.enter_async_context(running(settings))
            session = aiohttp.ClientSession(address, cookie_jar=aiohttp.CookieJar(unsafe=True))
            return await resources.enter_async_context(session)

        yield start


@pytest.fixture
async def site(serve):
    return await serve()
