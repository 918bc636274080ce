"""Events in on Kafka, scores out, as a user sees it."""

import json
import os
import time

import polars as pl
import pytest

from reputation.events import limits
from reputation.kernels.arrays import pick
from reputation.model.scale import Scale
from reputation.simulation.crowds import long_tailed_crowd
from stream_app.admin.control import open_control
from stream_app.ledger.history import read_history
from stream_app.ledger.records import Define
from tests.support.agreement import PUBLISHING_TOLERANCE, assert_items_agree, published_items
from tests.support.deployment import eventually


def ratings_frame(board, ratings=6000, seed=0):
    log = long_tailed_crowd(ratings, 900, 120, seed=seed).log
    columns = {"rater": pick(log.raters, log.rater), "item": pick(log.items, log.item)}
    frame = pl.DataFrame(columns | {"value": log.value, "time": log.time}).with_columns(board=pl.lit(board))
    changed = frame.head(200).with_columns(value=6 - pl.col("value"), time=pl.col("time") + 1000)
    return pl.concat([frame, changed])


def on_board(compacted, board):
    return {key: value for key, value in compacted.items() if key[0] == board}


async def declare(service, board):
    async with open_control(service.settings) as control:
        await control.give(Define(board, scale=Scale(1, 5, 1)))


def live_items(service, board):
    live = on_board(service.compacted("live"), board)
    return {key[2]: (value["count"], value["mean"]) for key, value in live.items() if key[1] == "item"}


def expect_live_items(service, board, want):
    def check():
        assert live_items(service, board) == want

    eventually(check)


def rating(board, rater, item, value, **more):
    return {"board": board, "rater": rater, "item": item, "value": value, **more}


def test_a_sent_file_scores_as_the_file_does(service, tmp_path):
    ratings_frame("sent").write_csv(file := tmp_path / "ratings.csv")
    assert "200 replaced" in service.run("send", file, "--wait").stderr
    exported, scored = service.table("export", "sent"), service.table("score", file)
    assert exported.columns == scored.columns
    assert_items_agree(exported, scored, width=4)
    published = published_items(on_board(service.compacted("scores"), "sent"))
    assert_items_agree(published, scored, width=4, slack=PUBLISHING_TOLERANCE)
    raters, want = (
        service.table(*command, "--raters").sort("rater") for command in (["export", "sent"], ["score", file])
    )
    assert raters.columns == want.columns
    assert raters["mizzaro"].to_list() == pytest.approx(want["mizzaro"].to_list())
    assert service.table("top", "sent", "-n", 7).equals(exported.head(7))
    assert service.table("status").filter(board="sent")["replaced"].item() == 200


async def test_random_keys_give_the_same_order_free_scores(service, tmp_path):
    await declare(service, "shuffled")
    frame = ratings_frame("shuffled", seed=1)
    frame.write_csv(file := tmp_path / "ratings.csv")
    places = service.produce(
        frame.sample(fraction=1, shuffle=True, seed=0).to_dicts(), key=lambda: os.urandom(8)
    )
    assert len({partition for partition, _ in places}) == 3
    scored = service.table("score", file)
    eventually(
        lambda: assert_items_agree(service.table("export", "shuffled"), scored, width=4, skip=["mizzaro"])
    )


async def test_bad_events_are_rejected_with_a_reason_and_cost_nothing_else(service):
    await declare(service, "mixed")
    bad = [
        ("malformed", b"not json"),
        ("malformed", b"\xff\xfe"),
        ("malformed", None),
        ("malformed", rating("mixed", "x", "y", None)),
        ("malformed", rating("mixed", "x", "y", float("nan"))),
        ("malformed", {"type": "ranking", "board": "jury", "rater": "x", "order": ["a", "a"]}),
        ("oversized", rating("mixed", "x", "y", 3, note="n" * limits.EVENT_BYTES)),
        ("future", rating("mixed", "x", "y", 3, time=time.time() + 86400)),
        ("off_scale", rating("mixed", "x", "y", 6)),
        ("off_scale", rating("mixed", "x", "y", 3.5)),
        ("undeclared", rating("nowhere", "x", "y", 3)),
        ("wrong_kind", {"type": "ranking", "board": "mixed", "rater": "x", "order": ["a", ["b", "c"]]}),
    ]
    events = [
        each for number, (_, event) in enumerate(bad) for each in (event, rating("mixed", number, "good", 4))
    ]
    places = service.produce(events)[::2]
    expect_live_items(service, "mixed", {"good": (len(bad), 4)})

    def all_rejected():
        found = service.rejected()
        assert set(places) <= set(found)
        return [found[place] for place in places]

    rejected = eventually(all_rejected)
    assert [each["cause"] for each in rejected] == [cause for cause, _ in bad]
    assert "reputation board nowhere --scale" in rejected[-2]["reason"]
    assert json.loads(rejected[-1]["event"]).items() >= bad[-1][1].items()

    await declare(service, "nowhere")
    service.produce([rejected[-2]["event"]])
    expect_live_items(service, "nowhere", {"y": (1, 3)})
    assert "2 off_scale" in service.run("status").stdout


async def test_the_latest_time_wins_even_over_a_retraction(service):
    await declare(service, "edits")
    events = [
        rating("edits", 7, "changed", 1, time=10),
        rating("edits", "7", "changed", 5, time="1970-01-01T00:00:20Z"),
        rating("edits", 7, "changed", 2, time=15),
        rating("edits", "007", "changed", 4, time=15),
        rating("edits", "bo", "gone", 3, time=10),
        {"type": "retraction", "board": "edits", "rater": "bo", "item": "gone", "time": 30},
        rating("edits", "bo", "gone", 4, time=20),
        rating("edits", "cy", "last", 1),
    ]
    service.produce(events, key=lambda: "in order")
    expect_live_items(service, "edits", {"changed": (2, 4.5), "last": (1, 1)})


async def test_a_backfill_overwrites_no_newer_rating(service, tmp_path):
    await declare(service, "backfilled")
    service.produce([rating("backfilled", "ann", "alien", 5), rating("backfilled", "bo", "alien", 5)])
    expect_live_items(service, "backfilled", {"alien": (2, 5)})
    (file := tmp_path / "old.csv").write_text(
        "rater,item,value,time\nann,alien,1,1000\nbo,alien,1,\ncy,alien,2,1001\n"
    )
    started = time.monotonic()
    service.run("send", file, "--board", "backfilled", "--wait", "--speed", 0.5)
    assert time.monotonic() - started >= 2
    assert service.table("export", "backfilled").select("count", "mean").rows() == [(3, 4)]


async def test_bans_and_deletions_reach_every_output(service, tmp_path):
    rows = "rater,item,value\nann,a,5\nann,b,4\ntroll,a,1\ntroll,c,1\n"
    (file := tmp_path / "ratings.csv").write_text(rows)
    service.run("send", file, "--board", "moderated", "--scale", "1:5:1", "--wait")

    def expect(items):
        exported = service.table("export", "moderated")
        assert {
            item: (count, mean) for item, count, mean in exported["item", "count", "mean"].rows()
        } == items
        published = on_board(service.compacted("scores"), "moderated")
        assert {key[2] for key in published if key[1] == "item"} == set(items)
        expect_live_items(service, "moderated", items)

    service.run("ban", "moderated", "troll")
    expect({"a": (1, 5), "b": (1, 4)})
    log, _ = await read_history(service.settings, "moderated")
    assert (log.raters, log.value.tolist()) == (["ann"], [5, 4])
    service.run("unban", "moderated", "troll")
    expect({"a": (2, 3), "b": (1, 4), "c": (1, 1)})
    service.run("delete", "moderated", "a")
    expect({"b": (1, 4), "c": (1, 1)})
    assert (await read_history(service.settings, "moderated"))[0].items == ["b", "c"]
    service.run("delete", "moderated", "--yes")
    assert not on_board(service.compacted("scores"), "moderated")
    expect_live_items(service, "moderated", {})
    assert "no board 'moderated'" in service.run("export", "moderated", check=False).stderr


def test_a_board_changes_with_no_restart_but_keeps_its_ratings(service, tmp_path):
    ratings_frame("changing", 2000).write_csv(file := tmp_path / "ratings.csv")
    service.run("send", file, "--wait")
    assert "would exclude" in service.run("board", "changing", "--scale", "1:4:1", check=False).stderr
    assert "no method" in service.run("board", "changing", "--method", "best", check=False).stderr
    assert "give it a scale" in service.run("board", "unheard-of", "--paper", check=False).stderr
    service.run("board", "changing", "--method", "yzlm", "--beta", 0.5)
    assert service.table("board", "changing").select("scale", "method", "beta").rows() == [
        ("1:5:1", "yzlm", 0.5)
    ]
    scored = service.table("score", file, "--method", "yzlm", "--beta", 0.5)
    assert_items_agree(service.table("export", "changing"), scored, width=4)


def test_streamed_rankings_score_as_the_file_does(service, tmp_path):
    frame = ratings_frame("jury", 3000).unique(["rater", "item"], keep="first", maintain_order=True)
    frame.select("board", "rater", "item", rank=6 - pl.col("value").cast(int)).write_csv(
        file := tmp_path / "ranks.csv"
    )
    service.run("send", file, "--wait")
    scored = service.table("score", file)
    width = scored["score"].max() - scored["score"].min()
    assert_items_agree(service.table("export", "jury"), scored, width)
    published = published_items(on_board(service.compacted("scores"), "jury"))
    assert_items_agree(published, scored, width, slack=PUBLISHING_TOLERANCE)

    service.produce(
        [{"type": "retraction", "board": "jury", "rater": rater} for rater in frame["rater"].unique()]
    )

    def emptied():
        assert not on_board(service.compacted("scores"), "jury")

    eventually(emptied)
