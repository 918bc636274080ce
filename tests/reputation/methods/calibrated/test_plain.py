import numpy as np
import pytest

from reputation.methods.ratings.calibrated.model import Model, Prior
from reputation.methods.votes import poll_of
from reputation.model.scale import Scale
from reputation.simulation.crowds import long_tailed_crowd, paper_crowd
from tests.reputation.methods.calibrated import plain
from tests.reputation.methods.calibrated.crowd import Board


def with_spammers(scale):
    board = Board.of(long_tailed_crowd(4000, 300, 80, scale=Scale.parse(scale)))
    random, items = np.random.default_rng(0), np.arange(40)
    opinion = random.uniform(board.scale.low, board.scale.high, (10, 40))
    opinion[:2], opinion[2] = board.scale.high, board.scale.high + board.scale.low - board.mean[items]
    return board.plus(board.newcomers(10)[:, None], items, opinion)


def experts_among_guessers():
    random = np.random.default_rng(0)
    quality = random.uniform(1, 5, 100)
    guesses = 3 + 0.4 * (quality - 3) + random.normal(0, 1, (30, 100))
    return Board.dense(np.vstack([quality + random.normal(0, 0.2, (5, 100)), guesses]))


BOARDS = {
    **{scale: lambda scale=scale: with_spammers(scale) for scale in ["0:1:1", "1:5:1", "-10:10:1", "0:1"]},
    "skill": lambda: Board.of(paper_crowd(2, ratings=6000, raters=100, items=200)),
    "rounding": lambda: Board.of(paper_crowd(0.5, ratings=6000, raters=100, items=200)),
    "slopes": experts_among_guessers,
}


@pytest.mark.parametrize("name", BOARDS)
def test_the_compiled_model_agrees_with_the_plain_one(name):
    board = BOARDS[name]()
    level, step = (
        (board.value - board.scale.low) / board.scale.width,
        (board.scale.step or 0) / board.scale.width,
    )
    votes = poll_of(board.rater, board.item, level, board.time, step, ranked=False).votes
    kept = np.where(np.random.default_rng(0).random(len(level)) < 0.03, 0.1, 1)
    model = Model(votes, kept.astype(np.float32), Prior(np.zeros(board.raters, bool)))
    scores, attentive = plain.scores(votes.rater, votes.item, votes.level.astype(float), votes.step, kept)
    assert model.share > 0.1
    assert model.attention.attentive == pytest.approx(attentive, abs=1e-3)
    assert model.scores() == pytest.approx(scores, abs=3e-4)
