"""What every registered method for rankings must do."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from reputation.engine import Engine
from reputation.events.types import Ranking, Retraction
from reputation.methods import METHODS
from reputation.model.batch import Batch
from reputation.model.ranking_log import RankingLog
from reputation.scoring.offline import define
from reputation.scoring.passes import run_pass
from reputation.simulation.rankings import ranking_crowd
from tests.reputation.ranking_boards import boards, column, log_of, scored

pytestmark = pytest.mark.parametrize("method", METHODS["rankings"])


@given(boards())
def test_results_are_finite_and_in_range(method, log):
    scores = scored(log, method)
    fit = scores.boards[0].verdict.fits[method]
    assert np.isfinite(fit.estimate).all() and abs(fit.score.mean()) < 1e-9 and fit.score.std() < 1 + 1e-9
    assert fit.low is None or ((fit.low <= fit.score) & (fit.score <= fit.high)).all()
    assert fit.reputation is None or ((fit.reputation >= 0) & (fit.reputation <= 1)).all()
    assert not any("converge" in note for note in scores.notes)


@given(boards(), st.randoms())
def test_names_and_the_order_of_arrival_do_not_matter(method, log, random):
    def shuffled(values):
        return random.sample(values, len(values))

    def renamed(event):
        order = [shuffled([item.upper() for item in tier]) for tier in event.order]
        return replace(event, rater=event.rater.upper(), order=order)

    before = scored(log, method)
    after = scored(RankingLog.of("default", shuffled([renamed(event) for event in log.events])), method)
    for table, name in [("items", "score"), ("raters", "reputation")]:
        expected = {key.upper(): value for key, value in column(getattr(before, table), name).items()}
        assert column(getattr(after, table), name) == pytest.approx(expected, abs=1e-6)


@given(boards())
def test_items_with_the_same_evidence_share_a_rank(method, log):
    def twin(event):
        order = [[{"a": "b", "b": "a"}.get(item, item) for item in tier] for tier in event.order]
        return replace(event, rater=f"twin of {event.rater}", order=order)

    mirrored = RankingLog.of("default", [*log.events, *map(twin, log.events)])
    items = scored(mirrored, method).items
    rank, score, component = (column(items, name) for name in ("rank", "score", "component"))
    assert score.get("a") == pytest.approx(score.get("b"), abs=1e-9)
    assert (rank.get("a") == rank.get("b")) == (component.get("a") == component.get("b"))


@pytest.mark.parametrize("raters", [1, 2, 500])
@pytest.mark.parametrize("items", [2, 5, 60])
def test_one_rater_or_a_unanimous_crowd_gets_its_order(method, raters, items):
    order = [f"i{k}" for k in range(items)]
    scores = scored(log_of(*[order] * raters), method)
    assert column(scores.items, "rank") == {item: k + 1 for k, item in enumerate(order)}
    assert scores.notes == []


def test_the_order_inside_the_ties_of_long_lists_does_not_matter(method):
    orders = [event.order for event in ranking_crowd(200, 4, ties=0.6).log.events]
    orders = [[*order[:9], ["twin", "other twin"], *order[9:]] for order in orders]
    flipped = [[tier[::-1] if isinstance(tier, list) else tier for tier in order] for order in orders]
    before, after = (scored(log_of(*each), method).items for each in (orders, flipped))
    assert column(after, "score") == pytest.approx(column(before, "score"), abs=1e-6)
    assert column(after, "rank")["twin"] == column(after, "rank")["other twin"]


def test_one_raters_ties_and_unlisted_items_are_kept(method):
    log = log_of([["a", "b"], "c", ["d", "e"], ["f", "g"]], unlisted="below")
    log = RankingLog.of("default", [*log.events, Ranking("r0", [["y", "z"]], "names two more items")])
    rank = column(scored(log, method).items, "rank")
    assert rank == {"a": 1, "b": 1, "c": 3, "d": 4, "e": 4, "f": 6, "g": 6, "y": 8, "z": 8}


@pytest.mark.parametrize(
    "orders", [["a"], ["a", "a"], [[list("abc")]] * 3, ["ab", "bc", "ca"], ["abc", "cba"]]
)
def test_no_net_evidence_gives_no_order(method, orders):
    assert set(scored(log_of(*orders), method).items["score"]) == {0}


def test_copied_lists_leave_the_other_items_in_order(method):
    log = log_of(*["abcd"] * 300, *["abcdefg"] * 3)
    order = scored(log, method).items["item"].to_list()
    assert [item for item in order if item in "efg"] == list("efg") and order[0] == "a"


def test_half_reversed_favours_neither_order(method):
    assert set(scored(log_of(*["abcdefgh", "hgfedcba"] * 10), method).items["rank"]) == {1}


def test_groups_that_no_list_connects_are_marked(method):
    scores = scored(log_of("xy", "ab", "cb", "z"), method)
    assert column(scores.items, "component") == {"a": 1, "b": 1, "c": 1, "x": 2, "y": 2, "z": 3}
    assert any("3 groups" in note for note in scores.notes)
    assert set(scored(log_of("xy", "ab", unlisted="below"), method).items["component"]) == {1}


@pytest.mark.parametrize(
    "shape", [{}, {"length": 2, "lists": 3000}, {"length": 8, "top": True}, {"ties": 0.8}]
)
def test_a_simulated_truth_is_recovered(method, shape):
    crowd = ranking_crowd(20, 100, **shape)
    score = column(scored(crowd.log, method).items, "score")
    assert np.corrcoef([(score[item], crowd.truth[item]) for item in score], rowvar=False)[0, 1] > 0.85


def test_a_stream_ends_where_its_file_does(method):
    """The crowd changes sides on the way, which a fit that remembered its past would miss."""
    early = ranking_crowd(12, 30, length=6, noise=0.2).log.events
    late = [replace(event, rater=f"new {k}", order=event.order[::-1]) for k, event in enumerate(early * 2)]
    events = [*early, *late, Retraction("r1"), Ranking("r2", ["i1", ["i2", "i3"]], unlisted="below")]
    log, engine = RankingLog.of("default", events), Engine()
    for event in events:
        engine.apply(Batch.of([event], arrival=0))
        verdict = run_pass(engine.snapshot("default"), define(log, None), [method])
    streamed = dict(zip(engine.ids(engine.snapshot("default"))[0], verdict.items["score"], strict=True))
    assert streamed == pytest.approx(column(scored(log, method).items, "score"), abs=1e-9)
