"""Reading ratings by field must give what reading each message by itself gives, whatever the messages."""

import json
import random

import numpy as np
import pytest

from reputation.events import limits
from reputation.events.flat import decode_flat
from reputation.events.messages import Messages
from reputation.events.types import Rating
from reputation.model import admission
from state.columns import pack_columns

NOW = 1798884000.0
IDS = [
    '"ann"',
    '"a b/c"',
    "7",
    "0",
    '"007"',
    '"7"',
    "-7",
    "-0",
    "9" * 30,
    '"日本"',
    r'"\u00e9\n"',
    r'"a\"b\\"',
]
NUMBERS = ["4", "0", "-0", "-0.0", "3.5", "1e0", "25E-1", "0.30000000000000004", "9007199254740993"]
TIMES = [
    "1735689600",
    "1735689600.1234567",
    "1735689600123",
    '"2025-01-01T10:00:00+01:00"',
    "null",
    "-1e30",
    "4e9",
]
SOUND = {"rater": IDS, "item": IDS, "value": NUMBERS}
OPTIONAL = {
    "board": IDS,
    "time": TIMES,
    "criterion": [*IDS, "null"],
    "type": ['"rating"'],
    "weight": ["1", "0.5", "100", "null"],
    "note": IDS + NUMBERS,
}
ODD = [
    *[
        '""',
        "null",
        "true",
        "nul",
        "01",
        "1.",
        ".5",
        "+1",
        "-",
        "1e999",
        "NaN",
        "1 2",
        "1,2",
        "",
        "1.5",
        '"4"',
    ],
    *["[]", "[1]", "{}", '{"a":1}', "]", '"\t"', '"\x7f"', r'"\x"', r'"\ud800"', '"a', '"\\"', '"\udcff"'],
    *[
        '"retraction"',
        '"ranking"',
        '"2025-01-01"',
        "9" * limits.ID_LENGTH + "9",
        f'"{"x" * limits.ID_LENGTH}x"',
    ],
]
KEYS = [*SOUND, *OPTIONAL, *Rating.__struct_fields__, "order", "", r"r\u0061ter", "räter", "valu", "values"]
OTHER_EVENTS = [
    b'{"type": "retraction", "rater": "ann", "item": 7}',
    b'{"type": "ranking", "board": "jury", "rater": "bo", "order": ["a", ["b", "c"]], "unlisted": "below"}',
    b"",
]


def message(draw, odd):
    """A rating, each part of which is spoilt with the chance `odd`."""
    if draw.random() < odd:
        return draw.choice(OTHER_EVENTS)
    offered = SOUND | {key: values for key, values in OPTIONAL.items() if draw.random() < 0.4}
    pairs = [(key, draw.choice(ODD if draw.random() < odd else values)) for key, values in offered.items()]
    if draw.random() < odd:
        pairs.append((draw.choice(KEYS), draw.choice(IDS + NUMBERS + ODD)))
    draw.shuffle(pairs)
    gap = draw.choice(["", "", " ", "\r\n\t"])
    text = f"{gap},".join(f'{gap}"{key}"{gap}:{gap}{value}' for key, value in pairs[draw.random() < odd :])
    data = bytearray(f"{gap}{{{text}{gap}}}{gap}".encode(errors="surrogateescape"))
    while draw.random() < odd:
        at = draw.randrange(len(data) + 1)
        data[at : at + draw.randrange(3)] = draw.choices(b'{}[]",:\\ 0e-\0\xff\xc3', k=draw.randrange(3))
    return bytes(data)


def outcome(messages):
    batch, rows, rejections = admission.decode_batch(messages, NOW - np.arange(len(messages)), NOW)
    events = [repr(batch.event(row)) for row in range(len(batch))]
    return events, pack_columns(batch.optional), batch.value.tobytes(), rows.tolist(), sorted(rejections)


@pytest.mark.parametrize(("size", "odd"), [(1, 0.15), (3, 0.05), (40, 0.003), (40, 0)])
def test_both_ways_accept_and_reject_the_same_for_the_same_reasons(size, odd, monkeypatch):
    draw = random.Random(size)
    polls = [[message(draw, odd) for _ in range(size)] for _ in range(12_000 // size)]
    by_field = list(map(outcome, polls))
    taken = sum(len(decode_flat(Messages.of(poll))[0]) for poll in polls)
    assert taken > 3000 and (odd or taken == 12_000)
    monkeypatch.setattr(admission, "decode_flat", lambda messages: ([], {}))
    for poll, found in zip(polls, by_field, strict=True):
        assert found == outcome(poll), poll


def test_other_events_and_broken_ones_do_not_hold_back_the_ratings_beside_them():
    rating = json.dumps({"rater": "ann", "item": "alien", "value": 4}).encode()
    assert decode_flat(Messages.of([rating, *OTHER_EVENTS, rating[:-1], rating]))[0].tolist() == [0, 5]


def test_a_rating_has_no_rule_but_the_types_of_its_fields():
    """Reading by field would pass such a rule by."""
    assert not hasattr(Rating, "__post_init__")


def test_a_retraction_with_a_null_value_leaves_its_neighbours_on_the_quick_way():
    rating = b'{"type": "rating", "rater": 1, "item": 2, "value": 3}'
    retraction = b'{"type": "retraction", "rater": 1, "item": 2, "value": null}'
    assert decode_flat(Messages.of([rating, retraction, rating]))[0].tolist() == [0, 2]
