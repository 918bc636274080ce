"""The commands that work on files."""

import io
import json
import subprocess
import sys

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from typer.testing import CliRunner

from reputation.errors import InputError
from stream_app.cli import app

LOG = "rater,item,value\nann,007,5\nbo,007,4\ncy,007,4\nann,=1+1,2\nann,=1+1,3\nbo,\x1b[2J宇宙,1\n"
LOG += "".join(f"{rater},heat,2\n" for rater in "defg")


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "log.csv").write_text(LOG, encoding="utf-8")
    return lambda command: CliRunner().invoke(app, command.split(), catch_exceptions=False)


def frame(result):
    return pl.read_csv(io.StringIO(result.stdout), schema_overrides={"item": pl.String})


def test_score_prints_full_precision_and_tells_the_rest_on_standard_error(run):
    result = run("score log.csv --method mean --method yzlm --format csv")
    assert frame(result).columns == ["board", "item", "rank", "count", "score", "low", "high", "mean", "yzlm"]
    assert frame(result).select("item", "score").rows()[:2] == [("007", 13 / 3), ("'=1+1", 3)]
    assert result.stderr == "inferred the scale 1:5:1\nratings replaced by a later one: 1\n"
    rows = json.loads(run("score log.csv --method mean --format json --scale 1:5").stdout)
    assert [(row["item"], row["score"], row["low"]) for row in rows[:2]] == [
        ("007", 13 / 3, None),
        ("=1+1", 3, None),
    ]


def test_the_table_is_aligned_and_cannot_drive_the_terminal(run):
    lines = run("score log.csv --method mean").stdout.splitlines()
    assert lines[1] == "default  007             1      3  4.333             4.333"
    assert lines[4] == "default  \\x1b[2J宇宙     4      1  1.000             1.000"


def test_boards_of_both_kinds_share_one_table(run, tmp_path):
    events = [
        {"rater": "a", "item": "x", "value": 1},
        {"type": "ranking", "board": "j", "rater": "a", "order": [1, 2]},
    ]
    (tmp_path / "both").write_text("\n".join(map(json.dumps, events)))
    table = frame(run("score both --format csv"))
    assert table.select("board", pl.col("mean", "thurstone").is_null()).rows()[:2] == [
        ("default", False, True),
        ("j", True, False),
    ]


def test_a_closed_pipe_ends_the_command_quietly():
    command = [sys.executable, "-m", "stream_app", "simulate"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"rater,item,value\n"
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_simulated_log_replays_against_its_truth(run, tmp_path):
    run("simulate crowd.csv --crowd long-tailed --ratings 3000 --raters 100 --items 60 --truth truth.csv")
    result = run("replay crowd.csv --truth truth.csv --method yzlm --report report.html --format csv")
    assert frame(result).select("method", pl.col("tau") > 0.7).rows() == [("yzlm", True), ("mean", True)]
    assert "yzlm does best" in result.stderr
    assert "<h1>crowd.csv</h1>" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert len(frame(run("replay crowd.csv --method mean --history --checkpoints 4 --format csv"))) == 4


def test_simulate_attacks_a_log_and_names_the_fake_accounts(run):
    attacked = frame(run("simulate --from log.csv --attack ring --attack random --fakes fakes.csv"))
    assert set(attacked["rater"]) - set(pl.read_csv("fakes.csv")["rater"]) == {"ann", "bo", "cy", *"defg"}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("score log.csv --scale 2:5", "log.csv, line 7: 1 is not on the scale 2:5"),
        ("score log.csv --method thurstone", "no method 'thurstone' for ratings"),
        ("replay", "either a FILE or --from-board"),
        ("replay log.csv --report ./log.csv", "would lose what it holds"),
        ("replay log.csv --report nowhere/report.html", "no such folder"),
        ("simulate log.csv --from log.csv --attack ring", "would lose what it holds"),
        ("simulate --crowd long-tailed --sigma-max 1", "--sigma-max does not apply"),
        ("reproduce --out log.csv", "cannot make the folder"),
    ],
)
def test_mistakes_are_explained(run, tmp_path, command, message):
    with pytest.raises(InputError, match=message):
        run(command)
    assert (tmp_path / "log.csv").read_text(encoding="utf-8") == LOG


def test_a_running_board_replays_as_its_file_does(service, tmp_path):
    file = tmp_path / "crowd.csv"
    service.run(
        "simulate", file, "--crowd=long-tailed", "--ratings=900", "--raters=90", "--items=30", "--board=past"
    )
    service.run("send", file, "--wait")
    options = "--method", "mizzaro", "--method", "yzlm"
    assert_frame_equal(
        service.table("replay", "--from-board", "past", *options), service.table("replay", file, *options)
    )
