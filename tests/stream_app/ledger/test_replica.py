import numpy as np
import pytest
from aiokafka import ConsumerRecord, TopicPartition
from hypothesis import given
from hypothesis import strategies as st

from reputation.events.types import Ranking, Rating
from reputation.model.batch import Batch
from state.errors import UnsafeError
from state.position import Fingerprint
from stream_app.ledger import records
from stream_app.ledger.records import Define, Events, Round
from stream_app.ledger.replica import Replica
from tests.support.boards import STARS, contents, mixed_events

MESSAGE_BYTES = 900 * 1024


def read(events, start, end, generation=0):
    """What intake writes for some of one source partition's events, whose offsets have gaps."""
    offsets = 3 * np.arange(start, min(end, len(events)))
    known = Round(generation, {0: Fingerprint(3 * end, 0)}, STARS, oldest=0)
    batch = Batch.of(events[start:end], arrival=0)
    return Events(batch.with_columns(source=np.zeros(len(offsets), int), offset=offsets), known)


def through_the_ledger(record, headers=None):
    headers = records.headers(4) if headers is None else headers
    messages = [
        ConsumerRecord("ledger", 0, 0, 0, 0, None, each, None, 0, 0, headers)
        for each in (
            records.split(record, MESSAGE_BYTES) if isinstance(record, Events) else [records.encode(record)]
        )
    ]
    assert all(len(each.value) <= MESSAGE_BYTES for each in messages)
    return [records.decode(each, TopicPartition("ledger", 0), partitions=4) for each in messages]


@given(mixed_events(), st.lists(st.tuples(st.integers(0, 10), st.integers(1, 10))))
def test_an_intake_that_goes_back_and_cuts_other_batches_changes_nothing(events, restarts):
    once, again, reached = Replica(), Replica(), 0
    once.apply_events(read(events, 0, len(events)))
    for back, length in [*restarts, (0, len(events))]:
        start = max(reached - back, 0)
        for record in through_the_ledger(read(events, start, start + length)):
            again.apply_events(record)
        reached = max(reached, start + length)
    assert contents(again.engine) == contents(once.engine)


def test_a_new_generation_of_the_events_topic_has_offsets_of_its_own():
    replica = Replica()
    for generation, rater in enumerate(["ann", "bo"]):
        replica.apply_events(read([Rating(rater, "a", 3)], 0, 1, generation))
    assert replica.engine.snapshot("default").n_raters == 2


def test_a_batch_too_large_for_the_broker_is_split_in_order():
    events = [Ranking(rater, [f"{item:400}" for item in range(1000)], time=0.0) for rater in "abcde"]
    parts = through_the_ledger(read(events, 0, 5))
    assert len(parts) > 1
    assert [part.batch.event(row) for part in parts for row in range(len(part.batch))] == events


def test_a_refused_command_leaves_its_reason():
    replica = Replica()
    assert replica.apply_command(0, Define("films", scale=STARS))
    assert not replica.apply_command(1, Define("films", kind="rankings"))
    assert not replica.apply_command(2, Define("films", beta=-1))
    assert list(replica.position.refusals) == [1, 2]
    assert replica.engine.boards.definition("films").beta == 1


@pytest.mark.parametrize(
    ("headers", "reason"),
    [([], "did not write"), ([("format", b"3")], "format 3"), (records.headers(3), "from 3 to 4")],
)
def test_a_record_from_elsewhere_is_refused(headers, reason):
    with pytest.raises(UnsafeError, match=reason):
        through_the_ledger(Define("films"), headers)
