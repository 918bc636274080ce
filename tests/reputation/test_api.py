import gc
import math
import subprocess
import sys
from datetime import UTC, datetime
from decimal import Decimal

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from polars.testing import assert_frame_equal

import reputation
from reputation.engine.roster import Roster
from reputation.methods.fit import Fit
from reputation.simulation.crowds import long_tailed_crowd
from reputation.simulation.tables import log_table
from tests.support.logs import histories, rows_of

TABLE = log_table(long_tailed_crowd(600, 60, 20).log)
EXACT = ["mizzaro", "mean", "yzlm", "dkvd", "borda"]


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, reputation; print(sorted({'numba', 'polars', 'numpy'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


def test_a_path_and_a_table_give_the_same_named_tables(tmp_path):
    TABLE.write_csv(tmp_path / "log.csv")
    scores = reputation.score(tmp_path / "log.csv")
    assert scores.items.columns[:7] == ["board", "item", "rank", "count", "score", "low", "high"]
    assert scores.raters.columns[:5] == ["board", "rater", "count", "reputation", "flags"]
    assert scores.notes[0] == "inferred the scale 1:5:1"
    assert_frame_equal(scores.items, reputation.score(TABLE.to_pandas(), (1, 5, 1)).items)


@pytest.mark.parametrize("call", [reputation.score, reputation.replay])
def test_memory_comes_back_without_the_cycle_collector(call):
    call(TABLE)
    gc.collect()
    gc.disable()
    try:
        before = sum(type(each) is Roster for each in gc.get_objects())
        call(TABLE)
        assert sum(type(each) is Roster for each in gc.get_objects()) == before
    finally:
        gc.enable()


def test_a_board_agrees_with_score_however_it_is_fed():
    expected = reputation.score(TABLE, "1:5:1", methods=EXACT)
    singly, in_events, in_tables = (reputation.Board("1:5:1") for _ in range(3))
    for row in TABLE.iter_rows():
        singly.rate(*row)
    in_events.apply(TABLE.to_dicts())
    for part in TABLE.iter_slices(250):
        in_tables.load(part)
    for board in (singly, in_events, in_tables):
        assert_frame_equal(board.scores(EXACT).items, expected.items)
        assert_frame_equal(board.scores(EXACT).raters.sort("rater"), expected.raters.sort("rater"))


@given(histories)
def test_the_latest_word_on_each_pair_is_the_one_that_counts(log):
    board, latest = reputation.Board("1:5:1"), {}
    for rater, item, value in rows_of(log):
        board.retract(rater, item) if math.isnan(value) else board.rate(rater, item, value)
        latest[rater, item] = value
    for item in log.items:
        values = [value for pair, value in latest.items() if pair[1] == item and not math.isnan(value)]
        assert (
            board.live(item)[:2] == pytest.approx((len(values), np.mean(values)))
            if values
            else not board.live(item)
        )


def test_an_older_event_changes_nothing_and_one_with_no_time_always_counts():
    board = reputation.Board("1:5:1")
    board.rate(np.int64(7), "alien", np.float32(5), datetime(2024, 1, 2, tzinfo=UTC))
    board.rate("7", "alien", 1, datetime(2024, 1, 1, tzinfo=UTC))
    assert board.live("alien")[:2] == (1, 5)
    board.load(pl.DataFrame({"rater": [7], "item": ["alien"], "value": [3]}))
    assert board.live("alien")[:2] == (1, 3)


def test_a_ban_can_be_undone():
    board = reputation.Board("1:5:1", method="mean")
    board.apply(
        {"rater": rater, "item": "alien", "value": value} for rater, value in [("ann", 5), ("troll", 1)]
    )
    board.ban("troll")
    assert board.scores().items["score"].to_list() == [5]
    board.unban("troll")
    assert board.scores().items["score"].to_list() == [3]


def test_a_board_with_no_scale_holds_rankings():
    board = reputation.Board(method="borda", name="jury")
    board.rank("ann", ["a", ("b", "c"), "d"])
    board.load(pl.DataFrame({"rater": "bo", "item": ["d", "a"], "rank": [1, 2]}))
    board.retract("bo")
    assert board.scores("borda").items.select("item", "rank").rows() == [
        ("a", 1),
        ("b", 2),
        ("c", 2),
        ("d", 4),
    ]
    with pytest.raises(reputation.InputError, match="holds rankings: give it a scale"):
        board.rate("ann", "a", 5)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"value": 6}, "6 is not on the scale 1:5:1"),
        ({"value": math.nan}, "value"),
        ({"value": Decimal("NaN")}, "non-finite"),
        ({"time": np.datetime64("1970-01-02", "ns")}, "timezone"),
        ({"rater": None}, "rater"),
        ({"item": object()}, "cannot hold object"),
        ({"board": "other"}, "for the board 'other'"),
        ({"time": datetime(2024, 1, 1)}, "timezone"),
        ({"type": "ranking", "order": ["a"]}, "holds ratings"),
    ],
)
def test_a_batch_with_a_bad_event_changes_nothing(fault, message):
    board, good = reputation.Board("1:5:1"), {"rater": "ann", "item": "alien", "value": 5}
    with pytest.raises(reputation.InputError, match=f"event 2: .*{message}"):
        board.apply([good, good | fault])
    assert board.scores().items.is_empty()


@pytest.mark.parametrize("time", [math.nan, math.inf, 9e10])
def test_a_board_refuses_a_time_that_would_freeze_its_rating(time):
    board = reputation.Board("1:5:1")
    with pytest.raises(reputation.InputError, match="past or present"):
        board.rate("ann", "alien", 1, time)
    with pytest.raises(reputation.InputError, match="past or present"):
        board.load(pl.DataFrame({"rater": ["ann"], "item": "alien", "value": 1, "time": 9e10}))
    board.rate("ann", "alien", Decimal("5"), datetime.now(UTC))
    assert board.live("alien")[:2] == (1, 5)


def test_a_board_of_rankings_says_why_it_refuses_a_table():
    with pytest.raises(reputation.InputError, match="needs a scale"):
        reputation.Board().load(TABLE)
    rankings = pl.DataFrame({"rater": "ann", "item": ["a", "b"], "rank": [1, 2], "time": 1e300})
    with pytest.raises(reputation.InputError, match="time"):
        reputation.Board().load(rankings)


def test_a_column_of_the_wrong_length_fails_only_its_method(monkeypatch):
    monkeypatch.setattr("reputation.methods.ratings.yzlm.fit", lambda *given: Fit(np.zeros(1)))
    scores = reputation.score(TABLE, "1:5:1")
    assert any(note.startswith("yzlm failed (ValueError: its estimate has 1 rows") for note in scores.notes)
    assert "yzlm" not in scores.items.columns and "calibrated" in scores.items.columns


@pytest.mark.parametrize(("broken", "deciding"), [("yzlm", "calibrated"), ("calibrated", "mean")])
def test_one_methods_failure_leaves_the_others_scores(monkeypatch, tmp_path, broken, deciding):
    monkeypatch.setattr(f"reputation.methods.ratings.{broken}.fit", lambda *given: 1 / 0)
    TABLE.write_csv(path := tmp_path / "ratings.csv")
    scores = reputation.score(path, "1:5:1")
    assert f"{broken} failed (ZeroDivisionError: division by zero)" in scores.notes
    assert broken not in scores.items.columns and "dkvd" in scores.items.columns
    assert scores.items["score"].to_list() == scores.items[deciding].to_list()
