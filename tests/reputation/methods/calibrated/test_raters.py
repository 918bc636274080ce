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
    assert np.mean(fit.flags[-40:] & flag > 0) > 0.7
    assert np.mean(fit.flags[:-40] > 0) < 0.02
    assert np.median(fit.reputation[-40:]) < 0.05 < 0.3 < np.median(fit.reputation[:-40])
    assert np.median(fit.influence[-items.size :]) < np.median(fit.influence) / 5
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


def test_a_rater_who_keeps_to_a_few_steps_is_not_called_constant():
    board, _ = community(Scale(0, 10, 1))
    random = np.random.default_rng(0)
    narrow, nearly = random.choice([6, 7, 7, 7, 8, 8, 9], 42), np.where(np.arange(42) < 7, 8, 7)
    fit = board.plus(board.newcomers(3)[:, None], np.arange(42), [narrow, nearly, np.full(42, 7)]).fit()
    assert (fit.flags[-3:] & Flag.CONSTANT > 0).tolist() == [False, False, True]
    assert not fit.flags[-2]


def test_a_faction_that_seems_random_still_counts():
    random = np.random.default_rng(0)
    taste, other = random.uniform(1.5, 4.5, (2, 40))
    other -= np.polyval(np.polyfit(taste, other, 1), taste) - 3
    board = Board.dense(np.repeat([taste, other], [900, 100], axis=0) + random.normal(0, 1, (1000, 40)))
    fit = board.fit()
    assert np.mean(fit.flags > 0) < 0.01 and error(fit.estimate, board.mean) < 0.03


@pytest.mark.parametrize("slope", [0, 0.4, 1])
def test_a_few_experts_are_found_among_poor_raters(slope):
    random = np.random.default_rng(0)
    quality = random.uniform(1, 5, 100)
    poor = 3 + slope * (quality - 3) + random.normal(0, 1.3, (30, 100))
    board = Board.dense(np.vstack([quality + random.normal(0, 0.2, (6, 100)), poor]))
    fit = board.fit()
    assert not fit.cases and fit.reputation[:6].min() > fit.reputation[6:].max()
    assert error(fit.estimate, quality) < 0.6 * error(board.mean, quality)
