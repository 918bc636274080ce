"""What must hold on three kinds of board, whatever the seed: juries, sparse shops and dense surveys."""

from dataclasses import replace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from reputation.model.scale import Scale
from reputation.model.snapshot import UNDATED
from reputation.simulation.crowds import long_tailed_crowd, paper_crowd, reported
from tests.reputation.methods.calibrated.crowd import Board, error

seeds, quick = st.integers(0, 10**6), settings(max_examples=20)


def jury(random, items, judges, reviews):
    quality, item = random.normal(5.5, 1.2, items), np.arange(items).repeat(reviews)
    chosen = np.concatenate([random.choice(judges, reviews, replace=False) for _ in range(items)])
    rater, scale = np.unique(chosen, return_inverse=True)[1], Scale(1, 10, 1)
    opinion = quality[item] + random.normal(0, 1, judges)[rater] + random.normal(0, 0.7, len(item))
    return Board(rater, item, reported(opinion, scale), np.full(len(item), UNDATED), scale), quality


def best_linear_estimate(board):
    """Given the variances that `jury` uses."""
    items = board.item.max() + 1
    design = np.hstack([np.eye(items)[board.item], np.eye(board.raters)[board.rater]])
    ridge = np.diag((0.7**2 + 1 / 12) / np.repeat([1.2**2, 1], [items, board.raters]))
    return np.linalg.solve(design.T @ design + ridge, design.T @ (board.value - 5.5))[:items]


def shop(seed, raters=2500):
    crowd = long_tailed_crowd(8000, raters, 200, seed=seed)
    return Board.of(crowd), crowd.quality


def test_sparse_shops_follow_the_truth_more_closely_than_their_means_do():
    unexplained = [
        [1 - np.corrcoef(each, quality)[0, 1] ** 2 for each in (board.fit().estimate, board.mean)]
        for board, quality in map(shop, range(10))
    ]
    ours, means = np.mean(unexplained, axis=0)
    assert ours < 0.97 * means


def survey(random, people, questions):
    """People differ along three traits, and in how much of the scale they use."""
    traits = random.normal(0, 0.55, (people, 3)) @ random.normal(0, 1, (3, questions))
    opinion = random.normal(0.3, 0.8, questions) + traits + random.normal(0, 0.8, traits.shape)
    return Board.dense(3.5 + opinion * random.lognormal(0, 0.3, (people, 1)), Scale(1, 6, 1))


@quick
@given(seeds, st.integers(15, 60), st.integers(5, 20), st.integers(3, 5))
def test_a_jury_is_read_nearly_as_well_as_with_its_variances_known(seed, items, judges, reviews):
    random = np.random.default_rng(seed)
    juries = [jury(random, items, judges, reviews) for _ in range(8)]
    fits = [board.fit() for board, _ in juries]
    ours = np.mean([np.std(fit.estimate - quality) for fit, (_, quality) in zip(fits, juries, strict=True)])
    assert ours < 1.1 * np.mean([np.std(best_linear_estimate(board) - quality) for board, quality in juries])
    assert not any(fit.group.any() for fit in fits)


@quick
@given(seeds, st.integers(500, 6000))
def test_a_sparse_shop_is_read_about_as_well_as_by_the_mean_and_nobody_is_accused(seed, raters):
    board, quality = shop(seed, raters)
    fit = board.fit()
    assert error(fit.estimate, quality) < 1.15 * error(board.mean, quality)
    assert np.mean(fit.flags > 0) < 0.01
    assert np.mean((fit.low < quality) & (quality < fit.high)) > 0.75


@quick
@given(seeds, st.integers(200, 1500), st.integers(10, 40))
def test_a_dense_survey_keeps_close_to_its_means(seed, people, questions):
    board = survey(np.random.default_rng(seed), people, questions)
    fit = board.fit()
    assert error(fit.estimate, board.mean) < board.value.std() / people**0.5
    assert np.mean(fit.group > 0) < 0.01


@quick
@given(seeds, st.sampled_from([0, 4, 12, 30]), st.sampled_from([0, 0.4, 1]), st.sampled_from([0, -2]))
def test_patient_accounts_move_a_shop_no_further_than_its_mean(seed, cover, scatter, harshness):
    (honest, _), random = shop(seed), np.random.default_rng(seed)
    targets = random.choice(np.flatnonzero((honest.count < 40) & (honest.mean < 3)), 6, replace=False)
    accounts, popular = honest.newcomers(30), np.setdiff1d(np.argsort(-honest.count)[:80], targets)
    items = np.array([random.choice(popular, cover, replace=False) for _ in accounts], int)
    opinion = honest.mean[items] + harshness + random.normal(0, scatter, items.shape)
    board = honest.plus(accounts[:, None], items, opinion).plus(accounts, targets.repeat(5), 5)
    shift = board.fit().estimate[targets] - honest.fit().estimate[targets]
    assert np.mean(shift) < 1.1 * np.mean(board.mean[targets] - honest.mean[targets])


@settings(max_examples=8)
@given(seeds)
def test_copying_the_public_mean_earns_no_pull_even_where_skill_counts(seed):
    honest = Board.of(paper_crowd(3, ratings=16_000, raters=400, items=400, seed=seed))
    random, accounts = np.random.default_rng(seed), honest.newcomers(80)
    targets = random.choice(np.flatnonzero(honest.mean < 2.7), 10, replace=False)
    items = np.array(
        [random.choice(np.setdiff1d(np.arange(400), targets), 30, replace=False) for _ in accounts]
    )
    board = (
        honest.plus(accounts[:, None], items, honest.mean[items])
        .plus(accounts, targets.repeat(8), 4)
        .undated()
    )
    fit = board.fit()
    assert np.median(fit.reputation[accounts]) < 0.55
    shift = fit.estimate[targets] - honest.fit().estimate[targets]
    assert np.mean(shift) < np.mean(board.mean[targets] - honest.mean[targets])


@quick
@given(
    seeds,
    st.sampled_from([(60, 6), (20, 3), (7, 2), (40, 15)]),
    st.sampled_from(["contrary", "flat", "copies"]),
)
def test_a_minority_neither_takes_the_board_nor_gets_the_majority_flagged(seed, sizes, kind):
    random, (honest, others) = np.random.default_rng(seed), sizes
    quality = random.uniform(1.3, 4.7, 50)
    theirs = {"contrary": 6 - quality, "flat": np.full(50, 5), "copies": random.uniform(1, 5, 50)}[kind]
    board = Board.dense(
        np.vstack([quality + random.normal(0, 0.5, (honest, 50)), np.tile(theirs, (others, 1))])
    )
    fit = board.fit()
    assert error(fit.estimate, quality) < error(board.mean, quality)
    assert np.mean(fit.flags[:honest] > 0) <= 0.05


@quick
@given(seeds, st.booleans())
def test_one_changed_rating_hardly_moves_the_items_that_its_rater_did_not_rate(seed, skilled):
    board = (
        Board.of(paper_crowd(2, ratings=4000, raters=200, items=200, seed=seed)) if skilled else shop(seed)[0]
    )
    row, value = np.random.default_rng(seed).integers(len(board.value)), board.value.copy()
    value[row] = 1 if value[row] > 3 else 5
    shift = replace(board, value=value).fit().estimate - board.fit().estimate
    shift[board.item[board.rater == board.rater[row]]] = 0
    assert np.abs(shift).max() < 0.02 * board.scale.width
