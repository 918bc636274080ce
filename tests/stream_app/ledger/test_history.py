from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reputation.engine import Engine
from reputation.errors import InputError
from reputation.events.types import Ranking, Rating, Retraction, order_of
from reputation.kernels.arrays import pick
from stream_app.ledger.history import _History
from stream_app.ledger.records import Ban, Delete
from stream_app.ledger.replica import Replica
from tests.stream_app.ledger.test_replica import read, through_the_ledger

RATER, ITEM, BOARD = (
    st.sampled_from("ab"),
    st.sampled_from("xyz"),
    st.sampled_from(["default"] * 3 + ["other"]),
)
COMMON = {"board": BOARD, "time": st.integers(0, 3).map(float)}
ORDER = st.lists(ITEM, min_size=1, unique=True) | st.just([["x", "y"], "z"])
LIST = st.sampled_from([None, "second"])
EVENTS = {
    "ratings": st.builds(Rating, RATER, ITEM, st.integers(1, 6).map(float), **COMMON),
    "rankings": st.builds(Ranking, RATER, ORDER, LIST, st.sampled_from(["unseen", "below"]), **COMMON),
}
RETRACTIONS = st.builds(Retraction, RATER, st.none() | ITEM, **COMMON)
COMMANDS = st.builds(Delete, BOARD, st.sampled_from([*"xxyyz", None])) | st.builds(
    Ban, BOARD, RATER, st.booleans()
)


def standing(engine):
    """What counts on the default board, by id."""
    snapshot = engine.snapshot("default")
    item_ids, rater_ids = engine.ids(snapshot)
    items = pick(item_ids, snapshot.item)
    if snapshot.kind == "ratings":
        said = items, snapshot.value.tolist()
    else:
        orders = [order_of(items[a:b], snapshot.rank[a:b].tolist()) for a, b in pairwise(snapshot.start)]
        said = map(str, orders), snapshot.below.tolist()
    return sorted(zip(pick(rater_ids, snapshot.rater), snapshot.time.tolist(), *said, strict=True))


@pytest.mark.parametrize("kind", EVENTS)
@settings(max_examples=200)
@given(data=st.data())
def test_a_replayed_history_leaves_what_the_engine_holds_after_deletions_and_bans(kind, data):
    rounds = st.tuples(st.lists(EVENTS[kind], min_size=1, max_size=4), st.lists(RETRACTIONS, max_size=1))
    replica, history, sent = Replica(), _History("default"), []
    for events, retractions in data.draw(st.lists(rounds, min_size=1, max_size=5)):
        start, sent = len(sent), sent + events + retractions
        record = read(sent, start, len(sent))
        history.add(start, *through_the_ledger(record))
        replica.apply_events(record)
        for command in data.draw(st.lists(COMMANDS, max_size=2)):
            history.add(start, command)
            replica.apply_command(start, command)
    if replica.engine.boards.definition("default") is None:
        with pytest.raises(InputError, match="there is no board"):
            history.finish()
        return
    assert standing(Engine.of(*history.finish())) == standing(replica.engine)
