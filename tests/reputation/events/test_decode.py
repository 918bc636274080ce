import json

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reputation.engine import Engine
from reputation.events import limits
from reputation.model.admission import decode_batch
from reputation.model.batch import Batch
from tests.support.boards import STARS, mixed_events

NOW = 1798884000.0
GOOD = {"rater": "ann", "item": "alien", "value": 4}
RANKING = {"type": "ranking", "rater": "bo"}


def decode(*messages):
    encoded = [each if isinstance(each, bytes) else json.dumps(each).encode() for each in messages]
    return decode_batch(encoded, np.full(len(encoded), NOW - 1), NOW)


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


@pytest.mark.parametrize(
    "time", ["2027-01-02T10:00:00Z", "2027-01-02T11:00:00+01:00", NOW, int(NOW), int(NOW) * 1000]
)
def test_every_spelling_of_a_time_agrees(time):
    assert decode(GOOD | {"time": time}).batch.time.tolist() == [NOW]


def test_defaults_and_unknown_fields():
    batch = decode({"rater": 7, "item": "007", "value": 4, "order": 12, "list": {}, "note": "[" * 500}).batch
    assert (batch.board.names, list(batch.rater), list(batch.item), batch.time.tolist()) == (
        ["default"],
        ["7"],
        ["007"],
        [NOW - 1],
    )


@pytest.mark.parametrize(
    ("message", "cause", "reason"),
    [
        (b"", "malformed", "truncated"),
        (b"[1]", "malformed", "object"),
        (b'{"rater": "a", "item": "b", "value": 1e999}', "malformed", "out of range"),
        (b'{"rater": "\xff", "item": "b", "value": 1}', "malformed", "UTF-8"),
        ({"rater": "ann", "item": "alien"}, "malformed", "value"),
        (GOOD | {"value": None}, "malformed", "value"),
        (GOOD | {"value": "4"}, "malformed", "value"),
        (GOOD | {"value": True}, "malformed", "value"),
        (GOOD | {"rater": ""}, "malformed", "rater"),
        (GOOD | {"rater": 1.5}, "malformed", "rater"),
        (GOOD | {"item": "x" * (limits.ID_LENGTH + 1)}, "malformed", "item"),
        (GOOD | {"item": 10**limits.ID_LENGTH}, "oversized", "id"),
        (GOOD | {"type": "vote"}, "malformed", "type"),
        (GOOD | {"time": "2027-01-02T10:00:00"}, "malformed", "timezone"),
        (GOOD | {"time": NOW + limits.SECONDS_AHEAD + 1}, "future", "future"),
        (GOOD | {"time": "9999-01-01T00:00:00Z"}, "future", "future"),
        (GOOD | {"note": nested(limits.NESTING)}, "oversized", "nested"),
        pytest.param(b'{"note":' + b"[" * 400_000, "oversized", "nested", id="unclosed"),
        (RANKING | {"order": []}, "malformed", "not 0"),
        (RANKING | {"order": ["a", []]}, "malformed", "order"),
        (RANKING | {"order": ["7", ["b", 7]]}, "malformed", "'7' is listed more than once"),
        (RANKING | {"order": list(range(limits.LIST_LENGTH + 1))}, "malformed", "10,000"),
        ({"type": "retraction", "rater": "ann", "item": None, "list": []}, "malformed", "list"),
    ],
)
def test_a_bad_event_is_set_aside_with_its_reason(message, cause, reason):
    batch, rows, (rejection,) = decode(GOOD, message, GOOD | {"note": nested(limits.NESTING - 1)})
    assert (len(batch), rows.tolist(), rejection.row, rejection.cause) == (2, [0, 2], 1, cause)
    assert reason in rejection.reason


@given(mixed_events())
def test_a_batch_gives_back_the_events_that_made_it(events):
    batch = decode(*map(msgspec.json.encode, events)).batch
    assert [batch.event(row) for row in range(len(batch))] == events
    odd = batch.take(np.arange(1, len(batch), 2))
    assert [odd.event(row) for row in range(len(odd))] == events[1::2]


FIELDS = st.sampled_from(["type", "board", "rater", "item", "value", "time", "order", "list", "unlisted"])
WORDS = st.sampled_from(["rating", "ranking", "retraction", "below", "0001-01-01T00:00:00+23:59"])
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | WORDS, st.lists, max_leaves=4
)
MUTATED = st.builds(
    dict.__or__,
    st.sampled_from([GOOD, RANKING | {"order": ["a"]}]),
    st.dictionaries(FIELDS, ANY_JSON, max_size=2),
)


@st.composite
def corrupted(draw):
    message = json.dumps(draw(MUTATED)).encode()
    at = draw(st.integers(0, len(message)))
    return message[:at] + draw(st.binary(max_size=3)) + message[at + draw(st.integers(0, 3)) :]


@settings(max_examples=300)
@given(st.lists(MUTATED | corrupted() | st.binary(), max_size=8))
def test_any_message_is_either_taken_or_rejected(messages):
    batch, rows, rejections = decode(*messages)
    assert sorted([*rows, *(each.row for each in rejections)]) == list(range(len(messages)))
    assert isinstance(batch, Batch) and np.isfinite(batch.time).all()
    engine = Engine()
    engine.apply(batch, default_scale=STARS)
    assert np.isfinite(engine.items.rows["score"]).all()
