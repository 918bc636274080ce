"""Split R-hat and effective sample size (Gelman et al. 2013, sections 11.4 and 11.5)."""

from typing import NamedTuple

import numpy as np

from reputation.kernels.arrays import Floats

VALUES_AT_ONCE = 1_000_000


class Diagnostics(NamedTuple):
    """One value per quantity."""

    r_hat: Floats
    effective: Floats


def diagnose(draws: Floats) -> Diagnostics:
    """`draws` is indexed by chain, draw and quantity.

    >>> r_hat, effective = diagnose(np.random.default_rng(0).normal(size=(4, 1000, 1)))
    >>> bool(r_hat < 1.01), bool(3000 < effective < 5000)
    (True, True)
    """
    blocks = np.array_split(draws, min(1 + draws.size // VALUES_AT_ONCE, draws.shape[2]), axis=2)
    return Diagnostics(*np.hstack([_diagnose(block) for block in blocks]))


def _diagnose(draws: Floats) -> tuple[Floats, Floats]:
    length = draws.shape[1] // 2
    halves = np.ascontiguousarray(draws[:, : 2 * length].transpose(2, 0, 1)).reshape(
        draws.shape[2], -1, length
    )
    means = halves.mean(axis=2, dtype=float)
    centred = halves - means[..., None].astype(halves.dtype)
    spectrum = np.fft.rfft(centred, 2 * length)
    power = (spectrum.real**2 + spectrum.imag**2).mean(axis=1)
    covariance = np.fft.irfft(power)[:, :length].astype(float) / (length - 1)
    within = covariance[:, 0]
    total = within * (length - 1) / length + means.var(axis=1, ddof=1)
    fixed = total < 1e-12  # Such as the standardised position of the clear winner of two items
    within, total = np.where(fixed, 1, within).clip(1e-30), np.where(fixed, 1, total)
    correlation = 1 - (within[:, None] - covariance) / total[:, None]
    # Geyer (1992): sum pairs of lags for as long as they stay positive, and never let them rise.
    pairs = correlation[:, 0 : length - 1 : 2] + correlation[:, 1:length:2]
    lag = 2 * np.minimum.accumulate(pairs, axis=1).clip(0).sum(axis=1) - 1
    return np.sqrt(total / within), halves[0].size / np.where(fixed, 1, lag.clip(0.5))
