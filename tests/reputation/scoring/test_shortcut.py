import math

from hypothesis import given

from reputation.engine import Engine
from reputation.engine.tables import supersedes
from reputation.files.boards import in_time_order
from reputation.kernels.arrays import pick
from reputation.model.definition import Definition
from reputation.model.scale import Scale
from reputation.scoring.shortcut import final_ratings
from tests.support.boards import STARS, rating_events
from tests.support.logs import histories, rating_log


@given(histories)
def test_the_shortcut_gives_the_snapshot_that_the_engine_would_take(log):
    engine, scale = Engine(), Scale(1, 5, 1)
    engine.define(log.board, Definition(scale))
    engine.load(log)
    expected, (snapshot, replaced) = engine.snapshot(log.board), final_ratings(log, scale)
    assert replaced == engine.replaced(log.board)
    assert (pick(log.items, snapshot.item_key), pick(log.raters, snapshot.rater_key)) == engine.ids(expected)
    for column in ("rater", "item", "value", "time"):
        assert getattr(snapshot, column).tolist() == getattr(expected, column).tolist()


@given(rating_events().filter(bool))
def test_whatever_the_order_of_arrival_the_shortcut_keeps_the_rating_that_supersedes_the_others(events):
    rows, latest = (
        [(each.rater, each.item, getattr(each, "value", math.nan), each.time) for each in events],
        {},
    )
    for rater, item, value, time in rows:
        if supersedes(time, latest.get((rater, item), (None, -math.inf))[1]):
            latest[rater, item] = value, time
    log = rating_log(rows)
    kept, _ = final_ratings(log[in_time_order(log.time)], STARS)
    ids = pick(log.raters, kept.rater_key[kept.rater]), pick(log.items, kept.item_key[kept.item])
    expected = [(*pair, value, time) for pair, (value, time) in latest.items() if not math.isnan(value)]
    assert sorted(zip(*ids, kept.value.tolist(), kept.time.tolist(), strict=True)) == sorted(expected)
