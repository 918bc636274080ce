import numpy as np
import polars as pl
import pytest

import reputation
from reputation.methods.ratings.criteria import Cells, criterion_ease

ROLES = ["rater", "item", "criterion", "value"]


def score(rows, scale="0:10", **options):
    return reputation.score(
        pl.DataFrame(rows, ROLES, orient="row", infer_schema_length=None), scale, **options
    )


def by_item(scores, column="score"):
    return dict(scores.items.select("item", column).rows())


def contest(seed, seen=1.0, items=30, judges=6, criteria=8):
    """Each item is put to a share of the criteria. Returns the rows, the qualities, and each cell's truth."""
    random = np.random.default_rng(seed)
    quality, ease = random.normal(5, 0.8, items), random.normal(0, 1, criteria)
    cell = quality[:, None] + ease - ease.mean() + random.normal(0, 0.5, (items, criteria))
    put = random.random(cell.shape).argsort(axis=1) < seen * criteria
    view = random.normal(0, 0.5, (judges, 1)) + random.normal(0, 0.4, (judges, items))
    value = (cell + view[:, :, None] + random.normal(0, 0.8, (judges, items, criteria))).clip(0, 10)
    rows = [(j, i, c, value[j, i, c]) for j in range(judges) for i, c in np.argwhere(put).tolist()]
    return rows, quality, cell + view.mean()


def test_an_item_that_drew_the_hard_criteria_is_not_punished_for_it():
    ease, quality = {"easy": 2, "hard": -2}, {"lucky": 5, "unlucky": 6, "both": 4}
    put = [("lucky", "easy"), ("unlucky", "hard"), ("both", "easy"), ("both", "hard")]
    scores = score([(judge, i, c, quality[i] + ease[c]) for judge in "abc" for i, c in put])
    assert by_item(scores, "mean") == {"lucky": 7, "unlucky": 4, "both": 4}
    assert by_item(scores) == pytest.approx(quality, abs=0.35)


@pytest.mark.parametrize("seed", range(3))
def test_where_items_meet_different_criteria_the_score_is_far_nearer_the_truth_than_the_mean(seed):
    rows, quality, _ = contest(seed, seen=0.25, items=100)
    items = score(rows).items.sort(pl.col("item").cast(int))
    assert np.std(items["score"].to_numpy() - quality) < 0.8 * np.std(items["mean"].to_numpy() - quality)


def test_a_criterion_that_only_the_best_items_met_does_not_seem_easy():
    item, criterion = np.array([0, 0, 1, 1, 2, 2, 3, 3]), np.array([0, 1, 0, 1, 1, 2, 1, 2])
    level = np.array([0.9, 0.9, 0.8, 0.8, 0.2, 0.2, 0.1, 0.1])
    assert criterion_ease(Cells.of(item, criterion, level)) == pytest.approx(0, abs=1e-9)


def test_criteria_that_no_two_items_share_change_nothing():
    rows, _, _ = contest(0, criteria=1)
    unique = score([(judge, item, f"{judge} {item}", value) for judge, item, _, value in rows])
    plain = score([(judge, item, None, value) for judge, item, _, value in rows])
    assert by_item(unique) == pytest.approx(by_item(plain), abs=1e-9)


def test_saying_the_same_on_many_criteria_buys_neither_pull_nor_certainty():
    rows, _, _ = contest(1, criteria=1)
    once = score([*rows, ("fan", 0, 0, 10.0)])
    often = score([*rows, *(("fan", 0, criterion, 10.0) for criterion in range(200))])
    assert by_item(often, "count")["0"] == 206
    for column in "score", "low", "high":
        assert by_item(often, column)["0"] == pytest.approx(by_item(once, column)["0"], abs=0.02)


def test_a_lone_judges_interval_allows_for_the_scatter_of_their_ratings():
    marks = {"steady": [5, 5, 5, 5], "erratic": [1, 9, 2, 8], "other": [6, 2, 8, 4]}
    items = score([("ann", item, *each) for item, own in marks.items() for each in enumerate(own)]).items
    assert (items["high"] - items["low"]).min() > 3


def test_a_lone_judges_pass_rates_are_near_their_scores():
    random, rates = np.random.default_rng(0), np.linspace(0.9, 0.2, 8)
    rows = [
        (0, i, prompt, float(random.random() < rate)) for i, rate in enumerate(rates) for prompt in range(500)
    ]
    assert score(rows, "0:1:1").items["score"].to_list() == pytest.approx(rates, abs=0.07)


def test_two_spot_checks_seldom_overturn_a_judge_of_every_prompt():
    def winner(random):
        seen = [(0, prompt) for prompt in range(200)] + [(1, 0), (2, 1)]
        rows = [(j, i, c, 7 - i / 2 + random.normal()) for j, c in seen for i in range(4)]
        return score(rows, "0:14", methods="calibrated").items["item"][0]

    assert [winner(np.random.default_rng(seed)) for seed in range(30)].count("0") >= 26


def test_a_judge_who_saw_one_criterion_counts_for_less_than_those_who_saw_all():
    rows, _, truth = contest(2, judges=2, criteria=20)
    kinder = [("late", 0, criterion, value + 1.5) for criterion, value in enumerate(truth[0].clip(0, 8))]
    before, glance, whole = (by_item(score(rows + kinder[:seen]))["0"] for seen in (0, 1, 20))
    assert 0 < glance - before < 0.7 * (whole - before)


@pytest.mark.parametrize("seed", range(3))
def test_scores_by_criterion_beat_their_means_and_their_intervals_cover(seed):
    rows, _, truth = contest(seed)
    table = score(rows, by="criterion").items.sort(pl.col("item", "criterion").cast(int))
    error = {name: np.std(table[name].to_numpy() - truth.ravel()) for name in ("score", "mean")}
    assert error["score"] < error["mean"]
    assert (
        0.8
        < np.mean((table["low"].to_numpy() < truth.ravel()) & (truth.ravel() < table["high"].to_numpy()))
        < 0.98
    )


def test_by_the_mean_a_criterions_score_is_its_mean_and_ratings_with_none_have_a_row():
    rows = [("ann", "a", "idea", 4), ("bo", "a", "idea", 5), ("ann", "b", "idea", 6), ("ann", "a", None, 1)]
    table = score(rows, methods="mean").criteria.select("criterion", "item", "rank", "count", "score")
    assert table.rows() == [(None, "a", 1, 1, 1), ("idea", "b", 1, 1, 6), ("idea", "a", 2, 2, 4.5)]


def test_a_board_takes_and_retracts_ratings_by_criterion():
    board = reputation.Board("1:5:1")
    board.rate("ann", "a", 5, criterion="idea")
    board.rate("ann", "a", 2, criterion=7)
    assert board.live("a")[:2] == (2, 3.5)
    assert board.scores(by="criterion").items["criterion"].to_list() == ["7", "idea"]
    board.retract("ann", "a", criterion="7")
    assert board.live("a")[:2] == (1, 5)
    board.retract("ann", "a", criterion="idea")
    with pytest.raises(reputation.InputError, match="no rating on board 'default' has a criterion"):
        _ = board.scores().criteria
