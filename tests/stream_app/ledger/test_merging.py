"""Records that are read as one must leave what they would one at a time."""

import msgspec
import numpy as np
from aiokafka import TopicPartition
from hypothesis import given
from hypothesis import strategies as st

from reputation.events.types import Rating
from reputation.model.batch import Batch
from reputation.model.scale import Scale
from state.position import Fingerprint
from stream_app.kafka.fingerprints import fingerprint
from stream_app.kafka.internals.records import Record
from stream_app.ledger import records
from stream_app.ledger.merging import decode_merged
from stream_app.ledger.records import Ban, Claim, Events, Round
from stream_app.ledger.replica import Replica
from stream_app.worker.runtime.rejected import RejectedEvent
from tests.support.boards import STARS, contents, mixed_events

WHERE = TopicPartition("ledger", 0)


def polled(events, first, source=0, generation=0, scale=STARS):
    offset = first + np.arange(len(events))
    sources = np.full(len(events), source, "<i4" if first % 2 else "<i8")  # Releases may differ in a type.
    batch = Batch.of(events, arrival=0).with_columns(source=sources, offset=offset)
    return Events(
        batch, Round(generation, {source: Fingerprint(first + len(events), 0)}, scale, oldest=first)
    )


def stored(ledger):
    headers = tuple(records.headers(1))
    return [
        Record(place, 0, value=records.encode(each), headers=headers) for place, each in enumerate(ledger)
    ]


def applied(entries):
    replica, rejected = Replica(), []
    for place, record in entries:
        if isinstance(record, Events):
            events, rejections = replica.apply_events(record)
            rejected += [RejectedEvent.among(events, why) for why in rejections]
        elif not isinstance(record, Claim):
            replica.apply_command(place.offset, record)
        replica.position.last = place
    reasons = [(each.why.reason, *each[1:]) for each in rejected]
    return contents(replica.engine), msgspec.structs.astuple(replica.position), reasons


POLLS = st.tuples(
    st.integers(0, 30), st.integers(1, 4), st.integers(0, 1), st.sampled_from([0] * 9 + [1]),
    st.sampled_from([STARS] * 8 + [None, Scale(0, 10)]),
)  # fmt: skip


@given(
    mixed_events(), st.lists(POLLS | POLLS | st.sampled_from([Claim("me"), Ban("default", "0")]), min_size=1)
)
def test_merging_changes_nothing_even_among_repeats_and_commands(events, steps):
    events = events + [Rating("ann", item, 3, "taste") for item in range(34)]
    ledger = [
        polled(events[step[0] :][: step[1]], step[0], *step[2:]) if isinstance(step, tuple) else step
        for step in steps
    ]
    messages = stored(ledger)
    one_by_one = [(fingerprint(each), records.decode(each, WHERE, 1)) for each in messages]
    assert applied(decode_merged(messages, WHERE, 1)) == applied(one_by_one)


def test_events_are_merged_up_to_a_command_whatever_their_columns():
    ones = [polled([Rating("ann", place, 3, "taste" if place % 2 else None)], place) for place in range(6)]
    entries = list(decode_merged(stored([*ones[:4], Claim("me"), *ones[4:]]), WHERE, 1))
    assert [place.offset for place, _ in entries] == [3, 4, 6]
    assert [list(events.batch.item) for _, events in entries[::2]] == [["0", "1", "2", "3"], ["4", "5"]]
