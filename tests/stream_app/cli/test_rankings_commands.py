import json

import polars as pl
from typer.testing import CliRunner

from stream_app.cli import app


def run(*words):
    return CliRunner().invoke(app, list(map(str, words)))


def test_simulated_rankings_go_through_the_papers_analyses(tmp_path):
    log, truth, out = tmp_path / "rankings.csv", tmp_path / "truth.csv", tmp_path / "out"
    run("simulate", log, "--crowd", "rankings", "--truth", truth, "--raters", 30, "--length", 6, "--top")
    result = run(
        "reproduce",
        "--rankings",
        log,
        "--truth",
        truth,
        "--unlisted",
        "below",
        "--out",
        out,
        "--format",
        "json",
    )
    assert len(json.loads(result.stdout)) == 7
    assert {path.stem for path in out.glob("*.png")} == {f"rankings-figure-{n}" for n in (2, "3-5", 6, 7)}
    [row] = pl.read_csv(out / "rankings-results.csv").iter_rows(named=True)
    assert row["raters"] == 30 and row["thurstone"] < row["people"]


def test_the_rankings_paper_needs_a_truth(tmp_path):
    assert "--truth" in str(run("reproduce", "--rankings", "rankings.csv", "--out", tmp_path).exception)


def test_score_prints_how_often_one_item_would_beat_another(tmp_path):
    rows = [f"ann,{k},a,{1 + (k < 20)}\nann,{k},b,{2 - (k < 20)}\n" for k in range(200)]
    (path := tmp_path / "votes.csv").write_text("rater,list,item,rank\n" + "".join(rows))
    [pair] = json.loads(run("score", path, "--pairs", "--format", "json").stdout)
    assert (pair["item"], pair["other"], round(pair["chance"], 1), pair["draw"]) == ("a", "b", 0.9, 0)
    assert "different tables" in str(run("score", path, "--pairs", "--raters").exception)
