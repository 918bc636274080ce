import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reputation.errors import InputError
from reputation.model.scale import Scale
from reputation.simulation import Attack
from reputation.simulation.attacks import add_attack
from reputation.simulation.crowds import DAY, long_tailed_crowd, paper_crowd
from tests.support.logs import rows_of

scales = st.sampled_from([Scale(1, 5, 1), Scale(0, 1, 1), Scale(-1, 1), Scale(0.1, 0.7, 0.1)])


@st.composite
def crowds(draw):
    raters, items = draw(st.integers(1, 40)), draw(st.integers(1, 40))
    sizes = {"ratings": draw(st.integers(1, raters * items)), "raters": raters, "items": items}
    make = draw(st.sampled_from([paper_crowd, long_tailed_crowd]))
    return make(**sizes, scale=draw(scales), seed=draw(st.integers(0, 99))), sizes["ratings"]


def assert_sound(log, scale):
    assert len(set(log.pairs())) == len(log)
    assert scale.admits(log.value).all()
    assert (np.diff(log.time) >= 0).all()


@given(crowds())
def test_a_crowd_has_the_ratings_asked_for_on_distinct_pairs(made):
    crowd, ratings = made
    assert len(crowd.log) == ratings
    assert_sound(crowd.log, crowd.scale)


def test_the_papers_errors_are_uniform_within_each_raters_level():
    crowd = paper_crowd(1.0, sigma_min=0.5, scale=Scale(1, 5))
    log = crowd.log[np.abs(crowd.quality[crowd.log.item] - 3) < 1]
    error = (log.value - crowd.quality[log.item]) / crowd.noise[log.rater]
    assert np.quantile(error, [0, 0.25, 0.5, 1]) == pytest.approx([-1, -0.5, 0, 1], abs=0.02)
    assert len(crowd.log) == 100_000


def test_stars_are_the_same_data_rounded():
    smooth, stars = (paper_crowd(raters=50, items=50, scale=Scale(1, 5, step)).log for step in (None, 1))
    assert (np.rint(smooth.value) == stars.value).all()


def test_a_long_tail_has_a_few_popular_items_and_leaves_nobody_out():
    log = long_tailed_crowd(50_000, 10_000, 1000).log
    count = np.bincount(log.item)
    assert count.max() > 30 * np.median(count)
    assert count.min() > 0
    assert len(set(log.rater)) == 10_000


def test_impossible_sizes_are_refused():
    with pytest.raises(InputError, match="cannot give 101 ratings"):
        long_tailed_crowd(101, 10, 10)


@given(crowds(), st.sampled_from(Attack))
def test_an_attack_only_adds_ratings_from_new_accounts(made, attack):
    crowd, _ = made
    attacked = add_attack(crowd.log, crowd.scale, attack)
    assert_sound(attacked.log, crowd.scale)
    rows, fakes = rows_of(attacked.log, timed=True), set(attacked.accounts)
    assert [row for row in rows if row[0] not in fakes] == rows_of(crowd.log, timed=True)
    assert {row[0] for row in rows} >= fakes
    assert all(
        value == crowd.scale.low
        for rater, item, value, _ in rows
        if rater in fakes and item in attacked.targets
    )


def test_attacks_have_their_stated_shape():
    crowd = long_tailed_crowd(20_000, 2000, 500)
    fakes = {}
    for attack in Attack:
        log = add_attack(crowd.log, crowd.scale, attack).log
        fakes[attack] = log[log.rater >= 2000]
    assert len(fakes["random"]) == len(fakes["extreme"]) == 5000
    assert np.bincount(fakes["random"].value.astype(int))[1:] == pytest.approx([1000] * 5, rel=0.1)
    assert set(fakes["extreme"].value) == {1, 5}
    assert np.ptp(fakes["brigade"].time) <= 3 * DAY < np.ptp(fakes["ring"].time)
    assert len(fakes["ring"]) == 20 * 30


def test_a_second_attack_takes_new_names():
    crowd = long_tailed_crowd(500, 50, 40)
    twice = add_attack(add_attack(crowd.log, crowd.scale, "ring").log, crowd.scale, "ring").log
    assert len(set(twice.raters)) == 90
