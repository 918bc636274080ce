"""Cells that are missing, worded, or codes for no answer."""

import polars as pl
import pytest

from reputation.errors import InputError
from reputation.files import infer_scale, read_logs
from reputation.files.formats import delimited

STARS = [1, 2, 3, 4, 5] * 8


@pytest.fixture
def column(read):
    def column(*cells, **options):
        rows = "".join(f"r{row}\ta\t{cell}\n" for row, cell in enumerate(cells))
        return read("rater\titem\tvalue\n" + rows, **options)[0]

    return column


def test_missing_values_are_skipped_and_counted_but_empty_rows_are_not(read):
    notes, cells = [], ["4", "", " ", "NA", "n/a", "#N/A", "NaN", "null"]
    [log] = read("rater,item,value\n,,\n" + "".join(f"r,a,{cell}\n" for cell in cells), notify=notes.append)
    assert (log.value.tolist(), notes[0].partition(": ")[2]) == ([4], "skipped 7 rows with no value")
    table = pl.DataFrame({"rater": ["a", "b", "c"], "item": "x", "value": [4.0, None, float("nan")]})
    assert read_logs(table)[0].raters == ["a"]
    with pytest.raises(InputError, match="has no rows with a value"):
        read_logs(table[1:])


@pytest.mark.parametrize(
    ("cells", "values", "numbers"),
    [
        (["Yes", "no", "TRUE", "n", "1"], None, [1, 0, 1, 0, 1]),
        (
            ["8: Top 50% of papers", "5 - Excellent", "4 stars", "-2 (Poor)", "1,5: So-so"],
            None,
            [8, 5, 4, -2, 1.5],
        ),
        (["Yes, always", " no ", "Don't know", "3"], "yes, always=2,No=-1,don't know=", [2, -1, 3]),
        (["4", "99.0", "-1", "NA"], "99=,-1=,na=0", [4, 0]),
        (["1", "5", "9"], {1: 5, 5: 1, 9: None}, [5, 1]),
        ([">=5", "<5"], ">=5=1,<5=0", [1, 0]),
    ],
)
def test_words_stand_for_numbers(column, cells, values, numbers):
    assert column(*cells, values=values).value.tolist() == numbers


@pytest.mark.parametrize(
    ("cells", "values", "message"),
    [
        (["4", "3 or 4"], None, "line 3: the value '3 or 4'"),
        (["4", "5k"], None, "line 3: the value '5k'"),
        (["4", "no"], None, "'no' is among numbers that are not 0 or 1"),
        (["yes", "no", "maybe"], None, "--values maybe=N,yes=N,no=N"),
        ([f"word {chr(97 + k % 26) * k}" for k in range(40)], None, "nor are many more"),
        (["good"], "good=great", "must stand for a number"),
        (["good"], "good", "write it like"),
    ],
)
def test_other_words_are_asked_about(column, cells, values, message):
    with pytest.raises(InputError, match=message):
        column(*cells, values=values)


def test_the_question_lists_the_words_of_the_whole_file(column, monkeypatch):
    monkeypatch.setattr(delimited, "ROWS_AT_ONCE", 100)
    with pytest.raises(InputError, match="--values good=N,bad=N,"):
        column("good", *STARS * 50, "bad")


@pytest.mark.parametrize(
    ("cells", "codes"),
    [
        ([3, 3, 3, 99], "99="),
        ([*range(1, 11), 98, 99], "98=,99="),
        ([0, 35, 80, 100, 999], "999="),
        ([2, 4, 5, -99], "-99="),
        ([*STARS, 9], "9="),
        ([*STARS, 77, 88, 98, 99], "77=,88=,98=,99="),
        ([*[3, 4, 5] * 3, 8, 9], "8=,9="),
        ([*[0, 1] * 5, 9], "9="),
        ([0, 1, 2, 3, 4, -1], "-1="),
        ([0, 1, 1, 0, 1, -8, -9], "-9=,-8="),
        ([10.5, 40, 95, -99], "-99="),
        ([*STARS, -1], "-1="),
        ([120, 480, 1500, 99999], "99999="),
    ],
)
def test_a_stray_code_is_not_taken_for_an_end_of_the_scale(column, cells, codes):
    with pytest.raises(InputError, match=f"give --values {codes}, and"):
        infer_scale(column(*cells))
    infer_scale(column(*cells, values=codes))


@pytest.mark.parametrize(
    "cells",
    [
        [1, 2, 10],
        [1, *[6, 7, 8, 9, 10] * 9],
        [0, 0, 100],
        [-2, -1, 0, 1, 2, 3],
        [-1, 1, 1],
        [120, 480, 9000],
        [55, 99],
    ],
)
def test_a_value_that_is_only_unusual_is_kept(column, cells):
    assert infer_scale(column(*cells)).high == max(cells)
