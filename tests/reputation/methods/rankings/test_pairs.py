"""Votes between two items: draws, odds, and the kinds of crowd that cast them."""

import numpy as np
import pytest
from scipy.stats import norm, spearmanr

from reputation.events.types import Ranking
from reputation.methods import METHODS, odds
from reputation.methods.rankings.thurstone.messages import draw_evidence
from reputation.methods.rankings.thurstone.pairs import Pairs
from reputation.model.ranking_log import RankingLog
from tests.reputation.comparison_rows import votes
from tests.reputation.ranking_boards import column, log_of, scored

TIES_DROPPED = {"heron=stoat": 9, "stoat>lynx": 4, "lynx>stoat": 1, "lynx>vole": 4, "vole>lynx": 1}


def arena(position, pairs, rater, noise=1.0, margin=0.0):
    """`pairs` has a row for each vote. The margin is in standard deviations of the error about a gap."""
    gap = (position[pairs[:, 0]] - position[pairs[:, 1]]) / (np.sqrt(2) * noise)
    gap += np.random.default_rng(1).standard_normal(len(gap))
    orders = [
        [[a, b]] if abs(lead) < margin else [a, b] if lead > 0 else [b, a]
        for (a, b), lead in zip(pairs.tolist(), gap, strict=True)
    ]
    return RankingLog.of("default", [Ranking(f"r{rater[k]}", order, k) for k, order in enumerate(orders)])


def matches(n_items, n_votes, reach=None):
    """Pairs of items whose numbers are less than `reach` apart."""
    random = np.random.default_rng(0)
    first = random.integers(n_items, size=n_votes)
    pairs = np.column_stack([first, first + random.integers(1, reach or n_items, n_votes)])
    return pairs[pairs[:, 1] < n_items] if reach else pairs % n_items


@pytest.mark.parametrize("lead", [-45, -3, 0, 0.4, 6])
@pytest.mark.parametrize("margin", [0.01, 1, 7])
def test_the_evidence_of_a_draw_is_the_derivatives_of_its_log_likelihood(lead, margin):
    def log_chance(lead, margin):
        near, far = norm.logcdf((np.array([margin, -margin]) - abs(lead)) / 2)
        return near + np.log1p(-np.exp(far - near))

    before, at, after = (log_chance(lead + step, margin) for step in (-1e-3, 0, 1e-3))
    widening = (log_chance(lead, margin + 1e-6) - log_chance(lead, margin - 1e-6)) / 2e-6
    expected = (after - before) / 2e-3, (2 * at - before - after) / 1e-6, widening
    assert draw_evidence(float(lead), float(margin), 4.0) == pytest.approx(expected, rel=0.01, abs=0.005)


@pytest.mark.parametrize("judges", [1, None])
def test_an_item_is_near_the_one_that_it_draws_with(judges):
    scores = scored(votes(TIES_DROPPED, judges), "thurstone")
    score = column(scores.items, "score")
    assert abs(score["heron"] - score["stoat"]) < 0.15 and score["heron"] > score["lynx"] + 0.8
    assert scores.notes == []


def test_a_longer_list_that_is_all_one_tie_is_a_draw():
    decided = [["stoat", "lynx", "vole"]] * 5 + [["lynx", "stoat", "vole"]]
    logs = (log_of(*decided, *[[["heron", "crane", "stoat"]]] * ties) for ties in (9, 90))
    few, many = (column(scored(log, "thurstone").items, "score") for log in logs)
    assert few["stoat"] - few["heron"] < few["heron"] - few["lynx"]
    assert many["heron"] == many["crane"] == pytest.approx(many["stoat"], abs=0.1)


@pytest.mark.parametrize("method", METHODS["rankings"])
def test_a_draw_connects_its_items_and_brings_them_closer(method):
    def gap(draws):
        score = column(
            scored(votes({"a>b": 6, "b>c": 6, "c>b": 2, "b>a": 2, "a=b": draws}), method).items, "score"
        )
        return score["a"] - score["b"]

    assert gap(0) > gap(10) > 0
    assert set(scored(votes(TIES_DROPPED), method).items["component"]) == {1}


def test_as_printed_a_draw_says_nothing():
    logs = (votes(TIES_DROPPED | {"heron=stoat": n, "stoat=vole": n}, judges=1) for n in (9, 0))
    with_draws, without = (scored(log, "thurstone", paper=True) for log in logs)
    assert column(with_draws.items, "score") == pytest.approx(column(without.items, "score") | {"heron": 0})
    assert column(with_draws.items, "component")["heron"] == 2
    assert with_draws.notes[0] == "thurstone: draws left out, as the printed model has none: 18"


@pytest.mark.parametrize("judges", [1, 40, None])
@pytest.mark.parametrize(("wins", "draws"), [(1100, 0), (1800, 0), (1000, 600), (60, 1920)])
def test_two_items_have_the_odds_that_their_votes_show(judges, wins, draws):
    scores = scored(votes({"a>b": wins, "a=b": draws, "b>a": 2000 - wins - draws}, judges), "thurstone")
    assert scores.pairs.rows() == [
        ("default", "a", "b", *(pytest.approx(n / 2000, abs=0.01) for n in (wins, draws)))
    ]
    assert column(scores.items, "win_rate")["a"] == pytest.approx((wins + draws / 2) / 2000, abs=0.01)


@pytest.mark.parametrize("judges", [1, 50, 20_000])
def test_an_honest_arena_has_calibrated_odds_and_no_cases(judges):
    position, pairs = np.linspace(-2, 2, 20), matches(20, 10_000)
    pairs = np.concatenate([pairs, np.tile(pairs[:10], (1000, 1))])  # Some matches are far the most popular.
    scores = scored(arena(position, pairs, np.arange(len(pairs)) % judges, margin=0.4), "thurstone")
    gap = (position[scores.pairs["item"].cast(int)] - position[scores.pairs["other"].cast(int)]) / np.sqrt(2)
    win, draw = norm.cdf(gap - 0.4), norm.cdf(gap + 0.4) - norm.cdf(gap - 0.4)
    assert np.abs(scores.pairs["chance"].to_numpy() - win).mean() < 0.025
    assert np.abs(scores.pairs["draw"].to_numpy() - draw).mean() < 0.025
    assert scores.notes == []


def test_merging_votes_that_are_alike_changes_nothing(monkeypatch):
    log = arena(np.linspace(-1, 1, 5), matches(5, 600), np.arange(600) % 3, margin=0.4)
    merged = column(scored(log, "thurstone").items, "win_rate")
    monkeypatch.setattr(Pairs, "merged", lambda pairs, weight: (pairs, weight, np.ones(len(weight))))
    assert column(scored(log, "thurstone").items, "win_rate") == pytest.approx(merged)


def test_judges_count_alike_until_their_votes_show_that_they_differ():
    position, pairs = np.linspace(-2, 2, 30), matches(30, 3000)
    judge = np.arange(3000) % 20
    alike, mixed = (
        column(scored(arena(position, pairs, judge, noise), "thurstone").raters, "noise")
        for noise in (1.0, np.where(judge < 5, 100.0, 1.0))
    )
    assert max(alike.values()) < 1.5 * min(alike.values())
    assert min(mixed[f"r{k}"] for k in range(5)) > 2 * max(mixed[f"r{k}"] for k in range(5, 20))


def test_items_that_meet_only_their_equals_keep_their_order():
    position, pairs = np.linspace(-3, 3, 200), matches(200, 3000, reach=30)
    items = scored(arena(position, pairs, np.arange(len(pairs))), "thurstone").items
    assert spearmanr(items["score"], position[items["item"].cast(int)]).statistic > 0.9


def test_a_win_rate_is_the_mean_chance_against_the_others(monkeypatch):
    log = arena(np.linspace(-2, 2, 150), matches(150, 3000), np.zeros(3000, int), margin=0.3)
    scores = scored(log, "thurstone")
    points = dict.fromkeys(scores.items["item"], 0.0)
    for _, item, other, chance, draw in scores.pairs.rows():
        points[item] += (chance + draw / 2) / 149
        points[other] += (1 - chance - draw / 2) / 149
    assert column(scores.items, "win_rate") == pytest.approx(points, abs=1e-4)
    monkeypatch.setattr(odds, "MOST_BANDS", 150)
    assert column(scored(log, "thurstone").items, "win_rate") == pytest.approx(points, abs=1e-12)
