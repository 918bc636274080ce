import numpy as np
import pytest

from reputation.methods.fit import Flag
from reputation.model.scale import Scale
from reputation.simulation.crowds import long_tailed_crowd
from tests.reputation.methods.calibrated.crowd import Board, community, error

OPINIONS = {
    "random": (Flag.RANDOM, lambda quality, random: random.random(quality.shape)),
    "extreme": (Flag.RANDOM, lambda quality, random: random.integers(2, size=quality.shape)),
    "always top": (Flag.CONSTANT, lambda quality, random: np.ones(quality.shape)),
    "always middle": (Flag.CONSTANT, lambda quality, random: np.full(quality.shape, 0.5)),
    "contrary": (Flag.CONTRARY, lambda quality, random: 1.1 - quality + random.normal(0, 0.2, quality.shape)),
}
"""Each gives opinions from 0 to 1, given qualities in the same range."""


@pytest.mark.parametrize("scale", ["1:5:1", "0:10:1", "-1:1"])
@pytest.mark.parametrize("kind", OPINIONS)
def test_spammers_are_flagged_and_discounted(kind, scale):
    scale, random, (flag, opine) = Scale.parse(scale), np.random.default_rng(0), OPINIONS[kind]
    honest, quality = community(scale)
    items = np.array([random.permutation(300)[:80] for _ in range(40)])
    opinion = scale.low + scale.width * opine((quality[items] - scale.low) / scale.width, random)
    board = honest.plus(honest.newcomers(40)[:, None], items, opinion)
    fit = board.fit()
    assert np.mean(fit.flags[-40:] == flag) > 0.7
    assert np.mean(fit.flags[:-40] > 0) < 0.02
    assert np.median(fit.reputation[-40:]) < 0.05 < 0.3 < np.median(fit.reputation[:-40])
    assert np.median(fit.influence[-items.size :]) < np.median(fit.influence) / 10
    assert error(fit.estimate, honest.fit().estimate) < error(board.mean, honest.mean) / 3


def test_bias_and_noise_are_recovered_in_the_units_of_the_scale():
    crowd = long_tailed_crowd(30_000, 200, 400, scale=Scale(0, 100, 1))
    fit = Board.of(crowd).fit()
    assert error(fit.bias, crowd.bias - crowd.bias.mean()) < 3
    assert np.median(np.abs(np.log(fit.noise / crowd.noise))) < 0.15
    assert np.corrcoef(fit.reputation, np.log(crowd.noise))[0, 1] < -0.9


def test_a_constant_rater_shows_which_way_they_lean():
    board, _ = community()
    fit = board.plus(board.newcomers(2)[:, None], np.arange(40), [[1], [5]]).fit()
    assert fit.bias[-2] < -1 < 1 < fit.bias[-1]


def test_nobody_earns_trust_by_agreeing_with_themselves():
    board, _ = community()
    fit = board.plus(board.newcomers(1), np.arange(300, 350), board.value[:50]).fit()
    assert fit.reputation[-1] < 0.6


def test_a_lone_rating_says_nothing_of_its_rater():
    board, quality = community()
    fit = board.plus(board.newcomers(2), quality.argmax(), [1, 5]).fit()
    assert fit.reputation[-1] == fit.reputation[-2]
    assert not fit.flags[-2:].any()
