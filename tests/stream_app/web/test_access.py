import asyncio
import logging

import pytest

from reputation.errors import InputError
from stream_app.settings import Settings
from stream_app.web.access import Gate

TOKEN = "open-sesame"
GUARDED = [
    "/",
    "/status",
    "/absent",
    "/openapi.json",
    "/api/boards",
    "/api/updates?board=b",
    "/api/export?board=b",
]


async def status(site, path, **headers):
    async with site.get(path, headers=headers) as response:
        return response.status


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.1", "localhost.example"])
def test_only_a_token_allows_an_address_beyond_loopback(host):
    with pytest.raises(InputError, match="REPUTATION_HTTP_TOKEN"):
        Gate(Settings(http_host=host))
    assert Gate(Settings(http_host=host, http_token=TOKEN)).is_token(TOKEN)


async def test_without_a_token_a_foreign_name_for_this_machine_is_refused(site):
    for host in "localhost:8080", "127.0.0.1", "[::1]:8080":
        assert await status(site, "/api/boards", Host=host) == 200
    for host in "rebound.example", "127.0.0.1.example:8080":
        assert {await status(site, path, Host=host) for path in GUARDED} == {403}


async def test_a_token_guards_all_but_health(serve):
    site = await serve(http_token=TOKEN)
    for headers in {}, {"Authorization": "Bearer sésame"}, {"Cookie": f"reputation_session={TOKEN}"}:
        assert {await status(site, path, **headers) for path in GUARDED} == {401}
    assert await status(site, "/api/boards", Authorization=f"Bearer {TOKEN}", Host="scores.example") == 200
    assert await status(site, "/healthz") == 200


async def test_signing_in_sets_a_cookie_and_stays_on_this_server(serve):
    site = await serve(http_token=TOKEN)
    for wrong in {"token": "wrong"}, b"token=\xff", b"":
        async with site.post("/sign-in", data=wrong) as response:
            assert (response.status, len(response.cookies)) == (401, 0)
    form = {"token": TOKEN, "next": "//elsewhere.example"}
    async with site.post("/sign-in", data=form, allow_redirects=False) as response:
        assert response.headers["Location"] == "/"
        assert "HttpOnly" in response.headers["Set-Cookie"] and TOKEN not in response.headers["Set-Cookie"]
    assert await status(site, "/api/boards") == 200


async def test_the_token_stays_out_of_the_log(serve, caplog):
    caplog.set_level(logging.DEBUG)
    site = await serve(http_token=TOKEN)
    async with site.get("/", params={"token": TOKEN}) as response:
        reader, writer = await asyncio.open_connection(response.url.host, response.url.port)
    writer.write(f"GET / HTTP/1.1\r\nHost: localhost\r\nAuthorization : Bearer {TOKEN}\r\n\r\n".encode())
    assert b" 400 " in await reader.readline()
    writer.close()
    assert TOKEN not in caplog.text


async def test_it_is_read_only_and_loads_nothing_from_elsewhere(site):
    async with site.post("/api/boards") as response:
        assert response.status == 405
    async with site.get("/") as response:
        policy = response.headers["Content-Security-Policy"]
    assert {word for rule in policy.split(";") for word in rule.split()[1:]} == {"'self'", "'none'"}
