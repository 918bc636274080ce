from collections import defaultdict
from itertools import pairwise
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reputation.engine import Engine
from reputation.errors import InputError
from reputation.events.decode import decode_event
from reputation.events.types import Rating
from reputation.files.boards import in_time_order
from reputation.kernels.arrays import pick
from reputation.model.batch import Batch
from reputation.model.definition import Definition
from reputation.model.logs import RatingLog
from reputation.model.scale import Scale
from reputation.model.table import Ids, Table
from reputation.scoring.shortcut import final_ratings
from state import packing
from tests.support.boards import STARS, contents, engine_with, rating_events, verdict_by_id

events_on_criteria = rating_events("pq")


def standing(events):
    latest = {(each.rater, each.item, each.criterion): each for each in sorted(events, key=lambda e: e.time)}
    return {key: each.value for key, each in latest.items() if isinstance(each, Rating)}


def ratings_in(snapshot, items, raters):
    each = snapshot.unmerged
    criteria = (
        each.criterion if snapshot.by_criterion is None else pick(each.criterion.names, each.criterion.number)
    )
    rows = zip(pick(raters, each.rater), pick(items, each.item), criteria, each.value, strict=True)
    return {(rater, item, criterion or None): value for rater, item, criterion, value in rows}


def assert_holds(engine, expected):
    snapshot, by_item = engine.snapshot("default"), defaultdict(list)
    assert ratings_in(snapshot, *engine.ids(snapshot)) == expected
    for (_, item, _), value in expected.items():
        by_item[item].append(value)
    for row, item in enumerate(engine.items.ids(engine.items.on_board(engine.boards.row("default")))):
        live = engine.items.rows[row]
        assert (live["count"], live["total"]) == (len(by_item[item]), pytest.approx(sum(by_item[item])))
    assert engine.raters.rows["count"].sum() == len(expected)


@given(events_on_criteria, st.lists(st.integers(0, 40)))
def test_the_latest_rating_on_each_criterion_counts_however_batches_are_cut_and_across_restarts(events, cuts):
    engine, journal = engine_with([]), []
    for start, end in pairwise([0, *sorted(cuts), 40]):
        engine.apply(Batch.of(events[start:end], arrival=0))
        journal.append(packing.compress(packing.take_unsaved(engine)))
        engine = Engine()
        for entry in journal:
            packing.restore(engine, entry)
        engine.reindex()
    assert_holds(engine, standing(events))
    assert contents(engine) == contents(engine_with(events))


@given(events_on_criteria, events_on_criteria)
def test_bans_and_deletions_reach_every_criterion(before, after):
    engine = engine_with([Rating("a", "w", 3, "p", time=0), *before])
    engine.ban("default", "a")
    engine.delete_item("default", "w")
    engine.apply(Batch.of(after, arrival=0))
    expected = standing([each for each in before if each.item != "w"] + after)
    assert_holds(engine, {key: value for key, value in expected.items() if key[0] != "a"})
    engine.ban("default", "a", banned=False)
    assert_holds(engine, expected)
    engine.delete_board("default")
    engine.define("default", Definition(STARS))
    engine.apply(Batch.of(after, arrival=0))
    assert_holds(engine, standing(after))


@given(events_on_criteria.filter(bool))
def test_the_shortcut_gives_the_engines_votes(events):
    batch = Batch.of(events, arrival=0)
    rows = in_time_order(batch.time)
    ids = {name: Ids.of(batch.columns[name].take(rows).tolist()) for name in ("rater", "item")}
    rest = {name: batch.columns[name][rows] for name in ("value", "time", *batch.optional)}
    log = RatingLog.of("default", Table(columns=ids | rest))
    engine, (snapshot, replaced) = Engine.of(log, Definition(STARS)), final_ratings(log, STARS)
    expected = engine.snapshot("default")
    assert replaced == engine.replaced("default")
    for column in ("rater", "item", "value", "time"):
        assert getattr(snapshot, column).tolist() == getattr(expected, column).tolist()
    ids = pick(log.items, snapshot.item_key), pick(log.raters, snapshot.rater_key)
    assert ratings_in(snapshot, *ids) == standing(events)


def test_to_mizzaro_a_judge_of_many_criteria_is_one_judge():
    many = [Rating("ann", "a", 4 + prompt % 2, prompt) for prompt in range(50)]
    items, _ = verdict_by_id(engine_with([*many, Rating("bo", "a", 1)]), methods=["mizzaro", "mean"])
    assert (items["count"]["a"], items["mizzaro"]["a"]) == (51, pytest.approx(fmean([4.5, 1])))
    assert items["mean"]["a"] == pytest.approx(226 / 51)


def test_a_new_scale_is_checked_against_the_ratings_and_not_their_means():
    engine = engine_with([Rating("ann", "a", 1, "p"), Rating("ann", "a", 4, "q")])
    engine.define("default", Definition(Scale(0, 5, 1)))
    with pytest.raises(InputError, match="would exclude 1 stored ratings, such as 1"):
        engine.define("default", Definition(Scale(2, 5, 0.5)))


def test_a_retraction_on_a_criterion_is_never_taken_for_that_of_a_ranking():
    with pytest.raises(InputError, match="needs an item"):
        decode_event(b'{"type": "retraction", "rater": "ann", "criterion": "p"}')
