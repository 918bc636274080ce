"""Files as people really collect them give the right result, through `score`, `replay` and `send` alike."""

import io
import shlex

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from typer.testing import CliRunner

from reputation.errors import InputError
from stream_app.cli import app
from tests.support.agreement import assert_items_agree
from tests.support.everyday import EVERYDAY, MEANS, ORDERS, QUESTIONS


def run(*arguments, **environment):
    return CliRunner().invoke(app, list(map(str, arguments)), env=environment, catch_exceptions=False)


def table(*arguments, **environment):
    printed = run(*arguments, "--format", "csv", **environment).stdout
    return pl.read_csv(io.StringIO(printed), schema_overrides={"item": pl.String})


def reading(name, options):
    return EVERYDAY / f"{name}.csv", *shlex.split(options)


@pytest.mark.parametrize(("name", "options", "means"), MEANS)
def test_ratings_have_the_right_means(name, options, means):
    items = table("score", *reading(name, options))
    assert dict(items.select("item", "mean").rows()) == pytest.approx(means, abs=0.005)
    assert items["item"][0] == max(means, key=means.get)


@pytest.mark.parametrize(("name", "options", "order"), ORDERS)
def test_rankings_and_comparisons_have_the_right_order(name, options, order):
    assert table("score", *reading(name, options))["item"].to_list() == order


@pytest.mark.parametrize("command", ["score", "replay"])
@pytest.mark.parametrize(("name", "options", "question"), QUESTIONS)
def test_what_is_in_doubt_is_asked(command, name, options, question):
    with pytest.raises(InputError, match=question):
        run(command, *reading(name, options))


@pytest.mark.parametrize(("name", "options", "means"), MEANS)
def test_replay_ends_with_the_same_means(name, options, means, tmp_path):
    pl.DataFrame({"item": list(means), "value": list(map(float, means.values()))}).write_csv(
        tmp_path / "truth"
    )
    encoding = "cp1252" if "--encoding" in options else "utf-8"
    (tmp_path / "truth").write_text((tmp_path / "truth").read_text("utf-8"), encoding)
    summary = table("replay", *reading(name, options), "--truth", tmp_path / "truth")
    assert summary.filter(method="mean")["delta_q"].item() < 0.005


@pytest.mark.parametrize(("name", "options", "order"), ORDERS)
def test_replay_ends_with_the_same_order(name, options, order, tmp_path):
    pl.DataFrame({"item": order, "rank": range(len(order))}).write_csv(tmp_path / "truth")
    summary = table("replay", *reading(name, options), "--truth", tmp_path / "truth")
    assert summary.filter(method="thurstone")["tau"].item() > 0.8


def test_each_file_sent_twice_scores_as_it_does_alone(service):
    for number, (name, options, _) in enumerate([*MEANS, *ORDERS, ("unrelated-pair", "", None)]):
        arguments = *reading(name, options), "--board", f"{name}-{number}"
        run("send", *arguments, **service.environment())
        run("send", *arguments, "--wait", **service.environment())
        exported, scored = table("export", arguments[-1], **service.environment()), table("score", *arguments)
        assert exported["rank"].to_list() == scored["rank"].to_list(), name
        assert_items_agree(exported, scored, width=4)


def test_send_asks_before_it_declares_or_sends_anything(service):
    for name, options, question in QUESTIONS:
        with pytest.raises(InputError, match=question):
            run("send", *reading(name, options), "--board", "doubtful", **service.environment())
    with pytest.raises(InputError, match="no board 'doubtful'"):
        run("export", "doubtful", **service.environment())


def test_the_stream_gives_each_criterions_score_and_replays_them(service):
    file, by = (EVERYDAY / "criterion-rows.csv", "--board", "rubric"), ("--by", "criterion")
    run("send", *file, "--wait", **service.environment())
    exported, scored = table("export", "rubric", *by, **service.environment()), table("score", *file, *by)
    assert exported.select("criterion", "item", "rank", "mean").rows()[-2:] == [
        ("pitch", "Moss", 1, 3.5),
        ("pitch", "Kite", 2, 2),
    ]
    assert_frame_equal(exported, scored, abs_tol=1e-6)
    assert "pitch" in run("explain", "rubric", "Kite", **service.environment()).stdout
    history = table("replay", "--from-board", "rubric", "--history", **service.environment())
    assert_frame_equal(history, table("replay", *file, "--history"))


def test_an_excluded_rater_leaves_no_trace(tmp_path):
    (tmp_path / "others.csv").write_text("judge,winner,loser\nBen,Kite,Reed\n")
    excluded = table("score", EVERYDAY / "winner-loser.csv", "--exclude", "Ada")
    assert excluded.equals(table("score", tmp_path / "others.csv"))
    result = run("score", EVERYDAY / "blank-score.csv", "--exclude", "Bob", "--method", "mean")
    assert "there is no rater to exclude named 'Bob'" in result.stderr
    with pytest.raises(InputError, match="every rater is excluded"):
        run("score", EVERYDAY / "blank-score.csv", "--exclude", "Ada")
