"""A rating's `weight`."""

import math

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reputation
from benchmarks.crowds import START, hostile_crowd
from reputation.errors import InputError
from reputation.events.decode import decode_event
from reputation.model.batch import Batch
from tests.reputation.methods.calibrated.crowd import YEAR, community

WEIGHED = {"scale": "1:5:1", "columns": "weight=weight"}
PRINTED = ["mean", "mizzaro", "yzlm", "dkvd", "borda"]


def row_of(items, item):
    return items.filter(item=str(item)).row(0, named=True)


@pytest.mark.parametrize("when", ["over a year", "within an hour", "undated"])
def test_a_thousand_ratings_at_a_hundredth_count_as_ten(when):
    board, _ = community()
    item = int(np.flatnonzero((board.count > 25) & (board.count < 40) & (board.mean > 3.5))[0])
    shop = pl.DataFrame(
        {"rater": board.rater, "item": board.item, "value": board.value, "time": START + board.time}
    )

    def with_complaints(number, weight):
        time = START + np.random.default_rng(0).uniform(0, YEAR if when == "over a year" else 3600, number)
        complaints = pl.DataFrame(
            {"rater": board.newcomers(number), "item": item, "value": 1.0, "time": time, "weight": weight}
        )
        both = pl.concat([shop, complaints], how="diagonal_relaxed").drop(["time"] * (when == "undated"))
        return row_of(reputation.score(both, methods="calibrated", **WEIGHED).items, item)

    ten, thousand = with_complaints(10, 1.0), with_complaints(1000, 0.01)
    assert [thousand[end] for end in ("score", "low", "high")] == pytest.approx(
        [ten[end] for end in ("score", "low", "high")], abs=0.05
    )
    assert thousand["count"] == ten["count"] + 990


@settings(max_examples=10)
@given(st.integers(0, 99), st.sampled_from([0.001, 0.5, 30]))
def test_only_the_ratios_of_weights_matter_and_the_printed_methods_ignore_them(seed, factor):
    ratings = hostile_crowd("contrary", 0.1, seed).ratings
    weight = np.random.default_rng(seed).choice([0.1, 1, 3], len(ratings))
    plain, same, one, other = (
        reputation.score(ratings.with_columns(weight=each), **WEIGHED).items.sort("item")
        for each in (1.0, factor, weight, factor * weight)
    )
    assert same.equals(plain) and one.select(PRINTED).equals(plain.select(PRINTED))
    assert one["score"].to_numpy() == pytest.approx(other["score"].to_numpy(), abs=1e-3)
    assert (one["score"] - plain["score"]).abs().max() > 0.05


def test_one_heavy_rating_leaves_the_other_items_alone():
    ratings = hostile_crowd("contrary", 0).ratings.with_row_index()
    heavy = ratings.with_columns(weight=pl.when(index=0).then(100).otherwise(1))
    before, after = (
        reputation.score(each, **WEIGHED).items.sort("item")
        for each in (ratings.with_columns(weight=1), heavy)
    )
    others = before["item"] != str(ratings["item"][0])
    assert (after["score"] - before["score"]).filter(others).abs().max() < 0.08


def test_light_ratings_by_honest_raters_do_not_flatten_the_board():
    crowd = hostile_crowd("contrary", 0, raters=60, items=200, each=15)
    light = crowd.ratings.with_columns(weight=pl.when(pl.col("item") < 150).then(0.2).otherwise(1))
    assert crowd.coverage(reputation.score(light, methods="calibrated", **WEIGHED).items) > 0.88


def test_a_light_majority_cannot_get_the_verified_flagged():
    crowd = hostile_crowd("in lockstep")
    weighed = crowd.ratings.with_columns(
        weight=pl.when(pl.col("rater").is_in(crowd.liars)).then(0.01).otherwise(1)
    )
    scores = reputation.score(weighed, methods="calibrated", **WEIGHED)
    assert crowd.error(scores.items) < 0.35
    assert set(scores.raters.filter(pl.col("flags") != "")["rater"].cast(int)) <= set(crowd.liars)


@pytest.mark.parametrize("criterion", [None, "taste"])
def test_changing_only_the_weight_is_a_change_and_a_late_event_is_none(criterion):
    def score(*weights):
        board = reputation.Board("1:5:1")
        board.load(hostile_crowd("contrary", 0).ratings)
        board.rate("ann", "new", 5, criterion=criterion)
        for time, weight in weights:
            board.rate("bo", "new", 1, time, criterion, weight)
        return row_of(board.scores().items, "new")["score"]

    assert score((1, 1), (2, 0.01)) == score((2, 0.01), (1, 1)) == score((2, 0.01)) > score((1, 1)) + 0.5
    assert score((1, 0.01), (2, 1)) == score((1, 1))


def test_the_weights_of_one_raters_criteria_decide_their_vote():
    board = reputation.Board("1:5:1")
    for rater in range(8):
        for item, heavy in ("a", 5), ("b", 1):
            board.rate(rater, item, heavy, criterion="x" if rater % 2 else "y")
            board.rate(rater, item, 6 - heavy, criterion="y" if rater % 2 else "x", weight=0.01)
    scores = board.scores()
    assert scores.items["mean"].to_list() == [3, 3] and scores.items["score"].to_list() == pytest.approx(
        [5, 1], abs=0.3
    )
    assert scores.criteria.filter(item="a")["score"].min() > 4.5


@pytest.mark.parametrize(
    "weight", [0, -1, 100.5, 1e308, math.nan, math.inf, np.float32("nan"), "heavy", True]
)
def test_a_bad_weight_is_refused_and_changes_nothing(weight):
    board = reputation.Board("1:5:1")
    board.rate("ann", "a", 4)
    with pytest.raises(InputError, match="weight"):
        board.rate("ann", "a", 1, weight=weight)
    assert board.live("a").mean == 4


def test_a_null_weight_is_the_default():
    events = [
        decode_event(b'{"rater": 1, "item": 1, "value": 4, "weight": %b}' % each) for each in (b"null", b"2")
    ]
    assert Batch.of(events, arrival=0).weight.tolist() == [1, 2]


def test_a_file_gives_weights_only_when_asked(tmp_path):
    (file := tmp_path / "shop.csv").write_text(
        "rater;item;value;Weight\nann;a;5;0,01\nbo;a;1;\ncy;a;1;NA\ndi;b;3;1\n"
    )
    ignored, read = reputation.score(file, "1:5:1"), reputation.score(file, "1:5:1", columns="weight=Weight")
    assert "to weigh the ratings, give --columns weight=Weight" in ignored.notes[0]
    assert read.boards[0].snapshot.weight.tolist() == [0.01, 1, 1, 1] and "NA" not in str(read.notes)
    assert "only calibrated does" in reputation.score(file, methods="mean", columns="weight=4").notes[-1]


@pytest.mark.parametrize("cell", ["0", "-2", "101", "inf", "heavy"])
def test_a_bad_weight_in_a_file_is_named_with_its_line(tmp_path, cell):
    (file := tmp_path / "shop.csv").write_text(f"rater,item,value,weight\nann,a,5,1\nbo,a,1,{cell}\n")
    with pytest.raises(InputError, match=f"line 3: the weight '{cell}'"):
        reputation.score(file, **WEIGHED)


def test_rankings_take_no_weights():
    ranks = pl.DataFrame({"rater": [1, 1], "item": ["a", "b"], "rank": [1, 2], "weight": [2, 2]})
    with pytest.raises(InputError, match="only ratings have a weight"):
        reputation.score(ranks, columns="weight=weight")
