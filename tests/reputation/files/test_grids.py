import polars as pl
import pytest

from reputation.errors import InputError
from reputation.files import read_logs
from tests.support.logs import rows_of

ROWS = [("ann", "0104257", 4.5), ("José", "heat", 3.0), ("7", "heat", 1.0)]
MARKS = "Kite,5,4,4\nMoss,1,2,2\nReed,3,5,3\n"


@pytest.mark.parametrize(
    "text",
    [
        "film,ann,José,7\n0104257,4.5,,\nheat,,3,1\n",
        "Our jury\n\n;ann;José;7;\n0104257;4,5;;;\nunrated;;;;\nheat; ;3;1;\n",
        "judge,0104257,heat\nann,4.5\nJosé,,3\n7,,1\n",
        "film,ann,José,7\n0104257,4.5,NULL,n/a\nheat,NaN,3,1\n",
        "film,Mean score,ann,José,7,Std. dev,Max\n0104257,4.5,4.5,,,#DIV/0!,4.5\n"
        "heat,2,,3,1,1,3\nTotal:,,4.5,3,1\n",
        "Zeitstempel,Dein Name,0104257,heat\n1.3.2025 9:00,ann,4.5,\n"
        "1.3.2025 9:05,José,,3\n2.3.2025 8:00,7,,1\n",
    ],
)
def test_a_grid_has_a_rating_in_each_filled_cell(read, text):
    assert rows_of(*read(text, grid=True)) == ROWS


def test_a_pandas_pivot_is_a_grid():
    table = pl.DataFrame(ROWS, ["userId", "movieId", "rating"], orient="row").to_pandas()
    pivot = table.pivot(index="movieId", columns="userId", values="rating")
    assert sorted(rows_of(*read_logs(pivot, grid=True))) == sorted(ROWS)


@pytest.mark.parametrize(
    ("text", "columns", "first"),
    [
        ("Wein,1,2,3\n" + MARKS, None, ("1", "Kite", 5)),
        ("film,17,4,9\n" + MARKS, None, ("17", "Kite", 5)),
        (MARKS, "header=no", ("column 2", "Kite", 5)),
        ("Wein,17,4,9\n" + MARKS, "header=yes", ("17", "Kite", 5)),
        (",video,a,b\n0,Kite,5,4\n1,Moss,1,2\n", None, ("a", "Kite", 5)),
        ("film,a,b\nTotal,5,4\n", None, ("a", "Total", 5)),
        ("film,Mos,Max\nKite,5,4\n", "skip=-", ("Mos", "Kite", 5)),
        ("Listener,a,b,c\n" + MARKS, None, ("Kite", "a", 5)),
        (
            "film,a,b,Mean Opinion Score,Confidence Interval,Rank\nKite,5,4,4.5,0.3,1\n",
            None,
            ("a", "Kite", 5),
        ),
        (
            "Respondent,Start,Rate each,,\n,,Kite,Moss,Reed\n114,03/14/2025 10:01,5,2,4\n",
            None,
            ("114", "Kite", 5),
        ),
        (
            "ResponseId,Q1\nResponse ID,How good?\n"
            '"{""ImportId"":""id""}","{""ImportId"":""QID1""}"\nR_1,5\n',
            "rater=ResponseId",
            ("R_1", "Q1", 5),
        ),
        ("101,5,4,4\n102,1,2,2\n", None, ("column 2", "101", 5)),
        ("No.,a,b,c\n1,5,4,4\n2,1,2,2\n3,3,5,3\n", None, ("a", "1", 5)),
        ("Wer,a,b,c\n" + MARKS, "rater=Wer", ("Kite", "a", 5)),
        ("film,Max,Time,Mean Girls\n" + MARKS, None, ("Max", "Kite", 5)),
        ("film,notes,a,b\nKite,fine,5,4\nMoss,,1,2\n", "skip=notes", ("a", "Kite", 5)),
        ("film,year,a,b\nKite,1999,5,4\nMoss,2004,1,2\n", "value=a,value=b", ("a", "Kite", 5)),
    ],
)
def test_ids_are_told_from_cells(read, text, columns, first):
    assert rows_of(*read(text, grid=True, columns=columns))[0] == first


def test_a_stray_code_does_not_make_ids_of_a_forms_first_answers(read):
    rows = "".join(f"2025-03-14 10:0{row},{first},3\n" for row, first in enumerate([4, 99, 2]))
    assert read("Timestamp,Taste,Price\n" + rows, grid=True)[0].items == ["Taste", "Price"]


def test_each_row_of_a_survey_is_by_one_rater(read):
    [log] = read("Taste,Price\nGood,Poor\nGood,Good\n", grid=True, columns="rater=-", values="poor=1,good=2")
    assert (log.rater.tolist(), log.items, log.value.tolist()) == (
        [0, 0, 1, 1],
        ["Taste", "Price"],
        [2, 1, 2, 2],
    )


@pytest.mark.parametrize(
    ("text", "rankings"),
    [
        ("voter,a,b,c\nann,2,1,3\nbo,1,,2\n", True),
        ("film,ann,bo\na,2,1\nb,1,\nc,3,2\n", True),
        ("Wer,a,b,c\nann,2,1,3\nbo,1,,2\n", True),
        ("voter,a,b,c\nann,2nd,1st,3rd\nbo,1st,,2nd\n", True),
        ("voter,Your 2nd choice,Gold,Rank the talks [3rd]\nann,a,b,c\nbo,c,a,\n", None),
        ("Wer,Second choice,First choice,Third choice,Why\nann,a,b,c,so\nbo,c,a,,\n", None),
    ],
)
def test_a_grid_of_ranks_or_of_places_gives_rankings(read, text, rankings):
    [log] = read(text, grid=True, rankings=rankings)
    assert [(event.rater, event.order) for event in log.events] == [
        ("ann", ["b", "a", "c"]),
        ("bo", ["a", "c"]),
    ]


def test_zeros_among_ranks_are_asked_about(read):
    text = "voter,a,b,c,d\nann,1,2,0,0\n"
    with pytest.raises(InputError, match="--values 0= if"):
        read(text, grid=True, rankings=True)
    assert read(text, grid=True, rankings=True, values="0=")[0].events[0].order == ["a", "b"]


@pytest.mark.parametrize("first", ["Project 1", "Hotel", "Rating", "A"])
def test_a_forms_first_question_is_an_item_whatever_its_name(read, first):
    rows = "".join(f"2025-03-14 10:0{row},{5 - row},{row % 2 + 1}\n" for row in range(3))
    assert read(f"Timestamp,{first},Spa\n" + rows, grid=True)[0].items == [first, "Spa"]


def test_orders_are_ratings_if_the_user_says_so(read):
    assert rows_of(*read("voter,a,b\nann,2,1\n", grid=True, rankings=False)) == [
        ("ann", "a", 2),
        ("ann", "b", 1),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("film,ann,bo\nheat,4,3\nalien,2,good\n", "line 3: the value 'good'"),
        ("film,ann,bo,Why\nheat,4,3,long\n", "under 'Why' are unlike.*--columns skip=Why"),
        ("film,a,b,c,Age,Fehler\nx,4,5,3,31,0.21\ny,1,2,2,58,0.4\n", "--columns skip=Age,skip=Fehler, or"),
        ("film,a,b,Punkte,c\nx,4,5,9,1\ny,1,2,3,4\nz,3,5,8,2\n", "--columns skip=Punkte, or"),
        ("film,a,,c\n" + MARKS, "column 3 has no name"),
        ("Subject,a,b,c\n" + MARKS, "--columns rater=Subject or --columns item=Subject"),
        ("judge,Choice 1,Choice 2,Choice 3\n" + MARKS, "its numbers could be items"),
        ("voter,a,b,c\nann,0,1,2\nbo,2,0,1\n", "could be ranks"),
        ("voter,a,b,c,d\nann,1,2,0,0\nbo,0,1,2,0\n", "could be ranks"),
        ("film,ann,ann\nheat,4,5\n", "'ann' heads 2 columns"),
        (
            "film,a,b,Schnitt\nx,4,5,4.5\ny,1,2,1.5\nz,3,5,4\n",
            "'Schnitt' are unlike the others, or sum them up.*--columns skip=Schnitt",
        ),
        ("film,a,b,c\n" + MARKS + "Summe,9,11,9\n", "line 5: it sums up the rows above"),
        ("voter,a,b,c\nann,1,2,3\nbo,3,1,2\ncy,1,1,3\n", "could be ranks"),
        ("film,ann,bo\na,1,3\nb,2,1\nc,3,2\n", "could be ranks"),
        (MARKS, "could be the header or hold ratings"),
        ("Taste,Price,Look\n5,2,3\n4,1,5\n", "'Taste', could hold ids or ratings.*--columns rater=-"),
        ("judge,entry,score\nann,a,4\n", "leave out --grid"),
        ("film,ann,bo\n,4,5\n", "line 2: it has no item"),
        ("film,ann,bo\n", "no rows of data"),
        ("film,ann,bo\nheat,inf,inf\n", "line 2: the value 'inf'"),
        ("\nheat\nalien\n", "a grid needs|no name"),
    ],
)
def test_a_faulty_or_doubtful_grid_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, grid=True)
