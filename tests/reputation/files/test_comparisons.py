import pickle

import polars as pl
import pytest

import reputation
from reputation.engine import Engine
from reputation.errors import InputError
from reputation.evaluation.replay import replay_logs
from reputation.model.definition import Definition
from reputation.sampling.posterior import Posterior
from reputation.sampling.sampler import Settings
from reputation.scoring.offline import score_logs
from tests.reputation.comparison_rows import logs_of, votes

HEADER = "rater,left,right,winner\n"
DATED = "rater,left,right,winner,time\n"


def orders(log):
    return [event.order for event in log.events]


def counted(*files):
    """How many votes a board holds once it has been sent these files."""
    engine = Engine()
    engine.define("default", Definition())
    for text in files:
        engine.load(*logs_of(text))
    return len(engine.snapshot("default").rater)


@pytest.mark.parametrize(
    ("words", "order"),
    [
        (["heron", "left", "A", "model_a", "Model A", "FIRST_CLIP"], ["heron", "stoat"]),
        (["stoat", "Right", "b", "MODEL_B", "second clip"], ["stoat", "heron"]),
        (["tie", "tie (bothbad)", "Tied", "DRAW", "drawn", "both_bad", "Both good"], [["heron", "stoat"]]),
    ],
)
def test_a_winner_is_an_id_a_side_or_a_draw(words, order):
    text = HEADER + "".join(f"ann,heron,stoat,{word}\n" for word in words)
    assert orders(*logs_of(text, ("first_clip", "second_clip"))) == [order] * len(words)


def test_an_id_in_the_row_comes_before_any_other_meaning():
    [log] = logs_of(HEADER + "ann,b,a,a\nann,c,d,left\nann,c,tiepin,tiepin\nann,c,tie,tie\nann,c,d,tie\n")
    assert orders(log) == [["a", "b"], ["c", "d"], ["tiepin", "c"], ["tie", "c"], [["c", "d"]]]


@pytest.mark.parametrize("winner", ["1", "both", "Drawbridge"])
def test_any_other_winner_is_refused_with_its_line(winner):
    with pytest.raises(InputError, match=rf"line 3: the winner '{winner}' is neither 'Kite' nor 'Moss'.*tie"):
        logs_of(HEADER + f"ann,Kite,Drawbridge,left\nann,Kite,Moss,{winner}\n")


def test_winners_and_losers_go_to_their_boards_in_time_order():
    text = "board,rater,winner,loser,time\nx,ann,a,b,9\ny,bo,c,d,1\nx,cy,b,e,5\n"
    x, y = logs_of(text)
    assert (x.board, orders(x), x.time.tolist()) == ("x", [["b", "e"], ["a", "b"]], [5, 9])
    assert (y.board, y.items, y.raters) == ("y", ["c", "d"], ["bo"])


def test_an_item_compared_with_itself_is_skipped_and_counted():
    notes = []
    [log] = logs_of(HEADER + "ann,a,b,a\nbo,c,c,what\ncy,a,a,tie\n", notify=notes.append)
    assert (orders(log), log.items, log.raters) == ([["a", "b"]], ["a", "b"], ["ann"])
    assert notes == ["skipped rows that compare an item with itself: 2 (the first is votes.csv, line 3)"]
    with pytest.raises(InputError, match="and so does every other"):
        logs_of(HEADER + "ann,a,a,left\n")


def test_repeats_all_count_even_under_one_list_id():
    text = "rater,winner,loser,list\n" + "ann,a,b,q1\n" * 3
    scores = score_logs(logs_of(text))
    assert scores.items["count"].to_list() == [3, 3] and scores.notes == [] and counted(text) == 3


def test_a_file_sent_again_counts_once_and_another_file_adds_to_it():
    rows = ["ann,a,b,left\n", "ann,a,b,left\n", "bo,a,c,tie\n"]
    first, other = HEADER + "".join(rows), HEADER + rows[0] + "bo,a,c,right\n"
    assert counted(first, first, HEADER + "".join(rows[::-1])) == 3
    assert counted(first, other, first) == 5


def test_a_longer_export_of_dated_votes_adds_only_the_new_ones():
    old, new = "ann,a,b,left,5\nann,a,b,left,5\nbo,a,c,tie,6\n", "ann,a,b,left,7\nann,a,b,left,5\n"
    assert counted(DATED + old, DATED + new + old) == 5


def test_ids_stay_as_stored_boards_have_them():
    [log] = logs_of(DATED + "ann,a,b,left,\nbo,b,a,tie,5\nbo,a,b,tie,5\n")
    assert [event.list for event in log.events] == [
        "b7c4a20865c41b993fe4-1",
        "d4e7972a9d9927879567-1",
        "d4e7972a9d9927879567-2",
    ]
    assert log[2:].events == log.events[2:]


def test_comparisons_can_be_replayed_and_sampled():
    log = votes({"a>b": 9, "b>c": 9, "a=c": 2, "a>c": 9, "c>a": 1, "b>a": 2}, judges=3)
    replayed = replay_logs([(log, Definition())], None, methods=["thurstone"], checkpoints=3)
    final = replayed.boards[0].scores.verdict.items["thurstone"]
    assert final.tolist() == score_logs([log]).boards[0].verdict.items["score"].tolist()
    assert Posterior.of([log], Settings()).items["item"].to_list() == ["a", "b", "c"]


def test_the_scores_of_anonymous_votes_can_be_pickled_with_their_raters():
    scores = reputation.score(pl.DataFrame({"winner": ["a", "a"], "loser": ["b", "c"]}))
    assert pickle.loads(pickle.dumps(scores)).raters["rater"].str.starts_with("anonymous-").sum() == 2
