from dataclasses import replace

import numpy as np
import pytest

from reputation.methods import coordination
from reputation.methods.fit import Flag
from reputation.model.scale import Scale
from reputation.model.snapshot import UNDATED
from reputation.simulation.crowds import DAY, FIVE_STARS, reported
from tests.reputation.methods.calibrated.crowd import YEAR, Board, community, error

SCALES = ["0:1:1", "1:5:1", "-10:10:1", "0:1"]


def targets_of(board, promote, number=10):
    """Items of modest size that the attackers have far to push."""
    modest = np.flatnonzero((board.count > 25) & (board.count < 60))
    return modest[np.argsort(board.mean[modest] * (1 if promote else -1))[5 : 5 + number]]


def with_cover(board, accounts, each, targets, random):
    others = np.setdiff1d(np.arange(300), targets)
    items = np.array([random.choice(others, each, replace=False) for _ in accounts], int)
    opinion = board.mean[items] + random.normal(0, 0.1 * board.scale.width, items.shape)
    return board.plus(accounts[:, None], items, opinion)


def moved(honest, attacked, fit, items):
    """How far the scores moved, as a share of how far the means did."""
    return error(fit.estimate[items], honest.fit().estimate[items]) / error(
        attacked.mean[items], honest.mean[items]
    )


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("promote", [False, True])
@pytest.mark.parametrize(("size", "cover"), [(12, 40), (20, 20), (25, 0)])
def test_a_ring_counts_as_one_voice(scale, promote, size, cover):
    honest, _ = community(Scale.parse(scale))
    targets, ring = targets_of(honest, promote), honest.newcomers(size)
    board = with_cover(honest, ring, cover, targets, np.random.default_rng(0))
    board = board.plus(ring[:, None], targets, honest.scale.high if promote else honest.scale.low).undated()
    fit = board.fit()
    assert (fit.group[ring] == 1).all()
    assert np.count_nonzero(fit.group) <= size + 3
    assert ((fit.flags & Flag.COORDINATED > 0) == (fit.group > 0)).all()
    assert fit.reputation[ring].max() < 0.1
    assert moved(honest, board, fit, targets) < 1 / 3
    assert set(targets) <= set(fit.cases[0].items) and set(ring) <= set(fit.cases[0].raters)
    assert "of coordination hold" in fit.notes[0]


def test_two_rings_are_told_apart_and_numbered_by_size():
    board, _ = community()
    targets, small, large = targets_of(board, False, 16), board.newcomers(10), board.newcomers(30)[10:]
    fit = board.plus(small[:, None], targets[:8], 1).plus(large[:, None], targets[8:], 1).fit()
    assert (set(fit.group[large]), set(fit.group[small])) == ({1}, {2})
    assert fit.influence[-160:].sum() / 8 < np.median(fit.influence)


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("promote", [False, True])
@pytest.mark.parametrize("timing", ["burst", "undated"])
def test_a_brigade_counts_as_one_voice(scale, promote, timing):
    honest, _ = community(Scale.parse(scale))
    random, targets, brigade = np.random.default_rng(0), targets_of(honest, promote, 3), honest.newcomers(75)
    time = 0.8 * YEAR + random.uniform(0, DAY, 75) if timing == "burst" else None
    board = honest.plus(brigade, targets.repeat(25), honest.scale.high if promote else honest.scale.low, time)
    board = with_cover(board, brigade[::2], 2, targets, random)
    fit = (board.undated() if timing == "undated" else board).fit()
    assert np.mean(fit.group[brigade] > 0) > 0.95
    assert moved(honest, board, fit, targets) < 1 / 3


def test_where_every_account_is_new_a_burst_is_a_brigade_and_a_slow_decline_is_not():
    honest, _ = community(raters=20_000)
    target, accounts = targets_of(honest, False, 1), honest.newcomers(25)
    burst = honest.plus(accounts, target, 1, np.linspace(0.9 * YEAR, 0.9 * YEAR + DAY, 25))
    assert moved(honest, burst, burst.fit(), target) < 1 / 3
    decline = honest.plus(accounts, target, 1, np.linspace(0.6 * YEAR, YEAR, 25))
    assert not decline.fit().group.any()


@pytest.mark.parametrize("regulars", [0, 3, 20])
@pytest.mark.parametrize("dated", [False, True])
def test_an_honest_rush_on_a_new_item_is_not_suppressed(regulars, dated):
    board, _ = community()
    random, raters = np.random.default_rng(0), np.append(np.arange(regulars), board.newcomers(300))
    board = board.plus(
        raters, 300, random.normal(4.6, 0.6, len(raters)), YEAR + random.uniform(0, DAY, len(raters))
    )
    fit = (board if dated else board.undated()).fit()
    assert not fit.group.any()
    assert fit.estimate[300] == pytest.approx(board.mean[300], abs=0.2)


@pytest.mark.parametrize("outsiders", [0, 10])
def test_a_niche_audience_is_not_suppressed(outsiders):
    board, _ = community()
    random, fans, niche = np.random.default_rng(0), board.newcomers(30), np.arange(300, 312)
    board = with_cover(board, fans, 15, niche, random).plus(
        fans[:, None], niche, random.normal(4.4, 0.6, (30, 12))
    )
    board = board.plus(np.arange(outsiders)[:, None], niche, random.normal(3, 0.7, (outsiders, 12)))
    fit = board.fit()
    assert not fit.flags[fans].any()
    assert fit.estimate[niche].mean() == pytest.approx(board.mean[niche].mean(), abs=0.2)


@pytest.mark.parametrize("newcomers", [0, 30])
def test_an_item_that_really_got_worse_falls(newcomers):
    honest, _ = community()
    random, (item,) = np.random.default_rng(0), targets_of(honest, False, 1)
    regulars = np.setdiff1d(np.flatnonzero(np.bincount(honest.rater) > 9), honest.rater[honest.item == item])
    raters = np.append(random.choice(regulars, 15, replace=False), honest.newcomers(newcomers))
    time = YEAR + random.uniform(0, 90 * DAY, len(raters))
    board = honest.plus(raters, item, random.normal(1.5, 0.6, len(raters)), time)
    fit = board.fit()
    assert not fit.group.any()
    assert moved(honest, board, fit, [item]) > 0.7


def jury(seed, items, shared, own, scale):
    """Four judges, then three people."""
    random = np.random.default_rng(seed)
    quality = random.uniform(1.5, 4.5, items)
    judges = quality + random.normal(0, shared, items) + random.normal(0, own, (4, items))
    return Board.dense(np.vstack([judges, quality + random.normal(0, 0.7, (3, items))]), scale), quality


@pytest.mark.parametrize("scale", [Scale(1, 5, 1), Scale(1, 5)])
@pytest.mark.parametrize(("items", "shared", "own"), [(100, 0.8, 0.2), (300, 0.5, 0.3), (2000, 0.6, 0.5)])
@pytest.mark.parametrize("seed", range(3))
def test_four_judges_that_share_an_error_do_not_make_it_worse_than_the_mean(seed, items, shared, own, scale):
    board, quality = jury(seed, items, shared, own, scale)
    fit = board.fit()
    assert [(case.kind, sorted(case.raters)) for case in fit.cases] == [("panel", [0, 1, 2, 3])]
    assert not fit.flags.any()  # They are the majority.
    assert error(fit.estimate, quality) < error(board.mean, quality)


def test_judges_too_seldom_seen_to_tell_from_experts_cost_little_on_average():
    juries = [jury(seed, 40, 0.6, 0.2, Scale(1, 5, 1)) for seed in range(10)]
    ratios = [error(board.fit().estimate, truth) / error(board.mean, truth) for board, truth in juries]
    assert np.mean(ratios) < 1.05


@pytest.mark.parametrize("seed", range(3))
def test_four_judges_that_are_simply_right_are_trusted(seed):
    board, _ = jury(seed, 300, 0, 0.2, Scale(1, 5, 1))
    fit = board.fit()
    assert not fit.group.any()
    assert fit.reputation[:4].min() > fit.reputation[4:].max()


def test_experts_among_random_raters_are_no_group():
    random = np.random.default_rng(0)
    experts = random.uniform(1, 5, 200) + random.normal(0, 0.2, (8, 200))
    fit = Board.dense(np.vstack([experts, random.uniform(0.5, 5.5, (12, 200))])).fit()
    assert fit.flags.tolist() == [0] * 8 + [Flag.RANDOM] * 12


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("raters", [150, 1500, 15_000])
def test_honest_boards_have_no_groups(scale, raters):
    for seed in range(3):
        fit = community(Scale.parse(scale), seed, raters)[0].fit()
        assert not fit.group.any()
        assert all(case.effect < 0.02 * Scale.parse(scale).width for case in fit.cases)


def test_a_minority_of_judges_who_share_an_error_counts_as_few():
    random = np.random.default_rng(0)
    quality = random.uniform(1.5, 4.5, 100)
    judges = quality + random.normal(0, 0.9, 100) + random.normal(0, 0.1, (4, 100))
    board = Board.dense(np.vstack([judges, quality + random.normal(0, 0.7, (12, 100))]), Scale(1, 5))
    fit = board.fit()
    assert fit.group.tolist() == [1] * 4 + [0] * 12 and fit.cases[0].kind == "panel"
    assert error(fit.estimate, quality) < 0.85 * error(board.mean, quality)


def raid(board, item, accounts, day, hours=6):
    return board.plus(accounts, item, 1, day * DAY + np.linspace(0, hours * 3600, len(accounts)))


def test_a_burst_from_regulars_is_held_back_until_later_ratings_confirm_it():
    honest, _ = community()
    (item,) = targets_of(honest, False, 1)
    regulars = np.setdiff1d(np.flatnonzero(np.bincount(honest.rater) > 9), honest.rater[honest.item == item])
    raided = raid(honest, item, regulars[:25], 370)
    fit = raided.fit()
    (case,) = fit.cases
    assert (case.kind, case.items.tolist(), case.raters.tolist()) == ("burst", [item], regulars[:25].tolist())
    assert (case.first, case.last) == (370 * DAY, 370.25 * DAY) and "down within 6:00:00" in case.evidence
    assert moved(honest, raided, fit, [item]) < 0.2

    confirmed = raided.plus(honest.newcomers(30), item, 1, np.linspace(380, 440, 30) * DAY)
    assert not confirmed.fit().cases
    assert moved(honest, confirmed, confirmed.fit(), [item]) > 0.85


def test_neither_a_second_burst_nor_a_few_stragglers_confirm_a_large_one():
    honest, _ = community()
    (item,), accounts = targets_of(honest, False, 1), honest.newcomers(606)
    board = raid(raid(honest, item, accounts[:300], 370), item, accounts[300:600], 400)
    board = board.plus(accounts[600:], item, 1, np.linspace(420, 470, 6) * DAY)
    fit = board.fit()
    assert "in 2 bursts" in fit.cases[0].evidence and moved(honest, board, fit, [item]) < 0.25


def test_a_bought_launch_earns_no_more_than_five_slow_ratings():
    board, _ = community()
    bought = board.plus(board.newcomers(25), 300, 5, YEAR + np.linspace(0, 1800, 25)).fit()
    assert bought.estimate[300] < board.plus(board.newcomers(5), 300, 5).fit().estimate[300]
    assert bought.high[300] > 4.7


def test_where_every_item_is_rated_at_once_that_is_no_burst():
    random = np.random.default_rng(0)
    item = np.arange(60).repeat(25)
    opinion = random.uniform(2, 6, 60)[item] + random.normal(0, 0.6, len(item))
    time = item * DAY + random.uniform(0, 600, len(item))
    assert not Board(np.arange(len(item)), item, reported(opinion, FIVE_STARS), time).fit().cases


@pytest.mark.parametrize("accounts", [12, 150])
def test_a_ring_on_two_items_is_found_even_if_it_outnumbers_their_raters(accounts):
    honest, _ = community()
    targets, ring = targets_of(honest, False, 2), honest.newcomers(accounts)
    board = honest.plus(ring[:, None], targets, 1)
    fit = board.fit()
    assert fit.cases[0].kind == "ring" and np.flatnonzero(fit.group).tolist() == ring.tolist()
    assert moved(honest, board, fit, targets) < 1 / 3


def test_a_crew_is_found_by_its_meetings_and_held_back_where_others_disagree():
    honest, _ = community(raters=10_000)
    random, crew = np.random.default_rng(0), honest.newcomers(30)
    poor = np.flatnonzero((honest.count < 40) & (honest.mean < 3))[:20]
    jobs = np.array([random.choice(np.append(poor, np.arange(300, 310)), 10, replace=False) for _ in crew])
    board = honest.plus(crew[:, None], jobs, random.choice([4, 5, 5], jobs.shape))
    fit = board.fit()
    assert "crew" in [case.kind for case in fit.cases] and np.mean(fit.group[crew] > 0) > 0.8
    assert not fit.group[: honest.raters].any()
    assert fit.reputation[crew].max() < np.median(fit.reputation)
    assert moved(honest, board, fit, poor) < 0.5


def test_classes_who_each_rate_their_own_teachers_are_no_crews():
    random = np.random.default_rng(0)
    student = np.arange(750).repeat(6)
    teacher = student // 25 * 6 + np.tile(np.arange(6), 750)
    quality = random.normal(3.6, 0.5, 30).repeat(6) + random.normal(0, 0.3, 180)
    value = reported(quality[teacher] + random.normal(0, 0.7, len(student)), FIVE_STARS)
    assert not Board(student, teacher, value, np.full(len(value), UNDATED)).fit().group.any()


@pytest.mark.parametrize("kind", ["burst", "ring"])
def test_the_effect_and_the_interval_reach_to_the_score_without_the_case(kind, monkeypatch):
    honest, _ = community()
    targets, accounts = targets_of(honest, False, 1 if kind == "burst" else 4), honest.newcomers(30)
    board = (
        raid(honest, targets, accounts, 200)
        if kind == "burst"
        else honest.plus(accounts[:, None], targets, 1)
    )
    fit = board.fit()
    findings_of = coordination.Findings.of

    def with_nothing_held(poll, searches, *rest):
        return findings_of(poll, {kind: 0 * held for kind, held in searches.items()}, *rest)

    monkeypatch.setattr(coordination.Findings, "of", with_nothing_held)
    cleared = board.fit().estimate[targets]
    assert fit.cases[0].kind == kind and (fit.low[targets] <= cleared + 0.02).all()  # It does not refit.
    # The effect counts the votes in full. Without its case, this ring would still be doubted as constant.
    most = 1.2 * (fit.estimate[targets] - (cleared if kind == "burst" else board.mean[targets])).max()
    assert 0.8 * (fit.estimate[targets] - cleared).max() < fit.cases[0].effect < most


def test_the_larger_of_two_sittings_that_disagree_is_no_burst():
    random = np.random.default_rng(0)
    quality, first = random.uniform(1, 5, 30), np.arange(40)[:, None] < 10
    board = Board.dense(np.where(first, 6 - quality, quality) + random.normal(0, 0.4, (40, 30)))
    fit = replace(board, time=YEAR * (board.rater >= 10).astype(float)).fit()
    assert not fit.cases and not fit.flags[10:].any() and np.corrcoef(fit.estimate, quality)[0, 1] > 0.98
