"""Weights, trusted raters, known values and a half-life on the stream."""

import json

import numpy as np
import polars as pl
import pytest

from benchmarks.crowds import STAFF, START, YEAR, hostile_crowd
from reputation.errors import InputError
from stream_app.client import connect
from tests.support.agreement import assert_items_agree
from tests.support.deployment import eventually

WEIGHED = "--columns", "weight=weight", "--scale", "1:5:1"


async def test_the_stream_agrees_with_a_file_through_a_restart_and_a_rebuild(deployment, tmp_path):
    crowd, random = hostile_crowd("contrary"), np.random.default_rng(0)
    size, (log, staff, gold) = len(crowd.ratings), (tmp_path / name for name in ("log", "staff", "gold"))
    dated = crowd.ratings.with_columns(time=START + random.integers(YEAR, size=size))
    dated.with_columns(weight=random.choice([0.2, 1], size), board=pl.lit("shop")).write_csv(log)
    staff.write_text("\n".join(map(str, STAFF[1:])))
    gold.write_text("item,value\n" + "".join(f"{item},{value}\n" for item, value in crowd.known(10).items()))
    worker, run = await deployment.start_worker(), deployment.run
    assert (
        deployment.table("board", "shop", "--scale", "1:5:1", "--half-life", "1y")["half_life"].item()
        == "365d"
    )
    assert "nothing that counts there so far: 1 ('0')" in run("trust", "shop", 0).stderr
    run("send", log, *WEIGHED, "--wait")
    assert "warning" not in run("trust", "shop", "--file", staff).stderr + run("known", "shop", gold).stderr
    staff.write_text("\n".join(map(str, STAFF)))
    given = *WEIGHED, "--trusted", staff, "--known", gold, "--half-life", "365d"
    scored, raters = (
        deployment.table("score", log, *given),
        deployment.table("score", log, *given, "--raters"),
    )
    assert crowd.error(scored) < 0.5

    def agrees():
        exported = deployment.table("export", "shop")
        assert exported.columns == scored.columns
        assert_items_agree(exported, scored, width=4)

    agrees()
    shown = "rater", "trusted", "known_count", pl.col("known_error").round(6), "flags"
    assert (
        deployment.table("export", "shop", "--raters")
        .select(shown)
        .sort("rater")
        .equals(raters.select(shown).sort("rater"))
    )
    published = deployment.compacted("scores")
    assert published["shop", "rater", "0"]["trusted"] and published["shop", "item", "10"]["known"]
    for lost in False, True:
        worker.kill()
        if lost:
            deployment.redis.delete(*deployment.redis.keys(f"{deployment.settings.prefix}:*"))
        worker = await deployment.start_worker()
        eventually(lambda: run("board", "shop", "--beta", 1))
        agrees()
    from_board, from_file = (
        deployment.table("replay", *each, "--checkpoints", 2, "--method", "calibrated")
        for each in (["--from-board", "shop"], [log, *given])
    )
    assert from_board["forecast_error"].to_list() == pytest.approx(
        from_file["forecast_error"].to_list(), abs=0.01
    )

    run("untrust", "shop", "--file", staff)
    run("known", "shop", gold, "--forget")
    run("board", "shop", "--half-life", "off")
    scored = deployment.table("score", log, *WEIGHED)
    agrees()


async def test_the_client_does_it_all(service):
    async def explained():
        await client.settle()
        return json.loads(service.run("explain", "cafes", "roma", "--format", "json").stdout)

    async with connect(service.settings) as client:
        assert (await client.declare("cafes", "1:5:1", half_life="2w")).half_life == 14 * 86400
        for rater in range(12):
            await client.rate("cafes", rater, "roma", 5 if rater % 2 else 1)
            await client.rate("cafes", rater, "oslo", 3)
        before = await explained()
        for rater in range(0, 12, 2):
            await client.rate("cafes", rater, "roma", 1, weight=0.01)
        after = await explained()
        assert (
            after["item"]["score"] > before["item"]["score"] + 1 and after["reasons"][0]["cause"] == "weight"
        )
        assert await client.trust("cafes", 1, ["nobody"]) == ["nobody"]
        assert await client.known("cafes", {"roma": 2.5, "lima": 4}) == ["lima"]
        assert (await explained())["item"]["score"] == 2.5
        assert await client.untrust("cafes", 1) == await client.known("cafes", ["roma"], forget=True) == []
        assert (await explained())["item"]["score"] == pytest.approx(after["item"]["score"])
        with pytest.raises(InputError, match="weight"):
            await client.rate("cafes", 1, "roma", 1, weight=0)


async def test_a_long_list_is_taken_or_refused_as_a_whole(service):
    values = {f"{item:0>300}": 3.0 for item in range(5000)}
    *_, last = values
    async with connect(service.settings) as client:
        await client.declare("long", "1:5:1")
        await client.rate("long", "ann", next(iter(values)), 5)
        await client.settle()
        with pytest.raises(InputError, match="outside the scale"):
            await client.known("long", values | {last: 6})
        assert "known" not in service.table("export", "long").columns
        await client.rate("long", "ann", last, 5)
        await client.settle()
        assert len(await client.known("long", values)) == 4998
    assert service.table("export", "long")["score"].to_list() == [3, 3]


def test_mistakes_are_named(service, tmp_path):
    def refusal(*arguments):
        done = service.run(*arguments, check=False)
        assert done.returncode == 1
        return done.stderr

    (gold := tmp_path / "gold.csv").write_text("item,value\na,4.5\n")
    service.run("board", "jury", "--rankings", "--half-life", "30d")
    service.run("board", "strict", "--scale", "1:5:1")
    service.run("known", "strict", gold)
    assert "only ratings have known values" in refusal("known", "jury", gold)
    assert "no board 'typo'" in refusal("known", "typo", gold) and "no board" in refusal(
        "trust", "typo", "ann"
    )
    assert "at least one rater" in refusal("trust", "strict")
    assert "4.5 of item 'a' is outside the scale 1:4:1" in refusal("board", "strict", "--scale", "1:4:1")
    assert "as in 365d" in refusal("board", "strict", "--half-life", "365")
    rating = {"board": "strict", "rater": "ann", "item": "b", "value": 4}
    places = service.produce([rating | {"weight": weight} for weight in (0, -1, 1e9, 2)], key=lambda: "one")

    def set_aside():
        rejected = service.rejected()
        assert ["$.weight" in rejected.get(place, {}).get("reason", "") for place in places] == [1, 1, 1, 0]
        assert service.run("export", "strict").stdout.count("strict") == 1

    eventually(set_aside)
