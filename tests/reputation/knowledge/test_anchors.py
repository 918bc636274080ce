"""Trusted raters and known values."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reputation
from benchmarks.crowds import LIES, STAFF, START, Crowd, as_rankings, hostile_crowd, stars
from reputation.errors import InputError
from reputation.evaluation.measures import auc
from reputation.model.definition import Definition
from reputation.model.scale import Scale
from tests.support.boards import engine_with, rating_events, verdict_by_id

SEEDS = st.integers(0, 999)


def scored(ratings, **given):
    return reputation.score(ratings, "1:5:1", methods="calibrated", **given)


def finds_the_liars(raters, crowd):
    return auc(-raters["reputation"].to_numpy(), raters["rater"].cast(int).is_in(crowd.liars).to_numpy())


def judges(seed, lower=1.0, items=150):
    """Eight judges who are all too low, and too timid."""
    random = np.random.default_rng(seed)
    quality, (rater, item) = random.uniform(2, 5, items), np.indices((8, items)).reshape(2, -1)
    shared = 3.5 + 0.7 * (quality - 3.5) - lower + random.normal(0, 0.2, items)
    value = stars(shared[item] + random.normal(0, 0.3 + 0.1 * rater))
    return Crowd(pl.DataFrame({"rater": rater, "item": item, "value": value}), quality)


@pytest.mark.parametrize("lie", LIES)
@pytest.mark.parametrize("anchors", ["trusted", "known"])
@settings(max_examples=4)
@given(SEEDS)
def test_anchors_keep_a_board_upright_when_seven_accounts_in_ten_lie(anchors, lie, seed):
    crowd = hostile_crowd(lie, seed=seed)
    scores = scored(crowd.ratings, **{anchors: STAFF if anchors == "trusted" else crowd.known(every=3)})
    assert crowd.error(scored(crowd.ratings).items) > 0.6
    assert crowd.error(scores.items) < 0.42 and finds_the_liars(scores.raters, crowd) > 0.9
    assert set(scores.raters.filter(pl.col("flags") != "")["rater"].cast(int)) <= set(crowd.liars)


@pytest.mark.parametrize("lie", LIES[:3])
@settings(max_examples=3)
@given(SEEDS)
def test_trusted_raters_keep_rankings_upright(lie, seed):
    crowd = hostile_crowd(lie, seed=seed, items=40, each=12)
    scores = reputation.score(as_rankings(crowd), methods="thurstone", trusted=STAFF)
    assert np.corrcoef(crowd.in_order(scores.items), crowd.quality)[0, 1] > 0.85
    assert finds_the_liars(scores.raters, crowd) > 0.9


def test_trusted_raters_decide_alone_when_nobody_else_is_honest():
    crowd = hostile_crowd("another order", share=1)
    assert np.corrcoef(crowd.in_order(scored(crowd.ratings, trusted=STAFF).items), crowd.quality)[0, 1] > 0.7


@settings(max_examples=5)
@given(SEEDS)
def test_trusting_ordinary_raters_on_an_honest_board_keeps_its_order_and_doubts_nobody(seed):
    crowd = hostile_crowd("contrary", 0, seed)
    before, after = scored(crowd.ratings), scored(crowd.ratings, trusted=STAFF)
    assert np.corrcoef(crowd.in_order(before.items), crowd.in_order(after.items))[0, 1] > 0.99
    assert after.raters["reputation"].min() > 0.15


def test_trusted_raters_set_the_level():
    crowd = hostile_crowd("contrary", 0)
    harsh = crowd.ratings.with_columns(
        value=pl.col("value") / 2 + pl.when(pl.col("rater") < len(STAFF)).then(0.5).otherwise(2)
    )
    plain, anchored = (
        reputation.score(harsh, "1:5", **given).items["score"].mean() for given in ({}, {"trusted": STAFF})
    )
    assert plain > 3.3 and anchored == pytest.approx(crowd.quality.mean() / 2 + 0.5, abs=0.15)


@pytest.mark.parametrize("rankings", [False, True])
def test_a_trusted_rater_is_never_flagged_or_in_a_case(rankings):
    crowd = hostile_crowd("in lockstep", share=0.15, items=40, each=30)
    source, suspects = (
        as_rankings(crowd) if rankings else crowd.ratings,
        [str(each) for each in crowd.liars[:2]],
    )
    assert reputation.score(source).raters.filter(pl.col("rater").is_in(suspects))["flags"].ne("").all()
    scores = reputation.score(source, trusted=suspects)
    theirs = scores.raters.filter("trusted")
    assert theirs.select("rater", "reputation", "flags", "group").rows() == [
        (each, 1, "", None) for each in suspects
    ]
    assert not set(suspects) & {account for accounts in scores.cases["accounts"] for account in accounts}


def test_trusted_raters_in_a_burst_stay_out_of_its_case():
    ratings = hostile_crowd("contrary", 0).ratings
    ratings = ratings.with_columns(time=START + np.random.default_rng(0).uniform(0, 3e7, len(ratings)))
    best = int(scored(ratings).items["item"][0])
    raid = pl.DataFrame({"rater": range(200, 230), "item": best, "value": 1.0, "time": START + 1e7})
    (accounts,) = scored(pl.concat([ratings, raid], how="vertical_relaxed"), trusted=[200, 201]).cases[
        "accounts"
    ]
    assert sorted(accounts) == [str(each) for each in range(202, 230)]


@pytest.mark.parametrize("anchor", [{"trusted": ["staff"]}, {"known": {0: 1}}], ids=str)
def test_one_odd_anchor_moves_no_other_item(anchor):
    crowd = hostile_crowd("contrary", 0)
    ratings = crowd.ratings.cast({"rater": str}).with_columns(
        value=pl.when(item=0).then(5.0).otherwise("value")
    )
    ratings = ratings.vstack(pl.DataFrame([("staff", 0, 1.0)], ratings.schema, orient="row"))
    before, after = scored(ratings).items, scored(ratings, **anchor).items
    for column in "score", "low", "high":
        assert crowd.in_order(after, column)[1:] == pytest.approx(
            crowd.in_order(before, column)[1:], abs=0.02
        )


def test_known_values_correct_what_every_judge_gets_wrong_and_the_intervals_cover_the_truth():
    covered = []
    for crowd in map(judges, range(8)):
        known, plain = crowd.known(every=10), scored(crowd.ratings).items
        items = scored(crowd.ratings, known=known).items
        assert crowd.error(items) < crowd.error(plain) / 2 and crowd.coverage(plain) < 0.2
        given = items.filter("known").select(pl.col("item").cast(int), "score", "low", "high")
        assert sorted(given.rows()) == [(item, value, value, value) for item, value in known.items()]
        covered.append(crowd.coverage(items))
    assert 0.83 < np.mean(covered) < 0.97


def test_the_intervals_stay_honest_when_each_account_rates_once_and_tells_nothing():
    random = np.random.default_rng(0)
    ratings = pl.DataFrame(
        {"rater": range(2000), "item": np.arange(2000) % 100, "value": stars(random.uniform(1, 5, 2000))}
    )
    crowd = Crowd(ratings, random.uniform(1, 5, 100))
    assert crowd.coverage(scored(ratings, known=crowd.known(every=5)).items) > 0.8


def test_each_rater_has_their_error_on_the_known_items():
    ratings = pl.DataFrame({"rater": list("aabbc"), "item": list("xyxzz"), "value": [5, 1, 4, 3, 3]})
    raters = reputation.score(ratings, "1:5:1", known={"x": 4, "y": 2.5}).raters.sort("rater")
    assert raters["known_count"].to_list() == [2, 1, 0]
    assert raters["known_error"].to_list() == [pytest.approx(((1 + 1.5**2) / 2) ** 0.5), 0, None]
    assert "known_error" not in reputation.score(ratings, "1:5:1").raters.columns


@settings(max_examples=60)
@given(
    rating_events(["p"]).filter(bool),
    st.sets(st.sampled_from("abcd")),
    st.dictionaries(st.sampled_from("wxyz"), st.floats(1, 5)),
    st.lists(st.sampled_from([1e-300, 0.01, 1, 100]), min_size=40, max_size=40),
    st.sampled_from([None, 1e-3, 3]),
)
def test_any_small_board_has_sound_scores_and_forgetting_leaves_no_trace(
    events, trusted, known, weights, half_life
):
    for event, weight in zip(events, weights, strict=False):
        if hasattr(event, "weight"):
            event.weight = weight
    engine = engine_with(events, Definition(Scale(1, 5, 1), half_life=half_life))
    before = verdict_by_id(engine, methods=["calibrated"])
    engine.trust("default", trusted)
    engine.know("default", known)
    items, raters = verdict_by_id(engine, methods=["calibrated"])
    for item, score in items["score"].items():
        assert 1 <= items["low"][item] <= score <= items["high"][item] <= 5 and score == known.get(
            item, score
        )
    assert all(0 <= each <= 1 for each in raters["reputation"].values())
    engine.trust("default", trusted, trusted=False)
    engine.know("default", dict.fromkeys(known))
    assert verdict_by_id(engine, methods=["calibrated"]) == before


def test_a_board_in_memory_agrees_with_a_file_whatever_the_order():
    crowd = hostile_crowd("contrary")
    board = reputation.Board("1:5:1")
    board.trust(*STAFF, ["later"])
    board.known(pd.Series(crowd.known(every=10)))
    board.load(crowd.ratings.sample(fraction=1, shuffle=True, seed=0))
    whole = scored(crowd.ratings, trusted=STAFF, known=crowd.known(every=10))
    assert crowd.in_order(board.scores().items) == pytest.approx(crowd.in_order(whole.items), abs=1e-3)
    board.untrust(STAFF)
    board.known(range(100), forget=True)
    assert crowd.error(board.scores().items) > 1


@pytest.mark.parametrize(
    ("known", "message"),
    [
        ({0: 3, 1: 5.5}, "5.5 of item '1' is outside the scale 1:5:1"),
        ({0: 3, 1: float("nan")}, "nan of item '1' is outside"),
        ({0: "good"}, "must be a number, not 'good'"),
        ({"": 3}, "item's id must be 1 to 512"),
        ({1.5: 3}, "must be text or a whole number"),
        (pl.DataFrame({"item": [0, 1], "rank": [1, 2]}), "not ranks"),
    ],
)
def test_bad_known_values_are_refused_as_a_whole(known, message):
    ratings, board = hostile_crowd("contrary", 0).ratings, reputation.Board("1:5:1")
    board.load(ratings)
    for give in lambda: scored(ratings, known=known), lambda: board.known(known):
        with pytest.raises(InputError, match=message):
            give()
    assert "known" not in board.scores().items.columns


def test_unknown_ids_get_a_note_and_rankings_have_no_known_values():
    crowd = hostile_crowd("contrary", 0)
    scores = scored(crowd.ratings, trusted=["nobody"], known={"nothing": 3})
    assert [note.partition(": ")[2] for note in scores.notes] == ["1 ('nobody')", "1 ('nothing')"]
    assert scores.items.equals(scored(crowd.ratings).items)
    with pytest.raises(InputError, match="only ratings have known values"):
        reputation.score(as_rankings(crowd), known={0: 1})


def test_a_scale_that_would_exclude_a_known_value_is_refused():
    engine = engine_with([])
    engine.know("default", {"a": 4.5})
    with pytest.raises(InputError, match=r"4\.5 of item 'a' is outside the scale 1:4"):
        engine.define("default", Definition(Scale(1, 4)))


def test_replay_judges_only_on_the_items_that_are_not_known():
    crowd = judges(0)
    truth = pl.DataFrame({"item": range(len(crowd.quality)), "value": crowd.quality})
    result = reputation.replay(
        crowd.ratings, "1:5:1", truth=truth, known=crowd.known(every=2), checkpoints=2, attacks="random"
    )
    items = result.boards[0].scores.verdict.items
    assert (
        result.best == "calibrated"
        and items["known"].sum() == 75
        and "known to the scores: 75" in result.notes[0]
    )
    assert 0.25 < result.summary["delta_q"][0] < 0.45 and result.summary["random_shift"][0] < 0.2


@pytest.mark.parametrize(
    "text",
    [
        "Ann van Lee\n7\n",
        "\ufeffrater\r\nAnn van Lee\r\n\r\n7\r\n7\r\n",
        'Staff, June\n\nrole;User ID\nlead; Ann van Lee\n;"7"\n;\n',
        "id,name\nAnn van Lee,x\n7,y\n",
        '{"rater": "Ann van Lee"}\n{"rater": 7}\n',
    ],
)
def test_a_list_of_trusted_raters_is_read_as_people_save_it(tmp_path, text):
    (file := tmp_path / "staff.txt").write_bytes(text.encode())
    ratings = pl.DataFrame({"rater": ["7", "Ann van Lee", "bo", "rater"], "item": "a", "value": 3})
    assert sorted(scored(ratings, trusted=file).raters.filter("trusted")["rater"]) == ["7", "Ann van Lee"]


@pytest.mark.parametrize(
    ("text", "message"), [("rater\n\n", "lists no raters"), ("ann,bo\n", "several columns")]
)
def test_a_doubtful_list_of_raters_is_refused(tmp_path, text, message):
    (file := tmp_path / "staff.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        scored(hostile_crowd("contrary").ratings, trusted=file)
