import json

import pytest
from typer.testing import CliRunner

from stream_app.cli import app


@pytest.fixture
def run(tmp_path):
    rows = [
        f"{board},r{rater},{item},{rank}"
        for board in ("jury", "panel")
        for rater, order in enumerate(["abc"] * 6 + ["bac", "acb", "cab"])
        for rank, item in enumerate(order, 1)
    ]
    path = tmp_path / "rankings.csv"
    path.write_text("\n".join(["board,rater,item,rank", *rows]))
    return lambda *options: CliRunner().invoke(app, ["posterior", str(path), "--format", "json", *options])


def test_items_come_best_first_with_a_word_on_convergence(run):
    result = run()
    assert [row["item"] for row in json.loads(result.stdout)] == list("abcabc")
    assert result.stderr.startswith("converged: 4 chains")


@pytest.mark.parametrize(
    ("option", "column"), [("--raters", "reputation"), ("--ranks", "chance"), ("--pairs", "chance")]
)
def test_the_other_tables(run, option, column):
    assert 0.4 < json.loads(run(option).stdout)[0][column] <= 1


def test_too_short_a_run_says_so(run):
    assert "NOT CONVERGED" in run("--draws", "100", "--chains", "2", "--most-sweeps", "1").stderr


@pytest.mark.parametrize(
    ("options", "message"), [(["--ranks", "--pairs"], "different tables"), (["--chains", "1"], "2 to 64")]
)
def test_bad_options_are_refused(run, options, message):
    assert message in str(run(*options).exception)
