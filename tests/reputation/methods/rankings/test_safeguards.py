"""Boards of pairs on which a few votes, or one account, could be given too much say."""

import numpy as np
import polars as pl
import pytest

import reputation


def score(votes):
    return reputation.score(pl.DataFrame(votes, ["judge", "winner", "loser"], orient="row"))


def test_one_account_cannot_outvote_a_crowd_by_repeating_itself():
    crowd = [(f"j{k}", "good", "bad") if k % 10 else (f"j{k}", "bad", "good") for k in range(50)]
    scores = score(crowd + [("fan", "bad", "good")] * 600)
    assert scores.items["item"][0] == "good"
    assert any("go against its crowd" in note for note in scores.notes)


@pytest.mark.parametrize("checkers", [2, 20])
def test_a_busy_judge_whom_no_crowd_contradicts_counts_in_full(checkers):
    busy = [("model", "a", "b")] * 700 + [("model", "b", "a")] * 300
    scores = score(busy + [(f"j{k}", *("ab" if k % 3 else "ba")) for k in range(checkers)])
    assert scores.beats("a", "b") == pytest.approx(0.7, abs=0.02)
    assert (scores.items["high"] - scores.items["low"]).max() < 0.6


def test_leagues_that_one_vote_joins_have_wide_intervals():
    def league(name):
        results = {(1, 2): 70, (2, 1): 30, (2, 3): 70, (3, 2): 30, (1, 3): 85, (3, 1): 15}
        return [
            ("j", f"{name}{a}", f"{name}{b}") for (a, b), wins in results.items() for _ in range(10 * wins)
        ]

    loose, firm = (
        score(league("A") + league("B") + [("j", "A2", "B2"), ("j", "B2", "A2")] * n) for n in (1, 500)
    )
    assert (loose.items["high"] - loose.items["low"]).min() > 3 * (
        firm.items["high"] - firm.items["low"]
    ).max()


def test_one_draw_among_long_lists_barely_moves_the_odds():
    board = reputation.Board()
    for rater in range(50):
        board.rank(rater, list("pqrs" if rater % 5 else "qpsr"))
    before = board.scores()
    board.rank("late", [["p", "s"]])
    assert board.scores().beats("p", "q") == pytest.approx(before.beats("p", "q"), abs=0.1)


def test_swiss_tournaments_of_coin_tosses_show_few_players_to_differ():
    def share_that_differ(random):
        points, games = np.zeros(100), []
        for _ in range(10):
            tables = random.permuted(np.argsort(points + random.random(100) / 10).reshape(-1, 2), axis=1)
            points[tables[:, 0]] += 1
            games += [("arbiter", str(winner), str(loser)) for winner, loser in tables]
        items = score(games).items
        return ((items["low"] > 0) | (items["high"] < 0)).mean()

    assert np.mean([share_that_differ(np.random.default_rng(seed)) for seed in range(10)]) < 0.2
