"""`reputation score --cases`"""

import csv
import io
import json

import polars as pl
import pytest
from typer.testing import CliRunner

import reputation
from reputation.errors import InputError
from stream_app.cli import app
from tests.reputation.methods.calibrated.crowd import community
from tests.support.everyday import EVERYDAY

FARM = str(EVERYDAY / "ring-farm.csv")
NOON = 1767268800


def run(*arguments):
    return CliRunner().invoke(app, ["score", *map(str, arguments)], catch_exceptions=False).stdout


def shop_with(accounts, items, times):
    board, _ = community()
    honest = pl.DataFrame({"rater": board.rater, "item": board.item, "value": board.value})
    honest = honest.cast({"rater": str, "item": str}).with_columns(time=NOON - board.time)
    fake = pl.DataFrame({"rater": accounts, "time": times}).join(pl.DataFrame({"item": items}), how="cross")
    return pl.concat([honest, fake.with_columns(value=1.0)], how="diagonal_relaxed")


def test_five_accounts_that_farm_and_push_two_items_are_one_case_and_hardly_count():
    (case,) = json.loads(run(FARM, "--grid", "--cases", "--format", "json"))
    assert case["accounts"] == [f"ring{k}" for k in range(5)] and set(case["items"][:2]) == {"n0", "n1"}
    assert (case["state"], case["raters"], case["group"], case["first"]) == ("open", 5, 1, None)
    items = {row["item"]: row for row in json.loads(run(FARM, "--grid", "--format", "json"))}
    for pushed in (items["n0"], items["n1"]):
        assert pushed["score"] < 2 and pushed["high"] > 2.5


def test_each_format_says_who_and_when(tmp_path):
    accounts = [f'=a, "{k}"' for k in range(30)]
    shop_with(accounts, ["150"], [NOON + 60 * k for k in range(30)]).write_csv(path := tmp_path / "log.csv")
    (row,) = csv.DictReader(io.StringIO(run(path, "--cases", "--format", "csv")))
    assert json.loads(row["accounts"]) == accounts and json.loads(row["items"]) == ["150"]
    assert (row["kind"], float(row["first"]), float(row["last"])) == ("burst", NOON, NOON + 29 * 60)
    table = run(path, "--cases")
    assert "2026-01-01T12:29:00Z" in table and "30 accounts push it down within 0:29:00" in table
    assert "and 27 more" in table


@pytest.mark.parametrize(("items", "pause"), [(["150"], 60), (["150", "151", "152"], 10**6)])
def test_a_case_keeps_its_id_as_it_grows(items, pause):
    def case_of(size):
        log = shop_with([f"z{99 - k}" for k in range(size)], items, [NOON + pause * k for k in range(size)])
        return reputation.score(log, "1:5:1", methods="calibrated").cases["case"].item()

    assert case_of(12) == case_of(20) == case_of(60)


def test_a_board_without_cases_prints_the_header_alone(tmp_path):
    (path := tmp_path / "log.csv").write_text("rater,item,value\nann,a,5\nbo,a,4\n")
    assert run(path, "--cases").split()[:4] == ["board", "case", "kind", "state"]
    assert json.loads(run(path, "--cases", "--format", "json")) == []


def test_cases_need_a_method_that_finds_them():
    with pytest.raises(InputError, match="only the method calibrated finds cases"):
        run(FARM, "--grid", "--cases", "--method", "mean")
    with pytest.raises(InputError, match="different tables"):
        run(FARM, "--grid", "--cases", "--raters")
