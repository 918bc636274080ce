import csv
import gzip
import io
import json
from datetime import datetime

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from reputation.errors import InputError
from reputation.files import read_logs, source
from reputation.files.formats import delimited
from reputation.model.snapshot import UNDATED
from tests.support.logs import rows_of

ROWS = [("ann", "0104257", 4.5), ("José", "heat", 3.0), ("7", "heat", 1.0)]
CLEAN = "rater,item,value\nann,0104257,4.5\nJosé,heat,3\n7,heat,1\n"
BODY = CLEAN.partition("\n")[2]
TABLE = pl.DataFrame(ROWS, ["userId", "movieId", "rating"], orient="row")
SPELLINGS = {
    "clean": CLEAN,
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas, no header": BODY.replace(",", ";").replace(".", ","),
    "MovieLens": BODY.replace(",", "::"),
    "no header": BODY,
    "title": 'Jury "2024", user ratings\nRows,3\n\n' + CLEAN,
    "empty rows": CLEAN.replace("4.5\n", "4.5\n\n,,\n  \n") + "\n\n",
    "padding": CLEAN.replace(",", " , ").replace("heat ", '"heat"'),
    "accents apart": CLEAN.replace("é", "e\u0301"),
    "usual names": "Worker ID,Product_Name,STARS (1-5)\n" + BODY,
    "other columns": ",title,stars,movieId,user\n0,A,4.5,0104257,ann\n1,B,3,heat,José\n2,B,1,heat,7\n",
    "final separators": CLEAN.replace("\n", ",\n"),
    "gzip": gzip.compress(CLEAN.encode()),
    "JSON Lines": TABLE.write_ndjson().replace('"7"', "7").replace("\n", "\n\n"),
    "JSON array": TABLE.write_json(),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_rows(read, spelling):
    [log] = read(SPELLINGS[spelling])
    assert (log.board, rows_of(log)) == ("default", ROWS)


@pytest.mark.parametrize("write", [TABLE.write_parquet, TABLE.write_excel])
def test_binary_formats_give_the_same_rows(read, write):
    write(content := io.BytesIO())
    assert rows_of(*read(content.getvalue())) == ROWS


@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        TABLE.lazy(),
        TABLE.cast({"userId": pl.Categorical, "rating": pl.Float32}),
        TABLE.to_pandas(),
        TABLE.to_pandas().set_index("userId").astype({"movieId": "category", "rating": "Float64"}),
        pd.DataFrame([*ROWS[:2], (7, "heat", 1)], columns=TABLE.columns),
        pa.table(TABLE),
    ],
)
def test_tables_in_memory_give_the_same_rows(table):
    assert rows_of(*read_logs(table)) == ROWS


def test_whole_numbers_that_pandas_made_floats_are_the_same_ids():
    table = pd.DataFrame({"rater": [1, None, 2], "item": [10, None, 10], "value": [4, None, 5]})
    assert rows_of(*read_logs(table)) == [("1", "10", 4), ("2", "10", 5)]


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CLEAN.encode()))))
    assert rows_of(*read_logs("-")) == ROWS


def test_a_workbook_is_read_from_the_sheet_with_the_table_and_keeps_its_row_numbers(read):
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        book.add_worksheet("About").write(0, 0, "Read me")
        sheet, date = book.add_worksheet("Votes"), book.add_format({"num_format": "dd/mm/yyyy"})
        sheet.write_row(2, 1, ["rater", "item", "value", "time"])
        sheet.write_row(4, 1, [12345678901, "007", 4])
        sheet.write_datetime(4, 4, datetime(2024, 2, 1), date)
    notes = []
    [log] = read(content.getvalue(), notify=notes.append)
    assert rows_of(log, timed=True) == [("12345678901", "007", 4, 1706745600)]
    assert log.locate(0).endswith("row 5")
    assert "only 'Votes'" in notes[0]


ids = st.text('ab07,;"\n é=', min_size=1, max_size=5).map(str.strip).filter(bool)


@given(st.lists(st.tuples(ids, ids, st.floats(-9, 9)), min_size=1, max_size=20), st.sampled_from(",;\t"))
def test_whatever_a_csv_writer_wrote_is_read_back(tmp_path_factory, rows, separator):
    path = tmp_path_factory.mktemp("csv") / "log.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([("rater", "item", "value"), *rows])
    assert rows_of(*read_logs(path, repeats="latest")) == rows


def test_ids_and_lines_hold_across_batches(read, monkeypatch):
    monkeypatch.setattr(delimited, "ROWS_AT_ONCE", 100)
    rows = [(f"r{k % 1700}", f"i\n{k % 7}", k % 5) for k in range(3000)]
    text = "rater,item,value\n" + "".join(f'{rater},"{item}",{value}\n' for rater, item, value in rows)
    [log] = read(text)
    assert rows_of(log) == rows
    assert len(log.raters) == 1700
    assert log.line.tolist() == list(range(2, 6002, 2))


def test_each_board_gets_its_own_log_in_time_order(read):
    text = "board,rater,item,value,time\nb,x,1,1,20\n,y,2,2,5\nb,x,3,3,10\nb,z,4,4,\nb,z,5,5,10\n"
    first, second = read(text, board="rest")
    assert (first.board, first.value.tolist()) == ("b", [4, 3, 5, 1])
    assert first.time.tolist() == [UNDATED, 10, 10, 20]
    assert (second.board, second.raters, rows_of(second)) == ("rest", ["y"], [("y", "2", 2)])


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("Wer,Was,Wie gut\n" + BODY, "rater=wer,item=Was,value=wie gut"),
        ("Wer,Was,Wie gut\n" + BODY, "rater,item,value"),
        ("Ein Titel\nWer,item,value\n" + BODY, {"rater": "Wer"}),
        ("0104257,x,4.5,ann\nheat,y,3,José\nheat,z,1,7\n", "item,-,value,rater"),
        ("item,rater,value\n" + BODY, "rater=item,item=rater"),
        ("rater,item,value,date\n" + BODY.replace("\n", ",soon\n"), "time=-"),
        ("rater,item,score,rank\n" + BODY.replace("\n", ",1\n"), "value=score"),
    ],
)
def test_columns_settle_what_is_ambiguous(read, text, columns):
    assert rows_of(*read(text, columns=columns)) == ROWS


@pytest.mark.parametrize(
    ("text", "columns", "note"),
    [
        ("1::2::3::1365029107\n", None, "took its columns for rater,item,value,time"),
        ("ann,heat,4\n", None, "took its columns for rater,item,value"),
        ("ann,heat,4\n\n" + CLEAN, None, "lines above the header, taken for a title: 1"),
        (
            "ann,heat,five\n" + BODY,
            "rater,item,value",
            "took 'ann,heat,five' for the header, unless --columns header=no",
        ),
    ],
)
def test_every_guess_is_told(read, text, columns, note):
    notes = []
    read(text, columns=columns, notify=notes.append)
    assert [each.endswith(note) for each in notes] == [True]


def test_a_quotation_mark_within_a_cell_is_text_where_nothing_is_quoted(read):
    assert read('rater\titem\tvalue\nann\t12" pizza\t4\nbo\t7" single\t3\n')[0].items == [
        '12" pizza',
        '7" single',
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "bo,heat,five\n", "line 5: the value 'five' is not a finite number"),
        (CLEAN + "\nbo,,3\n", "line 6: it has no item"),
        (CLEAN + "bo,heat,inf\n", "line 5: the value 'inf'"),
        (CLEAN + " ,heat,3\n", "line 5: it has no rater"),
        (CLEAN + "Total,,8.5\n", "line 5: it has no item"),
        (CLEAN + "bo,heat,4,5\n", "line 5: it has more than 3 cells"),
        (CLEAN + 'bo,"two\nlines",4\nbo,heat,x\n', "line 7: the value 'x'"),
        (CLEAN + 'bo,"heat,4\ncy,heat,4\n', "line 5: a quotation mark is out of place"),
        (CLEAN + 'bo,heat,"1,234"\n', "line 5: the comma in '1,234' could mark decimals or thousands"),
        (CLEAN + "bo," + "x" * 513 + ",4\n", "line 5: the item .* is over the limit of 512"),
        (CLEAN.encode("latin-1"), "line 3: this is not UTF-8"),
        (CLEAN.encode("utf-16"), "line 1: this is not UTF-8"),
        ((CLEAN + "a,b,1\n" * 99).encode() + b"\xe9,b,1\n", "line 104: this is not UTF-8"),
        (json.dumps({"rater": "a", "item": "b", "value": 1}) + "\n\n{oops\n", "line 3: JSON is malformed"),
        ('{"rater": ["a"], "item": "b", "value": 1}\n{"rater": "a"}', "line 1: it has no rater"),
        ("user,worker,item,value\na,b,c,1\n", "the rater could be 'user' or 'worker'"),
        ("rater,item,score,rank\na,b,1,1\n", "--columns rank=rank or --columns value=score"),
        ("who,item,value\n" + BODY, "no column for the rater, among 'who'.*--columns rater=NAME"),
        ("a,b,1,2,3\n", "no header and 5 columns"),
        ("rater,item,value\n", "has no rows of data"),
        ("rater,item,value", "has no rows of data"),
        (",,\n,,\n", "found no table"),
        (" \n", "is empty"),
        (gzip.compress(CLEAN.encode())[:-9], "cannot read"),
        (b"PAR1 and no more", "cannot read"),
        (b"PK\x03\x04 and no more", "is not a workbook"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_fault_is_named_with_its_line(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": "judge=a"}, "no role 'judge'"),
        ({"columns": "rater=nobody"}, "has no column 'nobody'"),
        ({"columns": "rater=1,item=1"}, "one column two roles"),
        ({"columns": "rater,rater"}, "a role twice"),
        ({"board": ""}, "a board's name"),
        ({"unlisted": "above"}, "unseen or below"),
    ],
)
def test_bad_options_are_refused(read, options, message):
    with pytest.raises(InputError, match=message):
        read(CLEAN, **options)


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    for path in (tmp_path, tmp_path / "none.csv"):
        with pytest.raises(InputError, match="cannot read"):
            read_logs(path)


def test_a_file_that_unpacks_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(source, "LARGEST_FILE", 1000)
    with pytest.raises(InputError, match="over the limit"):
        read(gzip.compress(CLEAN.encode() * 100))
