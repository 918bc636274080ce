"""An OAuth server that grants client credentials, and a token provider, for the secured broker."""

import base64
import json
import time
from contextlib import asynccontextmanager
from types import SimpleNamespace

from aiohttp import web

from stream_app.stack.process import LOOPBACK
from tests.support.secured import SECRET


def token(scope):
    def encoded(part):
        return base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=")

    claims = {"sub": "ann", "scope": scope, "iat": time.time() - 60, "exp": time.time() + 3600}
    return f"{encoded({'alg': 'none'})}.{encoded(claims)}."


def provide():
    return token("kafka"), int(1000 * (time.time() + 3600))


@asynccontextmanager
async def oauth_server():
    """Yields its `url`, the number `granted`, and the `seconds` for which it says that a token lasts."""

    async def grant(request):
        form, credentials = await request.post(), base64.b64encode(f"ann:{SECRET}".encode()).decode()
        if (form["grant_type"], request.headers["Authorization"]) != (
            "client_credentials",
            f"Basic {credentials}",
        ):
            raise web.HTTPUnauthorized
        server.granted += 1
        return web.json_response({"access_token": token(form.get("scope", "")), "expires_in": server.seconds})

    app = web.Application()
    app.router.add_post("/token", grant)
    await (runner := web.AppRunner(app)).setup()
    try:
        await web.TCPSite(runner, LOOPBACK, 0).start()
        server = SimpleNamespace(
            url=f"http://{LOOPBACK}:{runner.addresses[0][1]}/token", granted=0, seconds=3600
        )
        yield server
    finally:
        await runner.cleanup()
