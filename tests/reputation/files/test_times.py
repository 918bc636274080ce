from datetime import UTC, datetime

import pandas as pd
import pytest

from reputation.errors import InputError
from reputation.files import read_logs
from reputation.model.snapshot import UNDATED

MOMENT = datetime(2024, 1, 31, 14, 30, tzinfo=UTC).timestamp()
MIDNIGHT = MOMENT - 14.5 * 3600


@pytest.fixture
def times(read):
    def times(*cells, **options):
        [log] = read(
            "rater;item;value;time\n" + "".join(f"a;{k};1;{cell}\n" for k, cell in enumerate(cells)),
            **options,
        )
        return log.time[log.line.argsort()].tolist()

    return times


SPELLINGS = [
    *(f"{MOMENT * 1000**power:.0f}" for power in range(4)),
    "2024-01-31T14:30:00Z",
    "2024-01-31T15:30:00.000+01:00",
    "2024-01-31 09:30:00-05",
    "2024-01-31 20:00:00 +0530",
    "2024-01-31 14:30:00 UTC",
    "2024-01-31 14:30",
    "20240131T143000Z",
    "2024/01/31 14:30:00",
    "31/01/2024 14:30",
    "31.01.24 14:30",
    "31-Jan-2024 14:30:00",
    "January 31st, 2024 at 2:30 pm",
    "Wed, 31 Jan 2024 14:30:00 GMT",
    "Wed Jan 31 06:30:00 PST 2024",
    "2024/01/31 3:30:00 p.m. GMT+1",
    "2024/02/01 12:30 AM UTC+10:00",
]


@pytest.mark.parametrize("cell", [*SPELLINGS, "1/31/2024 2:30:00 PM", "45322,604166667"])
def test_each_spelling_gives_the_same_moment(times, cell):
    assert times(cell) == [MOMENT]


def test_spellings_may_be_mixed(times):
    assert times(*SPELLINGS) == [MOMENT] * len(SPELLINGS)


@pytest.mark.parametrize("cell", ["2024-01-31", "20240131", "31 Jan 2024", "01 31, 2024", "1/31/24 12:00 AM"])
def test_a_date_is_its_midnight(times, cell):
    assert times(cell) == [MIDNIGHT]


def test_a_year_of_two_digits_has_the_same_century_whenever_it_is_read(times):
    assert times("1/31/70") == [30 * 86400]


def test_a_missing_time_is_none(times):
    assert times("2024-01-31", "NA", "") == [MIDNIGHT, UNDATED, UNDATED]


def test_every_rating_in_a_row_has_its_time(read):
    [log] = read("rater,item,p,q,time\nann,a,1,2,31 Jan 2024\n", columns="value=p,value=q")
    assert log.time.tolist() == [MIDNIGHT] * 2


def test_one_clear_date_settles_the_order_of_day_and_month(times):
    assert times("01/02/2024", "31/01/2024") == [MIDNIGHT + 86400, MIDNIGHT]
    assert times("02/01/2024", "01/31/2024") == [MIDNIGHT + 86400, MIDNIGHT]
    assert times("01.02.2024") == [MIDNIGHT + 86400]


def test_an_unclear_order_is_never_guessed(times):
    with pytest.raises(InputError, match=r"line 3: '01/02/2024' could start with .* dates=day-first"):
        times("01/01/2024", "01/02/2024")
    assert times("01/02/2024", columns="dates=day-first") == times("02/01/2024", columns="dates=month-first")


@pytest.mark.parametrize(
    "cell",
    [
        "soon",
        "2024-02-30",
        "2024-01-31 25:00",
        "01/31/2024",
        "inf",
        "14:30",
        "Jan 31",
        "31 Jan 2024 14:30 IST",
    ],
)
def test_a_time_that_cannot_be_read_is_named(times, cell):
    with pytest.raises(InputError, match=f"line 3: cannot read the time '{cell}'"):
        times("31/01/2024", cell)


def test_a_table_keeps_its_time_zone():
    time = pd.to_datetime(["2024-01-31 15:30"]).tz_localize("Europe/Paris")
    [log] = read_logs(pd.DataFrame({"rater": ["a"], "item": ["b"], "value": [True], "time": time}))
    assert (log.time.tolist(), log.value.tolist()) == ([MOMENT], [1])
