import numpy as np
import pytest
from scipy.stats import kendalltau, norm, spearmanr

from reputation.methods.rankings.thurstone import graph
from reputation.methods.rankings.thurstone.messages import evidence
from reputation.methods.rankings.tiers import telling
from reputation.sampling.loading import load_rankings
from reputation.scoring.offline import score_logs
from reputation.simulation.rankings import ranking_crowd
from tests.reputation.ranking_boards import column, log_of, scored


def tau(crowd, table, name="score"):
    score = column(table, name)
    return kendalltau(list(score.values()), [crowd.truth[item] for item in score]).statistic


@pytest.mark.parametrize("z", [-300, -38.5, -20.01, -19.99, -3.3, 0, 0.71, 4, 50])
def test_evidence_is_the_derivatives_of_the_log_normal_cdf(z):
    slope = np.exp(norm.logpdf(z) - norm.logcdf(z))
    assert evidence(2.0 * z, 4.0) == pytest.approx((slope / 2, slope * (slope + z) / 4), abs=1e-5)


def test_short_lists_are_ordered_better_than_by_borda_and_the_intervals_cover():
    crowd = ranking_crowd(500, 500, lists=5000, length=(2, 10))
    items = score_logs([crowd.log]).items
    assert tau(crowd, items) > tau(crowd, items, "weighted_borda") > tau(crowd, items, "borda")
    truth = np.array([crowd.truth[item] for item in items["item"]])
    truth = (truth - truth.mean()) / truth.std()
    assert 0.85 < np.mean((items["low"].to_numpy() < truth) & (truth < items["high"].to_numpy())) < 0.95


@pytest.mark.parametrize("method", ["weighted_borda", "thurstone"])
def test_experts_are_found_and_reversed_raters_are_flagged(method):
    crowd = ranking_crowd(30, 60, noise=0.5, reversed_share=0.1)
    raters = scored(crowd.log, method).raters
    row = np.array([int(rater[1:]) - 1 for rater in raters["rater"]])
    flagged, honest = (raters["flags"] == "reversed").to_numpy(), ~crowd.reversed[row]
    assert flagged[~honest & (crowd.noise[row] < 1)].all() and flagged.any() and not flagged[honest].any()
    assert spearmanr(raters["reputation"].to_numpy()[honest], crowd.noise[row][honest]).statistic < -0.9


def test_raters_at_chance_are_rarely_flagged_and_make_no_camps():
    scores = scored(ranking_crowd(10, 1000, noise=1e3).log, "thurstone")
    assert (scores.raters["flags"] != "").mean() < 0.02 and scores.notes == []


@pytest.mark.parametrize("noise", [0, 0.3])
def test_half_reversed_is_said_to_have_two_answers(noise):
    [note] = scored(ranking_crowd(10, 60, noise=noise, reversed_share=0.5).log, "thurstone").notes
    assert "two answers" in note


@pytest.mark.parametrize("ties", [0, 1])
def test_pooling_unlisted_items_is_close_to_spelling_them_out(monkeypatch, ties):
    log = ranking_crowd(300, 400, length=5, top=True, ties=ties, noise=2).log
    results = []
    for limit in (10**9, 0):
        monkeypatch.setattr(graph, "FEW_UNLISTED", limit)
        results.append(column(scored(log, "thurstone", paper=True).items, "score"))
    exact, pooled = results
    assert pooled != exact and pooled == pytest.approx(exact, abs=0.02 * np.ptp(list(exact.values())))


@pytest.mark.parametrize(
    "shape",
    [
        {"items": 3000, "raters": 20, "ties": 0.998},
        {"items": 3000, "raters": 10, "ties": 0.4},
        {"items": 3000, "raters": 3000, "length": 5, "top": True},
    ],
)
def test_large_ties_and_top_lists_converge_with_a_graph_no_larger_than_the_lists(shape):
    crowd = ranking_crowd(**shape)
    scores = score_logs([crowd.log])
    assert not any("converge" in note for note in scores.notes)
    assert tau(crowd, scores.items) > tau(crowd, scores.items, "borda")
    rankings, _, _ = load_rankings(crowd.log)
    assert len(graph.Graph.of(telling(rankings)).edges) <= 2 * len(rankings.item)


def test_methods_that_disagree_on_the_winner_are_named():
    [note] = score_logs([log_of(*["abcde"] * 5, "bdcea", "becda")]).notes
    assert "disagree on the winner (borda against weighted_borda and thurstone)" in note
