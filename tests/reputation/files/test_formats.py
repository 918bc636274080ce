"""What is particular to JSON, to typed columns and to encodings."""

import io
import json
import math
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from uuid import UUID

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from reputation.errors import InputError
from reputation.files import read_logs
from tests.support.logs import rows_of

MOMENT = datetime(2024, 1, 31, tzinfo=UTC)
SOME_UUID = UUID("f47ac10b-58cc-4372-a567-0e02b2c3d479")


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def parquet(**columns):
    pq.write_table(
        pa.table({"rater": ["ann"], "item": ["a"], "value": [4]} | columns), content := io.BytesIO()
    )
    return content.getvalue()


@pytest.mark.parametrize(
    "more",
    [
        {"meta": {"order": [1, 2]}},
        {"order": [1]},
        {"note": '"type": "ranking"'},
        {"was": {"type": "retraction"}},
    ],
)
def test_what_a_record_has_nested_does_not_change_its_kind(read, more):
    assert rows_of(*read(lines({"user": "ann", "movie": 7.0, "stars": 4} | more))) == [("ann", "7", 4)]


def test_retractions_take_the_same_columns_and_dates_as_ratings(read):
    rating = {"who": "ann", "what": "a", "criterion": "taste", "mark": 4, "date": "30/01/2024"}
    text = lines(rating, rating | {"type": "retraction", "date": "31/01/2024"})
    [log] = read(text, columns="rater=who,item=what")
    assert (log.criterion.tolist(), log.time[1], math.isnan(log.value[1])) == (
        ["taste"] * 2,
        MOMENT.timestamp(),
        True,
    )


@pytest.mark.parametrize("kind", ["Retraction", "ratng"])
def test_a_mistyped_event_is_refused(read, kind):
    rating = {"rater": "ann", "item": "a", "value": 4}
    with pytest.raises(InputError, match=f"line 1: the type is .*, not '{kind}'"):
        read(lines(rating | {"type": kind}, rating | {"type": "retraction"}))


def test_so_do_rankings(read):
    [log] = read(
        lines({"type": "ranking", "who": "ann", "order": [1, 2], "time": "31 Jan 2024"}), columns="rater=who"
    )
    assert [(event.rater, event.time) for event in log.events] == [("ann", MOMENT.timestamp())]


def test_a_file_of_nothing_but_retractions_is_a_log(read):
    [log] = read(lines({"type": "retraction", "rater": "ann", "item": "a"}))
    assert math.isnan(log.value[0])


@pytest.mark.parametrize("zone", ["+05:30", "-03:30", "Asia/Kolkata"])
def test_a_timestamp_is_read_in_any_zone(read, zone):
    content = parquet(time=pa.array([MOMENT], pa.timestamp("ms", zone)))
    for logs in read(content), read_logs(pq.read_table(io.BytesIO(content))):
        assert logs[0].time.tolist() == [MOMENT.timestamp()]


@pytest.mark.parametrize(
    ("cells", "id_"),
    [
        (pa.array([SOME_UUID.bytes], pa.uuid()), str(SOME_UUID)),
        (pa.array([b"sixteen letters!"]), "sixteen letters!"),
        (pa.array([Decimal("7.00")]), "7"),
        (pa.array([Decimal("7.50")]), "7.50"),
        (pa.array([Decimal(10**30 + 1)]), str(10**30 + 1)),
        (pa.array([7.0]), "7"),
        (pa.array([1e16]), "1" + "0" * 16),
    ],
)
def test_a_typed_id_is_the_text_that_people_know_it_by(read, cells, id_):
    assert read(parquet(item=cells))[0].items == [id_]


def test_in_text_a_point_is_dropped_only_from_a_column_of_whole_numbers(read):
    [log] = read("rater,item,value\n7.0,3.0,4\n7,3.10,4\n")
    assert (log.raters, log.items) == (["7"], ["3.0", "3.10"])


@pytest.mark.parametrize("role", ["item", "value", "time"])
def test_a_duration_is_refused_in_our_words(read, role):
    content = parquet(**{role: [timedelta(seconds=5)]})
    for attempt in lambda: read(content), lambda: read_logs(pd.read_parquet(io.BytesIO(content))):
        with pytest.raises(InputError, match=f"the {role} must be text, a number or a date, not Duration"):
            attempt()
    assert read(parquet(took=[timedelta(seconds=5)]))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "mac_roman"])
def test_text_is_read_in_the_encoding_that_is_named(read, encoding):
    assert read("rater,item,value\nRenée,a,4\n".encode(encoding), encoding=encoding)[0].raters == ["Renée"]


@pytest.mark.parametrize("encoding", ["klingon", "ascii", "zlib"])
def test_a_wrong_encoding_is_refused(read, encoding):
    with pytest.raises(InputError, match="cannot read"):
        read("rater,item,value\nRenée,a,4\n", encoding=encoding)
