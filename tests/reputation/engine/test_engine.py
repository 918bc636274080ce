import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reputation.engine import Engine
from reputation.errors import InputError
from reputation.events.types import Ranking, Rating, Retraction
from reputation.model.batch import Batch
from reputation.model.definition import Definition
from reputation.model.scale import Scale
from tests.support.boards import (
    STARS,
    contents,
    engine_with,
    mixed_events,
    random_ratings,
    rating_events,
    verdict_by_id,
)


def stored(engine):
    snapshot = engine.snapshot("default")
    items, raters = engine.ids(snapshot)
    rows = zip(snapshot.rater, snapshot.item, snapshot.value, strict=True)
    return {(raters[rater], items[item]): value for rater, item, value in rows}


def assert_sums_hold(engine):
    """Each item is the weighted mean of its ratings that count."""
    ratings, items = engine.ratings.rows[: engine.ratings.size], engine.items.rows[: engine.items.size]
    counted = ratings[ratings["mizzaro_weight"] > 0]

    def by_item(values):
        return np.bincount(counted["item"], values, len(items))

    assert items["count"].tolist() == by_item(None).tolist()
    assert items["total"] == pytest.approx(by_item(counted["value"]))
    assert items["steadiness"] == pytest.approx(by_item(counted["mizzaro_weight"]), rel=1e-8, abs=0)
    weighted = by_item(counted["mizzaro_weight"] * counted["value"])
    assert items["score"] * items["steadiness"] == pytest.approx(weighted, rel=1e-8, abs=0)


@given(rating_events())
def test_the_latest_time_wins_and_then_the_later_arrival(events):
    latest = {(event.rater, event.item): event for event in sorted(events, key=lambda event: event.time)}
    assert stored(engine_with(events)) == {
        pair: each.value for pair, each in latest.items() if isinstance(each, Rating)
    }


@given(rating_events(), st.booleans())
def test_changes_and_retractions_leave_the_sums_exact(events, paper):
    assert_sums_hold(engine_with(events, Definition(STARS, paper=paper)))


@pytest.mark.parametrize("paper", [False, True])
def test_a_raters_live_score_is_the_closed_form_through_churn(paper):
    ratings, random = random_ratings(1), np.random.default_rng(1)
    engine = engine_with([Rating(*each) for each in ratings], Definition(STARS, paper=paper))
    for rater, item, _ in (ratings[row] for row in random.integers(len(ratings), size=300)):
        before = stored(engine)
        event = (
            Retraction(rater, item) if random.random() < 0.5 else Rating(rater, item, random.integers(1, 6))
        )
        engine.apply(Batch.of([event], arrival=0))
        if stored(engine) != before:
            live = engine.raters.rows[engine.raters.find(engine.boards.row("default"), rater)]
            afresh = verdict_by_id(engine, methods=["mizzaro"])[1]["mizzaro"].get(rater, 0)
            assert live["score"] == pytest.approx(afresh, abs=1e-6)
    assert_sums_hold(engine)


@given(mixed_events(), st.lists(st.integers(0, 40)), st.sampled_from([None, STARS]))
def test_state_does_not_depend_on_where_batches_are_cut(events, cuts, default_scale):
    whole, pieces = Engine(), Engine()
    rejected = [(each.row, each.reason) for each in whole.apply(Batch.of(events, arrival=0), default_scale)]
    rejected_in_pieces = [
        (start + each.row, each.reason)
        for start, end in pairwise([0, *sorted(cuts), 40])
        for each in pieces.apply(Batch.of(events[start:end], arrival=0), default_scale)
    ]
    assert (contents(pieces), rejected_in_pieces) == (contents(whole), rejected)


def test_repeating_a_value_only_advances_its_time():
    engine = engine_with([Rating("ann", "a", 4, time=1), Rating("bo", "a", 2, time=1)])
    before = verdict_by_id(engine, methods=["mizzaro"])[0]["mizzaro"]
    engine.items.moved.take()
    engine.apply(Batch.of([Rating("ann", "a", 4, time=9), Rating("ann", "a", 1, time=5)], arrival=0))
    assert verdict_by_id(engine, methods=["mizzaro"])[0]["mizzaro"] == before
    assert not engine.items.moved
    assert engine.replaced("default") == 2


@given(rating_events(), st.integers(0, 40))
def test_a_ban_hides_past_and_future_events_until_it_is_lifted(events, when):
    engine = engine_with(events[:when])
    engine.ban("default", "a")
    engine.apply(Batch.of(events[when:], arrival=0))
    assert stored(engine) == stored(engine_with([event for event in events if event.rater != "a"]))
    assert engine.banned("default") == ["a"]
    assert_sums_hold(engine)
    engine.ban("default", "a", banned=False)
    assert stored(engine) == stored(engine_with(events))
    assert_sums_hold(engine)


def test_a_new_definition_reruns_mizzaro():
    events, wider = [Rating(*each) for each in random_ratings(2)], Definition(Scale(0, 10), paper=True)
    engine = engine_with(events)
    engine.define("default", wider)
    got, want = (
        verdict_by_id(each, methods=["mizzaro"])[0]["mizzaro"]
        for each in (engine, engine_with(events, wider))
    )
    assert got == pytest.approx(want, abs=1e-6)


@pytest.mark.parametrize(
    ("definition", "reason"),
    [(Definition(Scale(1, 4, 1)), "would exclude 1"), (Definition(), "holds ratings")],
)
def test_a_definition_that_would_lose_ratings_is_refused(definition, reason):
    engine = engine_with([Rating("ann", "a", 5)])
    before = contents(engine)
    with pytest.raises(InputError, match=reason):
        engine.define("default", definition)
    assert contents(engine) == before


def test_a_deleted_board_starts_afresh_as_either_kind():
    engine = engine_with([Rating("ann", "a", 5, time=9), Rating("bo", "a", 1, time=9)])
    engine.ban("default", "bo")
    engine.delete_board("default")
    assert [each.cause for each in engine.apply(Batch.of([Rating("ann", "a", 5)], arrival=0))] == [
        "undeclared"
    ]
    engine.apply(Batch.of([Ranking("bo", ["a", "b"]), Ranking("cy", ["b"])], arrival=0))
    engine.delete_item("default", "b")
    assert engine.ids(engine.snapshot("default")) == (["a"], ["bo"])
    engine.delete_board("default")
    engine.apply(Batch.of([Rating("bo", "a", 2, time=1)], arrival=0), default_scale=STARS)
    assert stored(engine) == {("bo", "a"): 2}


def test_a_ranking_replaces_or_retracts_only_its_own_list():
    events = [
        Ranking("bo", ["a", "b"], "first", time=5),
        Ranking("bo", ["b", ["a", "c"]], "first", "below", time=6),
        Ranking("bo", ["c", "a"], "first", time=1),
        Ranking("bo", ["a", "c"], time=1),
        Retraction("bo", time=2),
    ]
    engine = engine_with(events, Definition())
    lists = engine.snapshot("default")
    items, _ = engine.ids(lists)
    assert ([items[each] for each in lists.item], lists.rank.tolist(), lists.below.tolist()) == (
        ["b", "a", "c"],
        [0, 1, 1],
        [True],
    )
    assert engine.replaced("default") == 2


def test_a_persistent_dissenter_keeps_a_little_weight():
    agreeing = [Rating(f"r{rater}", item, 5) for item in range(3) for rater in range(5)]
    engine = engine_with(
        [*agreeing, *(Rating("no", item, 1) for item in (0, 1, 2, "alone"))], Definition(STARS, paper=True)
    )
    assert all(map(math.isfinite, verdict_by_id(engine, methods=["mizzaro"])[0]["mizzaro"].values()))
