from hypothesis import given
from hypothesis import strategies as st

from reputation.engine import Engine
from reputation.events.types import Ranking, Retraction
from reputation.model.batch import Batch
from reputation.model.definition import Definition
from reputation.model.ranking_log import RankingLog
from reputation.scoring.ranking_shortcut import final_rankings
from tests.reputation.ranking_boards import orders

fields = {
    "rater": st.sampled_from("xyz"),
    "list": st.sampled_from([None, "one", 2]),
    "time": st.integers(0, 5).map(float),
}
rankings = st.builds(Ranking, order=orders("abcde"), unlisted=st.sampled_from(["unseen", "below"]), **fields)
histories = st.lists(rankings | rankings | st.builds(Retraction, item=st.none(), **fields), max_size=20)


@given(histories, st.integers(0, 20))
def test_the_shortcut_gives_the_snapshot_that_the_engine_would_take(events, end):
    engine = Engine()
    engine.define("default", Definition())
    engine.apply(Batch.of(sorted(events, key=lambda event: event.time)[:end], arrival=0))
    expected = engine.snapshot("default")
    snapshot, *ids, replaced = final_rankings(RankingLog.of("default", events)[:end])
    assert (tuple(ids), replaced) == (engine.ids(expected), engine.replaced("default"))
    for column in ("rater", "below", "time", "start", "item", "rank"):
        ours, theirs = getattr(snapshot, column), getattr(expected, column)
        assert (ours.tolist(), ours.dtype) == (theirs.tolist(), theirs.dtype)


@given(histories)
def test_a_log_gives_back_the_events_that_it_was_made_of(events):
    def meaning(event):
        ranked = (event.entries(), event.unlisted) if type(event) is Ranking else None
        return event.time, event.rater, str(event.list), ranked

    in_order = sorted(events, key=lambda event: event.time)
    assert list(map(meaning, RankingLog.of("default", events).as_events())) == list(map(meaning, in_order))
