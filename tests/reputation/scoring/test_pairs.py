import pytest

from reputation.errors import InputError
from reputation.model.ranking_log import RankingLog
from reputation.scoring import pairs
from reputation.scoring.offline import score_logs
from tests.reputation.comparison_rows import logs_of, votes
from tests.support.logs import rating_log

TWO_GROUPS = {"x>y": 3, "c>a": 4, "a>b": 4, "a=c": 2}


def test_the_table_has_each_connected_pair_once_and_agrees_with_beats():
    scores = score_logs([votes(TWO_GROUPS)])
    assert scores.pairs.columns == ["board", "item", "other", "chance", "draw"]
    assert scores.pairs.select("item", "other").rows() == [("c", "a"), ("c", "b"), ("a", "b"), ("x", "y")]
    for _, item, other, chance, draw in scores.pairs.rows():
        assert scores.beats(item, other) == chance
        assert chance + draw + scores.beats(other, item) == pytest.approx(1)
        assert (draw > 0) == (item != "x")


def test_beats_needs_connected_items_on_a_named_board():
    scores = score_logs(logs_of("board,rater,winner,loser\np,ann,1,2\np,ann,3,4\nq,ann,2,1\n"))
    assert scores.beats(1, 2, "p") > 0.5 > scores.beats(1, 2, "q")
    for given, problem in [
        ((1, 2), "one of the boards: p, q"),
        ((1, 9, "p"), "no item 9"),
        ((1, 3, "p"), "no chain"),
    ]:
        with pytest.raises(InputError, match=problem):
            scores.beats(*given)


def test_too_many_pairs_for_a_table_can_still_be_asked_for_one_by_one(monkeypatch):
    monkeypatch.setattr(pairs, "MOST_PAIRS", 3)
    scores = score_logs([votes(TWO_GROUPS)])
    with pytest.raises(InputError, match="has 4 pairs, and a table takes 3"):
        _ = scores.pairs
    assert scores.beats("c", "b") > 0.5


def test_only_thurstone_gives_pairs():
    ratings = rating_log([("ann", "a", 1, 0), ("ann", "b", 5, 0)])
    for scores in score_logs([votes(TWO_GROUPS)], methods=["borda"]), score_logs([ratings], methods=["mean"]):
        with pytest.raises(InputError, match="thurstone, for rankings"):
            _ = scores.pairs
    assert score_logs([RankingLog.of("empty", [])]).pairs.is_empty()
