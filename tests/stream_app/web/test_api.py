import csv
import io

import jsonschema
import numpy as np
import pytest

from reputation.methods import METHODS
from reputation.model.definition import Definition
from reputation.model.ranking_log import RankingLog
from reputation.model.scale import Scale
from reputation.simulation.crowds import long_tailed_crowd
from reputation.simulation.rankings import ranking_crowd
from state.scoreboard import queries
from state.scoreboard.tables import read_table
from stream_app.stack.process import free_port
from tests.support.scoreboards import AWKWARD_IDS, flag_a_ring, log_of, publish

STARS = Definition(Scale(1, 5, 1))
CROWD = long_tailed_crowd(3000, 300, 120, board="films").log


async def get(site, name, status=200, **query):
    async with site.get(f"/api/{name}", params=query) as response:
        assert response.status == status, await response.text()
        return await response.json()


async def publish_a_ring(store):
    honest = [(f"r{rater}", f"i{item}", 4) for rater in range(8) for item in range(8)]
    ring = [(f"ring{rater}", item, value) for rater in range(3) for item, value in [("i1", 4), ("i2", 1)]]
    spam = [("spam", f"i{item}", 1 + item % 5) for item in range(5)]
    await publish(store, log_of("ring", honest + ring + spam), STARS, flag_a_ring)


@pytest.mark.parametrize("method", ["score", "mean", "borda"])
async def test_pages_of_a_leaderboard_add_up_to_the_export(site, store, method):
    await publish(store, CROWD, STARS)
    pages = [
        await get(site, "leaderboard", board="films", method=method, offset=at) for at in (0, 50, 100, 150)
    ]
    assert [(page["total"], len(page["rows"])) for page in pages] == [
        (120, 50),
        (120, 50),
        (120, 20),
        (120, 0),
    ]
    rows = [row | row["methods"] for page in pages for row in page["rows"]]
    want = (await read_table(store, "films", "item")).sort(method, "item", descending=[True, False])
    assert [{name: row[name] for name in want.columns[1:]} for row in rows] == want.drop("board").to_dicts()


async def test_every_id_is_reachable_and_stays_text(site, store):
    board, ids = "../b?=%2F #", [*AWKWARD_IDS, "\0", "🙂" * 512]
    await publish(store, log_of(board, [(each, each, 3) for each in ids]), STARS)
    for each in ids:
        assert (await get(site, "item", board=board, item=each))["item"] == each
        assert (await get(site, "rater", board=board, rater=each))["rater"] == each
        assert (await get(site, "explain", board=board, item=each))["trusted"][0]["rater"] == each
        assert (await get(site, "search", board=board, q=each))["items"][0]["item"] == each
    many = await get(site, "items", board=board, item=["absent", *ids])
    assert ([row["item"] for row in many["rows"]], many["missing"]) == (ids, ["absent"])
    async with site.get("/api/export", params={"board": board}) as response:
        exported = {row["item"] for row in csv.DictReader(io.StringIO(await response.text(), newline=""))}
    assert exported == set(ids) - {"=1+1"} | {"'=1+1"}


async def test_search_looks_inside_ids_until_a_board_is_large(site, store, monkeypatch):
    async def found(text):
        return [row["item"] for row in (await get(site, "search", board="b", q=text))["items"]]

    await publish(
        store, log_of("b", [("ann", each, 3) for each in ("The Alien", "alien", "aliens", "up")]), STARS
    )
    assert await found("alien") == ["alien", "aliens", "The Alien"]
    monkeypatch.setattr(queries, "SCANNED_ROWS", 3)
    assert [await found(text) for text in ("alie", "A", "z")] == [["alien", "aliens"], [], []]


async def test_flagged_raters_and_their_groups(site, store):
    await publish_a_ring(store)
    flagged = await get(site, "flagged", board="ring", limit=2)
    assert flagged["total"] == 4
    assert [(row["rater"], row["flags"], row.get("group")) for row in flagged["rows"]] == [
        ("spam", ["random"], None),
        ("ring0", ["coordinated"], 1),
    ]
    members = await get(site, "flagged", board="ring", group=1, offset=1)
    assert [row["rater"] for row in members["rows"]] == ["ring1", "ring2"]
    (group,) = (await get(site, "groups", board="ring"))["rows"]
    assert group["size"] == 3
    assert [(each["item"], each["count"], each["mean"]) for each in group["targets"]] == [("i2", 3, 1)]


@pytest.mark.parametrize(
    ("name", "query", "status", "cause"),
    [
        ("leaderboard", {}, 400, "board"),
        ("leaderboard", {"board": "absent"}, 404, "no board 'absent'"),
        ("leaderboard", {"board": "films", "limit": 1001}, 400, "limit"),
        ("leaderboard", {"board": "films", "offset": -1}, 400, "offset"),
        ("leaderboard", {"board": "films", "method": "magic"}, 400, "magic"),
        ("leaderboard", {"board": "films", "page": 2}, 400, "page"),
        ("item", {"board": "films", "item": ["a", "b"]}, 400, "more than once"),
        ("items", {"board": "films", "item": ["a"] * 1001}, 400, "1000"),
        ("explain", {"board": "films", "item": "absent"}, 404, "no item 'absent'"),
        ("flagged", {"board": "films", "group": 99}, 404, "no group"),
        ("export", {"board": "absent"}, 404, "no board"),
    ],
)
async def test_a_bad_request_is_told_why(site, store, name, query, status, cause):
    await publish(store, CROWD, STARS)
    assert cause in (await get(site, name, status, **query))["error"]


async def test_answers_match_the_openapi_document(site, store):
    await publish_a_ring(store)
    await publish(store, ranking_crowd(5, 9, board="jury").log, Definition())
    async with site.get("/openapi.json") as response:
        document = await response.json()
    for board in "ring", "jury":
        known = {"board": board, "item": "i2", "rater": "r1", "q": "1"}
        for path, described in document["paths"].items():
            if content := described["get"]["responses"]["200"]["content"].get("application/json"):
                query = {
                    each["name"]: known[each["name"]]
                    for each in described["get"]["parameters"]
                    if each["required"]
                }
                answer = await get(site, path.removeprefix("/api/"), **query)
                jsonschema.validate(answer, content["schema"] | {"components": document["components"]})


async def test_every_page_renders_whichever_method_decides(site, store):
    jury = ranking_crowd(5, 9, board="b").log
    boards = [(CROWD, Definition(STARS.scale, method)) for method in METHODS["ratings"]]
    boards += [(jury, Definition(method=method)) for method in METHODS["rankings"]]
    boards += [(log_of("b", []), STARS), (RankingLog.of("b", []), Definition())]
    for log, definition in boards:
        await publish(store, log, definition)
        pages = ["/?", "/?method=borda&offset=9999&", "/raters?", "/flagged?", "/groups?", "/search?q=1&"]
        pages += ["/item?item=i1&", "/rater?rater=r1&"] * bool(len(log))
        for page in [*(f"{page}board={log.board}" for page in pages), "/", "/boards", "/status"]:
            async with site.get(page) as response:
                assert response.status == 200, (page, definition)


async def test_without_redis_it_says_so_and_keeps_the_password(serve):
    site = await serve(redis=f"redis://:hunter2@127.0.0.1:{free_port()}")
    for path in "/healthz", "/api/boards", "/":
        async with site.get(path) as response:
            assert response.status == 503
            assert "Redis" in await response.text() and "hunter2" not in await response.text()


async def test_an_item_has_its_criteria_in_the_api_and_as_text_on_its_page(site, store):
    log = log_of("rubric", [("ann", "kite", 5), ("ann", "kite", 2), ("ann", "moss", 3)])
    await publish(store, log.with_columns(criterion=np.array(["<b>idea", "pitch", "pitch"], object)), STARS)
    item = await get(site, "item", board="rubric", item="kite")
    assert [(row["criterion"], row["rank"], row["mean"]) for row in item["criteria"]] == [
        ("<b>idea", 1, 5),
        ("pitch", 2, 2),
    ]
    async with site.get("/item", params={"board": "rubric", "item": "kite"}) as response:
        assert "<bdi>&lt;b&gt;idea</bdi>" in await response.text()
