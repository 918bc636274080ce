import json
from pathlib import Path

import jsonschema
import pytest

from reputation.errors import InputError
from reputation.events.decode import decode_event
from reputation.events.schemas import schemas

COMMITTED = Path(__file__).parents[3] / "docs" / "schemas"
RATING = {"rater": "ann", "item": 7, "value": 4}
RANKING = {"type": "ranking", "rater": "bo", "order": ["a", ["b", 3]]}


def test_the_committed_schemas_are_current():
    committed = {file.stem: json.loads(file.read_text()) for file in COMMITTED.iterdir()}
    assert committed == schemas(), "run: python -m reputation.events.schemas docs/schemas"


@pytest.mark.parametrize(
    "event",
    [
        *(
            RATING | change
            for change in [{}, {"type": "rating"}, {"extra": 1}, {"time": "2020-01-01T00:00:00Z"}]
        ),
        *(RATING | change for change in [{"value": None}, {"value": "4"}, {"rater": ""}, {"type": "vote"}]),
        *(RANKING | change for change in [{}, {"order": []}, {"order": ["a", "a"]}, {"unlisted": "above"}]),
        RATING | {"type": "retraction"},
        {"type": "retraction"},
        {"rater": "bo", "order": ["a"]},
    ],
)
def test_the_schema_and_the_worker_agree(event):
    if jsonschema.Draft202012Validator(schemas()["events"]).is_valid(event):
        assert decode_event(json.dumps(event).encode()).rater == event["rater"]
    else:
        with pytest.raises(InputError):
            decode_event(json.dumps(event).encode())
