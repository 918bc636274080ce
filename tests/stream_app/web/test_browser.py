"""The dashboard in Chromium, with Kafka and a worker behind it."""

import csv
from contextlib import asynccontextmanager

import pytest
from playwright.async_api import async_playwright, expect

from stream_app.client import Settings, connect
from stream_app.web.server import running
from tests.support.scoreboards import AWKWARD_IDS
from tests.support.tools import find_tool

expect.set_options(timeout=60_000)


@pytest.fixture
async def browser():
    chromium = find_tool("chromium")
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=chromium)


@asynccontextmanager
async def dashboard(browser, deployment, width=1200, **overrides):
    """A page, which must raise no error or dialog, break no policy, and ask nothing of another server."""
    async with running(Settings(**deployment.overrides, http_port=0, **overrides)) as address:
        page, trouble = await browser.new_page(base_url=address, viewport={"width": width, "height": 800}), []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: trouble.append(dialog))
        page.on("console", lambda message: "Security Policy" in message.text and trouble.append(message.text))
        page.on("request", lambda request: request.url.startswith(address) or trouble.append(request.url))
        yield page
        await page.close()
    assert not trouble


async def fill(deployment, board, ratings):
    async with connect(deployment.settings) as client:
        await client.declare(board, "1:5:1")
        for rating in ratings:
            await client.rate(board, *rating)
        await client.settle()


async def test_a_rating_sent_through_kafka_changes_the_page(browser, service):
    await fill(service, "films", [])
    async with dashboard(browser, service) as page:
        await page.goto("/?board=films")
        await expect(page.get_by_text("No ratings yet")).to_be_visible()
        await page.get_by_role("searchbox").fill("half typed")
        service.produce([{"board": "films", "rater": "ann", "item": "alien", "value": 4}])
        await expect(page.locator("[data-live]")).to_have_text(["4.00", "1"])
        await expect(page.get_by_role("searchbox")).to_have_value("half typed")
        await page.get_by_role("link", name="Status").click()
        service.produce([{"board": "films", "rater": "<b>bo</b>", "item": "alien", "value": 9}])
        await expect(page.locator("code")).to_contain_text("<b>bo</b>")


async def test_with_a_token_the_event_stream_updates_the_page_between_passes(browser, deployment):
    await deployment.start_worker(refresh_seconds=3600)
    await fill(deployment, "a/b", [("ann", "<i>", 4)])
    async with dashboard(browser, deployment, http_token="sésame") as page:
        await page.goto("/item?board=a%2Fb&item=%3Ci%3E")
        await page.get_by_label("token").fill("sésame")
        async with page.expect_response(lambda response: "/api/updates" in response.url and response.ok):
            await page.keyboard.press("Enter")
        deployment.produce([{"board": "a/b", "rater": "bo", "item": "<i>", "value": 1}])
        await expect(page.locator("[data-live]")).to_have_text(["2.50", "2"])
        await expect(page.get_by_text("1 rating of 1 item")).to_be_visible()


async def test_awkward_ids_stay_text_and_stay_reachable_on_a_phone(browser, service):
    board, ids = "<b>../日本語?#%2F</b>", [*AWKWARD_IDS, "W" * 512]
    await fill(service, board, [(each, each, 3) for each in ids])
    async with dashboard(browser, service, width=360) as page:
        await page.goto("/boards")
        await page.get_by_role("link", name=board).click()
        await expect(page.locator("h1")).to_have_text(board)
        async with page.expect_download() as download:
            await page.get_by_role("link", name="Export CSV").click()
        with (await (await download.value).path()).open(newline="", encoding="utf-8") as file:
            assert {row["item"].removeprefix("'") for row in csv.DictReader(file)} == set(ids)
        links = await page.locator("tbody a").evaluate_all("all => all.map(a => [a.textContent, a.href])")
        assert {text for text, _ in links} == set(ids)
        for text, item_page in links:
            for address in item_page, None:
                await page.goto(address or await page.locator("tbody a").get_attribute("href"))
                assert await page.locator("h1 bdi").text_content() == text
                assert await page.evaluate("document.documentElement.scrollWidth") <= 360


async def test_it_works_by_keyboard_and_focus_follows_a_row_that_moves(browser, service):
    await fill(service, "keys", [("ann", "Alien", 4), ("ann", "Aliens", 2)])
    async with dashboard(browser, service) as page:
        await page.goto("/?board=keys")
        focused = page.locator(":focus")
        for _ in range(30):
            await page.keyboard.press("Tab")
            if await focused.text_content() == "Aliens":
                break
        await fill(service, "keys", [("ann", "Aliens", 5), ("ann", "Alien", 1)])
        await expect(page.locator("tbody a")).to_have_text(["Aliens", "Alien"])
        await expect(focused).to_have_text("Aliens")
        await page.keyboard.press("/")
        await page.keyboard.type("ANN\n")
        await expect(page.locator("tbody a")).to_have_text(["ann"])


async def test_a_page_is_not_left_green_when_its_server_fails_or_falls_silent(browser, service):
    await fill(service, "quiet", [("ann", "alien", 4)])
    async with dashboard(browser, service) as page:
        await page.goto("/?board=quiet")
        for failure in (
            lambda route: route.abort(),
            lambda route: route.fulfill(status=503),
            lambda route: None,
        ):
            await expect(page.locator(".freshness.good")).to_contain_text("Up to date")
            await page.route("**/?board=quiet", failure)
            await expect(page.locator(".freshness.bad")).to_contain_text("Out of date")
            await expect(page.get_by_role("alert")).to_be_visible()
            await page.unroute_all(behavior="ignoreErrors")
