"""Run several chains until they agree."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from reputation.errors import InputError
from reputation.kernels.arrays import Floats, Ints
from reputation.methods.rankings.components import components
from reputation.methods.rankings.tiers import spelled_out, telling, unlisted
from reputation.model.snapshot import Rankings
from reputation.sampling.chain import Chain, index_lists
from reputation.sampling.diagnostics import Diagnostics, diagnose

HIGHEST_R_HAT, FEWEST_EFFECTIVE = 1.01, 400
WARM_UP = 200
MOST_ITEMS, MOST_ENTRIES, MOST_VALUES = 2000, 2_000_000, 200_000_000
DEFAULT_SWEEPS, DEFAULT_WORK = 130_000, 2_000_000_000
"""With no limit given, a chain stops at these sweeps, or all of them at these moves of an impression."""
WORK_AT_ONCE = 10_000_000
"""Compiled code cannot be interrupted, so it returns after about this many moves."""


@dataclass(frozen=True)
class Settings:
    chains: int = 4
    draws: int = 1000
    """Kept from each chain."""
    seed: int = 0
    most_sweeps: int | None = None
    """Per chain. The first draws are taken regardless."""

    def __post_init__(self) -> None:
        if not (2 <= self.chains <= 64 and self.draws >= 100 and self.seed >= 0):
            raise InputError("sampling needs 2 to 64 chains, 100 draws or more, and a seed of 0 or more")


@dataclass(frozen=True)
class Draws:
    """Indexed by chain, draw, and item or rater. In every draw the positions have mean 0 and variance 1."""

    position: Floats
    noise: Floats
    of_position: Diagnostics
    of_noise: Diagnostics
    """Of its logarithm."""
    component: Ints
    sweeps: int
    """Per chain, with those that were discarded."""

    @property
    def r_hat(self) -> float:
        return float(np.append(self.of_position.r_hat, self.of_noise.r_hat).max())

    @property
    def effective(self) -> float:
        return float(np.append(self.of_position.effective, self.of_noise.effective).min())

    @property
    def converged(self) -> bool:
        return self.r_hat < HIGHEST_R_HAT and self.effective >= FEWEST_EFFECTIVE


def sample(rankings: Rankings, settings: Settings) -> Draws:
    """While the chains have not converged, all so far counts as warm-up and they run twice as long."""
    rankings = telling(rankings)
    _check_size(rankings, settings)
    component = components(rankings)
    lists = index_lists(spelled_out(rankings, rankings.below), component)
    seeds = np.random.default_rng(settings.seed).spawn(settings.chains)
    chains = [Chain(lists, rankings.n_raters, random) for random in seeds]
    most = settings.most_sweeps or min(DEFAULT_SWEEPS, DEFAULT_WORK // (len(lists.item) * len(chains)))
    sweeps, thinning = WARM_UP, 1
    with ThreadPoolExecutor(os.cpu_count()) as threads:

        def run(draws: int) -> tuple[Floats, Floats]:
            position = np.empty((len(chains), draws, rankings.n_items), np.float32)
            precision = np.empty((len(chains), draws, rankings.n_raters), np.float32)
            step = max(WORK_AT_ONCE // (len(lists.item) * thinning), 1)
            for first in range(0, draws, step):
                rows = position[:, first : first + step], precision[:, first : first + step]
                list(threads.map(Chain.run, chains, *rows, [thinning] * len(chains)))
            return position, precision  # type: ignore[return-value]

        run(WARM_UP)
        while True:
            sweeps += settings.draws * thinning
            draws = standardised(*run(settings.draws), component, sweeps)
            thinning *= 2
            if draws.converged or sweeps + settings.draws * thinning > most:
                return draws


def standardised(position: Floats, precision: Floats, component: Ints, sweeps: int) -> Draws:
    position -= position.mean(axis=2, keepdims=True)
    spread = position.std(axis=2, keepdims=True).clip(1e-12)
    position /= spread
    noise = 1 / (np.sqrt(precision) * spread)
    return Draws(position, noise, diagnose(position), diagnose(np.log(noise)), component, sweeps)


def _check_size(rankings: Rankings, settings: Settings) -> None:
    if not len(rankings.item):
        raise InputError("no ranking puts one item above another, so there is nothing to sample")
    values = settings.chains * settings.draws * (rankings.n_items + rankings.n_raters)
    for size, limit, name in [
        (rankings.n_items, MOST_ITEMS, "items"),
        (
            len(rankings.item) + unlisted(rankings).sum(),
            MOST_ENTRIES,
            "places in lists, unlisted ones included",
        ),
        (values, MOST_VALUES, "kept values (chains × draws × items and raters)"),
    ]:
        if size > limit:
            raise InputError(f"the sampler takes {limit:,} {name}, not {size:,}: `score` has no such limit")
