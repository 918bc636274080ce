import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm, truncnorm

from reputation.methods.ratings.calibrated import lanes, normal


@numba.njit
def run(x, half_width):
    out = np.empty((5, lanes.WIDTH))
    log_chance, slope, curvature = normal.interval(lanes.load(x, 0), lanes.spread(half_width))
    lanes.store(out[0], 0, log_chance)
    lanes.store(out[1], 0, slope)
    lanes.store(out[2], 0, curvature)
    lanes.store(out[3], 0, normal.exp(lanes.load(x, 0)))
    lanes.store(out[4], 0, normal.log(lanes.absolute(lanes.load(x, 0))))
    return out


def lanes_of(low, high):
    return st.lists(st.floats(low, high), min_size=lanes.WIDTH, max_size=lanes.WIDTH).map(np.array)


@given(lanes_of(-40, 80))
def test_exp(x):
    assert run(x, 1.0)[3] == pytest.approx(np.exp(x), rel=2e-5, abs=0)


@given(lanes_of(-60, 60))
def test_log(power):
    assert run(np.exp(power), 1.0)[4] == pytest.approx(power, abs=2e-4)


@given(lanes_of(-2.5, 2.5), st.floats(0.25, 50))
def test_an_interval_agrees_with_the_truncated_normal(middle, half_width):
    low, high = middle - half_width, middle + half_width
    log_chance, slope, curvature = run(middle, half_width)[:3]
    assert log_chance == pytest.approx(np.log(norm.cdf(high) - norm.cdf(low)), abs=5e-3)
    assert slope == pytest.approx(truncnorm.mean(low, high), abs=1e-2)
    assert curvature == pytest.approx(1 - truncnorm.var(low, high), abs=3e-2)


@given(lanes_of(-2.5, 2.5), st.floats(1e-5, 0.1))
def test_a_narrow_interval_is_nearly_a_density(middle, half_width):
    assert run(middle, half_width)[0] == pytest.approx(norm.logpdf(middle) + np.log(2 * half_width), abs=0.06)


@given(lanes_of(4, 1e5))
def test_far_out_the_pull_stops_growing(middle):
    log_chance, slope, _ = run(middle, 0.5)[:3]
    assert slope == pytest.approx(run(np.full(lanes.WIDTH, 3.5), 0.5)[1])
    assert np.isfinite(log_chance).all()
