"""Judgements that fade, and `replay`'s choice of how fast."""

from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reputation
from benchmarks.crowds import START, YEAR, drifting_crowd
from reputation.errors import InputError
from reputation.model.half_life import half_life_text, parse_half_life

SEEDS = st.integers(0, 999)


def scored(ratings, half_life=None):
    return reputation.score(ratings, "1:5:1", methods="calibrated", half_life=half_life)


def replayed(source, method="mean"):
    return reputation.replay(source, methods=method, checkpoints=2)


def votes(seed, swap, ranked=2):
    """Lists over two years of eight items, whose order is reversed for the last eight months."""
    random, size = np.random.default_rng(seed), 3000
    time, item = np.sort(random.uniform(0, 2 * YEAR, size)), random.random((size, 8)).argsort()[:, :ranked]
    merit = np.where(swap & (time > 1.33 * YEAR), -1, 1)[:, None] * item + random.normal(0, 1.5, item.shape)
    columns = {"rater": np.arange(size) // 30, "list": np.arange(size), "time": START + time}
    entries = {"item": item.ravel(), "rank": (-merit).argsort().argsort().ravel() + 1}
    return pl.DataFrame({name: each.repeat(ranked) for name, each in columns.items()} | entries)


def test_a_product_that_went_bad_scores_as_it_now_is():
    random, shop = np.random.default_rng(0), drifting_crowd(0).ratings
    time = random.uniform(-4 * YEAR, 4 * YEAR, 600)
    value = np.where(time < YEAR, random.choice([4.0, 5, 5], 600), random.choice([1.0, 2], 600))
    ratings = shop.vstack(
        pl.DataFrame(
            {"rater": np.arange(600) + 10**6, "item": 99, "value": value, "time": START + time}
        ).cast(shop.schema)
    )
    plain, faded = (scored(ratings, each) for each in (None, "1y"))
    assert (
        plain.items.filter(item="99")["score"].item() > 3
        and faded.items.filter(item="99")["score"].item() < 2
    )
    assert not faded.raters["flags"].ne("").any()


@pytest.mark.parametrize("half_life", ["1d", "30d", "1y"])
def test_intervals_widen_and_still_cover(half_life):
    crowd = drifting_crowd(0, items=200)
    plain, faded = (scored(crowd.ratings, each).items.sort("item") for each in (None, half_life))
    assert (faded["high"] - faded["low"] > plain["high"] - plain["low"]).all() and crowd.coverage(
        faded
    ) > 0.85


@settings(max_examples=5)
@given(SEEDS, st.floats(-20 * YEAR, YEAR))
def test_age_counts_from_the_latest_event_and_not_from_the_clock(seed, shift):
    ratings = drifting_crowd(1, seed, ratings=2000).ratings
    moved = ratings.with_columns(pl.col("time") + round(shift)).reverse()
    one, other = (scored(each, "90d").items.sort("item")["score"].to_numpy() for each in (ratings, moved))
    assert one == pytest.approx(other, abs=1e-4)


def test_raters_who_were_right_in_their_day_are_not_flagged():
    random, (rater, item) = np.random.default_rng(0), np.indices((40, 30)).reshape(2, -1)
    quality, old = random.uniform(1, 5, 30)[item], rater < 10
    value = np.rint(np.where(old, 6 - quality, quality) + random.normal(0, 0.4, len(item))).clip(1, 5)
    ratings = pl.DataFrame({"rater": rater, "item": item, "value": value, "time": START - 5 * YEAR * old})
    assert scored(ratings).raters["flags"].ne("").sum() == 10
    assert not scored(ratings, "1y").raters["flags"].ne("").any()


@pytest.mark.parametrize("ranked", [2, 5])
def test_rankings_fade_too(ranked):
    lists = votes(0, swap=True, ranked=ranked)
    plain, faded = (reputation.score(lists, half_life=each) for each in (None, timedelta(days=60)))
    assert plain.items["item"][0] in "67" and faded.items["item"].to_list() == list("01234567")
    assert not faded.raters.filter(pl.col("rater").cast(int) > 66)["flags"].ne("").any()  # The latest ones
    assert faded.items.sort("item")["borda"].equals(plain.items.sort("item")["borda"])
    steady = [reputation.score(votes(0, False, ranked), half_life=each).items for each in (None, "30d")]
    assert (steady[1]["high"] - steady[1]["low"]).mean() > 2 * (steady[0]["high"] - steady[0]["low"]).mean()


def test_ratings_with_no_time_are_as_old_as_the_oldest_with_one():
    ratings = drifting_crowd(1, ratings=2000).ratings
    first = pl.int_range(pl.len()) < 100
    board = reputation.Board("1:5:1", half_life="1y")
    board.load(ratings.filter(first).drop("time"))
    assert "the half-life does nothing, as the ratings have no times" in str(board.scores().notes)
    board.load(ratings.filter(~first))
    expected = scored(ratings.with_columns(time=pl.col("time").clip(ratings["time"][100])), "1y").items
    assert board.scores().items["score"].to_list() == pytest.approx(expected["score"].to_list(), abs=1e-4)
    assert "as old as the oldest with one: 100" in str(board.scores().notes)


def test_a_mistyped_year_does_not_age_everything_else():
    ratings = pl.DataFrame({"rater": [1, 2], "item": "a", "value": 3, "time": ["2024-01-01", "2204-01-01"]})
    with pytest.raises(InputError, match="has a time in the future"):
        scored(ratings, "1y")


@settings(max_examples=4)
@given(SEEDS)
def test_where_qualities_drift_replay_picks_a_half_life_that_halves_the_error(seed):
    crowd = drifting_crowd(2, seed)
    result = replayed(crowd.ratings)
    assert (
        crowd.error(scored(crowd.ratings, result.half_life()).items)
        < crowd.error(scored(crowd.ratings).items) / 2
    )
    assert f"beyond noise, so give --half-life {result.half_life()}" in result.half_life_conclusion


@settings(max_examples=10)
@given(SEEDS, st.sampled_from([300, 3000, 20_000]))
def test_where_nothing_drifts_replay_picks_none(seed, size):
    result = replayed(drifting_crowd(0, seed, size).ratings)
    assert result.half_life() == "off" and result.half_life_conclusion.endswith("Leave it off.")
    assert result.half_lives["half_life"][0] == "off" and len(result.half_lives) > 5


@pytest.mark.parametrize("swap", [False, True])
def test_replay_tries_half_lives_on_rankings(swap):
    assert (replayed(votes(0, swap), "borda").half_life() != "off") == swap


def test_replay_gives_each_board_its_own_and_says_nothing_of_a_log_with_no_times():
    boards = pl.concat(
        drifting_crowd(drift, ratings=5000).ratings.with_columns(board=drift) for drift in (0, 2)
    )
    result, undated = replayed(boards), replayed(boards.drop("time"))
    assert result.half_life("0") == "off" and f"{result.half_life('2')} on 2." in result.half_life_conclusion
    assert (undated.half_life("2"), undated.half_life_conclusion, len(undated.half_lives)) == ("off", "", 0)


@given(st.integers(1, 10**10))
def test_a_half_life_is_read_as_it_is_printed(seconds):
    assert parse_half_life(half_life_text(seconds)) == seconds


@pytest.mark.parametrize(
    "given", ["0d", "-1d", "365", 365, "6m", "nan d", "1e9y", "2000y", "", "soon", timedelta(0)], ids=repr
)
def test_a_bad_half_life_is_refused(given):
    with pytest.raises(InputError, match="half-life"):
        reputation.Board("1:5:1", half_life=given)
