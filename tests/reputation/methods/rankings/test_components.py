"""Items that no list connects have nothing to do with each other, whatever the method."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from reputation.events.types import Ranking
from reputation.methods import METHODS
from reputation.methods.rankings.thurstone import placing
from reputation.model.ranking_log import RankingLog
from reputation.simulation.rankings import ranking_crowd
from tests.reputation.comparison_rows import votes
from tests.reputation.ranking_boards import boards, column, log_of, scored

every_method = pytest.mark.parametrize("method", METHODS["rankings"])


def side_by_side(logs):
    """The logs on one board. They share their raters, and none of their items."""
    events = [
        replace(event, order=renamed(event.order, part), list=f"{part}/{event.list}", unlisted="unseen")
        for part, log in enumerate(logs)
        for event in log.events
    ]
    return RankingLog.of("default", events)


def renamed(order, part):
    return [renamed(each, part) if isinstance(each, list) else f"{part}/{each}" for each in order]


def assert_scored_as_if_alone(logs, method, paper=False):
    together, nothing = scored(side_by_side(logs), method, paper), log_of()
    for part, log in enumerate(logs):
        alone = scored(side_by_side([nothing] * part + [log]), method, paper).items
        for name in {"score", "low", "high", "win_rate", method} & set(alone.columns):
            expected, found = column(alone, name), column(together.items, name)
            assert {item: found[item] for item in expected} == pytest.approx(expected, abs=1e-9)
    return together


@every_method
@given(st.lists(boards(), min_size=2, max_size=3), st.booleans())
def test_components_are_scored_as_if_alone(method, logs, paper):
    assert_scored_as_if_alone(logs, method, paper)


@every_method
def test_so_are_components_of_very_different_kinds(method):
    logs = [
        ranking_crowd(40, 6, ties=0.3).log,
        ranking_crowd(12, 8, lists=900, length=2, ties=0.3).log,
        ranking_crowd(6, 300, length=2).log,
        log_of(*["abcd"] * 30),
    ]
    assert_scored_as_if_alone(logs, method)


def test_a_case_is_found_in_its_component_as_it_is_alone():
    honest = ranking_crowd(10, 25, noise=0.7).log
    *rest, worst = scored(honest, "borda").items["item"]
    fakes = [Ranking(f"fake{k}", [worst, *rest]) for k in range(8)]
    logs = [ranking_crowd(20, 200, length=4).log, RankingLog.of("default", [*honest.events, *fakes])]
    scores = assert_scored_as_if_alone(logs, "thurstone")
    case = scores.cases.row(0, named=True)
    assert case["accounts"] == [each.rater for each in fakes] and f"1/{worst}" in case["items"]
    assert sorted(scores.raters.drop_nulls("group")["rater"]) == case["accounts"]


def test_fitting_the_slowest_components_apart_changes_nothing(monkeypatch):
    log = side_by_side([ranking_crowd(5, 4, length=(2, 4), ties=0.2, seed=seed).log for seed in range(60)])
    results, refit = [], placing._with_refit
    monkeypatch.setattr(placing, "_with_refit", lambda *given: results.append(None) or refit(*given))
    monkeypatch.setattr(placing, "PATIENCE", 0)
    apart = scored(log, "thurstone")
    monkeypatch.setattr(placing, "PATIENCE", placing.MOST_ROUNDS)
    together = scored(log, "thurstone")
    assert results
    for table, name in [("items", "high"), ("items", "win_rate"), ("raters", "noise")]:
        assert column(getattr(apart, table), name) == pytest.approx(column(getattr(together, table), name))


@every_method
@given(st.lists(boards(), min_size=2, max_size=3))
def test_each_components_ranks_follow_the_last_ones(method, logs):
    items = scored(side_by_side(logs), method).items
    rank, component = items["rank"].to_numpy(), items["component"].to_numpy()
    firsts = np.flatnonzero(np.diff(component, prepend=0))
    assert (np.diff(component) >= 0).all() and (np.diff(rank) >= 0).all()
    assert rank[firsts].tolist() == (firsts + 1).tolist()


@every_method
def test_a_judge_of_several_components_has_one_row(method):
    raters = scored(votes({"a>b": 3, "b>a": 1, "x>y": 7, "y>z": 7}, judges=1), method).raters
    assert raters.select("rater", "count").rows() == [("j0", 18)]
