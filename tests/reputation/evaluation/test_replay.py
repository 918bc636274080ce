import math
from itertools import combinations, product

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reputation
from reputation.evaluation import measures
from reputation.evaluation.replay import replay_logs
from reputation.evaluation.replay.trials import Trial
from reputation.evaluation.reportable import ReportableReplay
from reputation.model.definition import Definition
from reputation.model.scale import Scale
from reputation.simulation.crowds import long_tailed_crowd, paper_crowd
from reputation.simulation.rankings import ranking_crowd
from reputation.simulation.tables import log_table, truth_table
from tests.support.logs import histories

CROWD = paper_crowd(4, scale=Scale(1, 5), raters=100, items=100, ratings=5000)
LOG, TRUTH = log_table(CROWD.log), truth_table(CROWD.truth, "default")


def value(result, method, column):
    return result.summary.filter(method=method)[column].item()


@given(st.lists(st.tuples(st.integers(0, 4), st.booleans()), min_size=1))
def test_auc_is_the_share_of_pairs_in_order(cases):
    score, relevant = map(np.array, zip(*cases, strict=True))
    wins = [(np.sign(one - other) + 1) / 2 for one, other in product(score[relevant], score[~relevant])]
    expected = np.mean(wins) if wins else math.nan
    assert measures.auc(score.astype(float), relevant) == pytest.approx(expected, nan_ok=True)


def test_the_top_five_per_cent_are_the_relevant_items():
    truth = np.arange(100.0)
    assert measures.top_auc(np.where(truth >= 95, 1.0, 0.0), truth) == 1
    assert measures.top_auc(np.where(truth >= 96, 1.0, 0.0), truth) == 0.9


def test_equal_methods_are_told_apart_about_one_time_in_twenty():
    random, alarms = np.random.default_rng(0), 0
    for _ in range(300):
        unit = np.arange(60).repeat(5)  # Cases of one unit share their error.
        trial = Trial(random.normal(size=(2, 60))[:, unit], np.zeros(300), unit)
        gap = np.ptp(trial.measure(measures.DELTA_Q))
        alarms += gap > 2.09 * np.sqrt(trial.gap_variance(measures.DELTA_Q)[0, 1])
    assert 5 <= alarms <= 27


def test_against_the_truth_the_last_checkpoint_is_what_score_gives():
    result = reputation.replay(LOG, truth=TRUTH, methods=["dkvd", "yzlm"], paper=True)
    scores = reputation.score(LOG, methods="yzlm", paper=True).items.join(TRUTH, "item")
    assert value(result, "yzlm", "delta_q") == pytest.approx(
        ((scores["score"] - scores["value"]) ** 2).mean() ** 0.5
    )
    assert (result.best, result.within_noise) == ("yzlm", [])
    assert "beyond noise" in result.conclusion
    errors = result.history.filter(method="mean")
    assert errors["events"].to_list() == list(range(500, 5001, 500))
    assert errors["delta_q"][0] > errors["delta_q"][-1]


def test_a_lead_that_chance_could_give_is_called_noise():
    alike = paper_crowd(1, sigma_min=1, raters=50, items=40, ratings=800)
    result = reputation.replay(
        log_table(alike.log), truth=truth_table(alike.truth, "default"), methods="mizzaro"
    )
    assert len(result.within_noise) == 1
    assert result.conclusion.endswith("is within noise.")


def test_a_forecast_uses_only_the_past_and_only_new_pairs():
    rows = [("a", "x", 1), ("b", "x", 3), ("a", "y", 5), ("c", "x", 5), ("a", "x", 1), ("a", "z", 1)]
    table = pl.DataFrame(rows, ["rater", "item", "value"], orient="row")
    result = reputation.replay(table, methods="mean", checkpoints=2, repeats="latest")
    assert value(result, "mean", "forecast_error") == 3


def test_rankings_are_judged_on_the_pairs_of_the_lists_to_come():
    table = log_table(ranking_crowd(8, 20, ties=0.2).log)
    past, future = table.head(80), table.tail(80)
    score = dict(reputation.score(past, methods="borda").items.select("item", "score").rows())
    wrong = [
        (1 - np.sign(round(score[one] - score[other], 9))) / 2
        for _, rows in future.group_by("rater")
        for (one, above), (other, below) in combinations(rows.select("item", "rank").rows(), 2)
        if above < below
    ]
    result = reputation.replay(table, methods="borda", checkpoints=2)
    assert value(result, "borda", "pairs_wrong") == pytest.approx(np.mean(wrong))


def test_a_top_choice_is_forecast_against_the_items_left_out():
    table = log_table(ranking_crowd(8, 200, length=1, top=True, noise=0.5).log)
    assert value(reputation.replay(table, methods="borda", unlisted="below"), "borda", "pairs_wrong") < 0.3


def test_boards_count_equally_and_those_with_no_truth_are_left_out():
    crowds = {name: ranking_crowd(6, 12, seed=seed, board=name) for seed, name in enumerate("abc")}
    table = pl.concat(log_table(crowd.log) for crowd in crowds.values())
    truth = pl.concat(truth_table(crowds[name].truth, name) for name in "ab")
    ranked = truth.select("board", "item", rank=pl.col("value").rank(descending=True).over("board"))
    result = reputation.replay(table, truth=ranked, methods="borda", checkpoints=2)
    assert result.notes == ["left out the boards that have no truth: c"]
    assert value(result, "borda", "tau") == pytest.approx(result.history.filter(checkpoint=2)["tau"].mean())
    assert value(result, "borda", "tau") > 0.5


def test_truth_on_another_scale_is_used_for_its_order_only():
    result = reputation.replay(LOG, truth=TRUTH.with_columns(pl.col("value") * 100), methods="mean")
    assert result.measure is measures.TAU
    assert "only their order is used" in result.notes[-1]


def test_attacks_show_how_far_methods_move_and_who_they_catch():
    table = log_table(long_tailed_crowd(5000, 200, 100).log)
    result = reputation.replay(table, methods="yzlm", attacks=["extreme", "brigade"], checkpoints=2)
    assert value(result, "yzlm", "extreme_shift") < 0.7 * value(result, "mean", "extreme_shift")
    assert value(result, "yzlm", "extreme_auc") > 0.9
    assert value(result, "mean", "extreme_auc") is None
    assert 0.6 < value(result, "mean", "brigade_shift") < 1.34  # A third of the gap to the lowest value.


@settings(max_examples=15)
@given(histories)
def test_any_history_however_short_has_a_replay_and_a_report(tmp_path_factory, log):
    result = replay_logs([(log, Definition(Scale(1, 5, 1)))], methods=["yzlm"], checkpoints=3)
    ReportableReplay.of(result).write_report(path := tmp_path_factory.mktemp("report") / "report.html")
    assert result.conclusion in path.read_text(encoding="utf-8")
    assert (result.best is None) == (result.summary["forecast_error"].count() == 0)


def test_the_report_stands_alone_and_keeps_ids_as_text(tmp_path):
    hostile = LOG.with_columns(pl.format("<script>${}$", "item").alias("item"), board=pl.lit("<b>"))
    result = reputation.replay(hostile, methods="yzlm", attacks="ring", checkpoints=3)
    result.write_report(tmp_path / "report.html", "<i>title")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;$i" in page
    assert not any(text in page for text in ("<script", "<i>", 'src="', "<link", 'href="http'))
    for title in (
        "As the log unfolds",
        "Items that move",
        "Raters that move",
        "spread of reputations",
        "Under attack",
    ):
        assert title in page


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"truth": pl.DataFrame({"item": ["unheard of"], "value": [1]})}, "names none of the log's items"),
        ({"checkpoints": 1}, "2 to 1,000 checkpoints"),
        ({"methods": "median"}, "no method 'median'"),
        ({"attacks": "sybil"}, "no attack 'sybil'"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(reputation.InputError, match=message):
        reputation.replay(LOG, **options)
