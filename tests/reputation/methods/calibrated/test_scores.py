from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import spearmanr

from reputation.model.scale import Scale
from reputation.model.snapshot import UNDATED
from reputation.simulation.crowds import paper_crowd
from tests.reputation.methods.calibrated.crowd import Board, community, error

SCALES = ["0:1:1", "1:5:1", "-10:10:1", "0:100:1", "0:1"]


@pytest.mark.parametrize(("sigma_max", "gain"), [(0.5, 2), (1, 1.3), (2, 1.25), (4, 2.5)])
def test_whole_stars_are_read_better_than_by_the_mean_and_intervals_are_honest(sigma_max, gain):
    crowd = paper_crowd(sigma_max, ratings=40_000, raters=400, items=400)
    board = Board.of(crowd)
    fit = board.fit()
    assert error(fit.estimate, crowd.quality) * gain < error(board.mean, crowd.quality)
    assert 0.75 < np.mean((fit.low <= crowd.quality) & (crowd.quality <= fit.high)) < 0.96


def test_on_a_continuous_scale_it_is_nearly_as_good_as_knowing_each_noise():
    crowd = paper_crowd(1, scale=Scale(1, 5), ratings=40_000, raters=400, items=400)
    board = Board.of(crowd)
    weight = crowd.noise[board.rater] ** -2
    oracle = np.bincount(board.item, weight * board.value) / np.bincount(board.item, weight)
    assert error(board.fit().estimate, crowd.quality) < 1.25 * error(oracle, crowd.quality)


@pytest.mark.parametrize("scale", SCALES)
def test_a_long_tailed_board_is_ordered_better_than_by_the_mean(scale):
    board, quality = community(Scale.parse(scale))
    assert spearmanr(board.fit().estimate, quality)[0] > spearmanr(board.mean, quality)[0]


def test_thumbs_score_the_chance_of_an_up():
    board, _ = community(Scale(0, 1, 1))
    popular = board.count > 100
    assert error(board.fit().estimate[popular], board.mean[popular]) < 0.05


@pytest.mark.parametrize("raters", [500, 15_000])
def test_one_top_rating_does_not_top_the_board(raters):
    board, _ = community(raters=raters)
    fit = board.plus(board.newcomers(1), 300, 5).fit()
    assert np.sum(fit.estimate > fit.estimate[300]) > 10
    assert (fit.high - fit.low).argmax() == 300


@pytest.mark.parametrize("items", [4, 20, 5000])
def test_a_lone_rater_is_taken_at_their_word_but_with_wide_intervals(items):
    board = Board.dense(np.random.default_rng(0).normal(3, 1, (1, items)))
    fit = board.fit()
    assert 0.75 < np.polyfit(board.value, fit.estimate, 1)[0] <= 1
    assert np.median(fit.high - fit.low) > board.value.std()
    assert not fit.flags.any()


def test_an_item_is_not_punished_for_its_harsh_raters():
    random = np.random.default_rng(0)
    quality, bias = random.uniform(2, 4, 60), np.repeat([-0.8, 0.8], 15)
    board = Board.dense(quality + bias[:, None] + random.normal(0, 0.4, (30, 60)))
    board = board.plus(np.arange(30), np.repeat([60, 61], 15), 3 + bias + random.normal(0, 0.4, 30))
    assert board.mean[61] - board.mean[60] > 1.2
    assert board.fit().estimate[60:] == pytest.approx(3, abs=0.35)


@settings(max_examples=15)
@given(st.integers(0, 999), st.sampled_from(SCALES))
def test_neither_the_order_of_rows_nor_the_numbering_matters(seed, scale):
    board, _ = community(Scale.parse(scale), seed)
    ring, brigade = board.newcomers(15)[:, None], board.newcomers(45)[15:]
    board = board.plus(ring, np.arange(100, 110), board.scale.low).plus(brigade, 120, board.scale.low)
    board = replace(board, time=board.time // 1e6)  # Many ratings share each moment.
    random = np.random.default_rng(seed)
    rows, raters, items = (random.permutation(n) for n in (len(board.item), board.raters, 300))
    shuffled = Board(
        raters[board.rater[rows]], items[board.item[rows]], board.value[rows], board.time[rows], board.scale
    )
    one, other = board.fit(), shuffled.fit()
    assert other.estimate[items] == pytest.approx(one.estimate, abs=1e-6 * board.scale.width)
    assert other.reputation[raters] == pytest.approx(one.reputation, abs=1e-4)
    assert other.influence == pytest.approx(one.influence[rows], rel=1e-3)
    assert (other.flags[raters] == one.flags).all()


def test_equal_evidence_gives_equal_scores():
    board, _ = community()
    twin = [
        column[::-1] for column in (board.rater + board.raters, board.item + 300, board.value, board.time)
    ]
    score = board.plus(*twin).fit().estimate
    assert (score[:300] == score[300:]).all()


def test_stretching_the_scale_stretches_the_results():
    board, _ = community()
    one = board.fit()
    other = replace(board, value=1e6 * board.value - 7, scale=Scale(1e6 - 7, 5e6 - 7, 1e6)).fit()
    assert (other.estimate + 7) / 1e6 == pytest.approx(one.estimate)
    assert other.bias / 1e6 == pytest.approx(one.bias)
    assert other.noise / 1e6 == pytest.approx(one.noise)


def test_a_plainly_bad_item_is_not_drawn_up_to_decent_but_one_bad_rating_proves_little():
    random = np.random.default_rng(0)
    item = np.arange(300).repeat(12)
    value = np.where(random.random(len(item)) < 0.15, 1, random.choice([4, 5, 5], len(item)))
    board = Board(np.arange(len(item)), item, value.astype(float), np.full(len(item), UNDATED))
    bad, unknown = (
        board.plus(board.newcomers(13), [300] * 12 + [301], [1, 1, 2] * 4 + [1]).fit().estimate[300:]
    )
    assert bad < 2 and unknown > 3.5


def test_an_exactly_additive_jury_is_read_exactly():
    quality, bias = np.array([6, 4, 3, 2, 5, 4]), np.array([0, 0, 4, 4, 2])
    rater, item = np.arange(5).repeat(3), np.array([0, 1, 2, 0, 1, 3, 1, 4, 3, 2, 4, 5, 5, 3, 2])
    board = Board(rater, item, 1.0 * quality[item] + bias[rater], np.full(15, UNDATED), Scale(1, 10, 1))
    score = board.fit().estimate
    assert score - score.mean() == pytest.approx(quality - quality.mean(), abs=0.1)


def test_rooms_that_share_no_judge_get_a_note_and_intervals_that_meet():
    rater, item = np.arange(4).repeat(3), np.array([0, 1, 2] * 2 + [3, 4, 5] * 2)
    value = np.array([5.0, 3, 2, 5, 4, 2, 9, 8, 6, 9, 7, 6])
    fit = Board(rater, item, value, np.full(12, UNDATED), Scale(1, 10, 1)).fit()
    assert "2 parts that share no rater" in fit.notes[0]
    assert (fit.high[:3] > fit.low[3:]).all()


def test_duds_are_not_drawn_up_by_a_jury_with_long_records_either():
    random = np.random.default_rng(0)
    quality = np.append(np.full(5, 1.5), random.normal(4, 0.25, 295))
    assert Board.dense(quality + random.normal(0, 0.9, (10, 300))).fit().estimate[:5].mean() < 2
