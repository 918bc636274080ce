from hypothesis import given

from reputation.engine import Engine
from reputation.kernels.arrays import pick
from reputation.model.definition import Definition
from reputation.model.scale import Scale
from reputation.scoring.shortcut import final_ratings
from tests.support.logs import histories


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
