"""The simulations of section 5. Every method sees the same data, through the production engine."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from reputation.evaluation.measures import rms_error, top_auc
from reputation.methods import METHODS
from reputation.model.definition import Definition
from reputation.model.scale import Scale
from reputation.scoring.offline import score_log
from reputation.simulation.crowds import paper_crowd

PRINTED = ("mean", "mizzaro", "yzlm", "dkvd")
COMPARED = tuple(method for method in METHODS["ratings"] if method != "borda")
"""Borda gives an order, which has no ΔQ."""
REALISATIONS, QUICK_REALISATIONS = 100, 2
SIGMAS, QUICK_SIGMAS = tuple(quarters / 4 for quarters in range(17)), (0, 0.25, 0.5, 1, 1.5, 1.75, 2, 3, 4)
STEPS, QUICK_STEPS = (2, 3, 4, 5, 6, 8, 10, 13, 16, 20), (2, 3, 5, 10, 20)
SIZES, DENSITIES = (300, 2000), (0.03, 0.3)


class Setting(NamedTuple):
    experiment: str
    sigma_max: float
    sigma_min: float = 0.0
    steps: int = 5
    """The paper's R."""
    discrete: bool = True
    size: int = 1000
    """Of raters, and of items."""
    density: float = 0.1
    beta: float = 1.0


def settings(quick: bool) -> list[Setting]:
    sigmas, steps = (QUICK_SIGMAS, QUICK_STEPS) if quick else (SIGMAS, STEPS)
    return [
        *(Setting("continuous", sigma, discrete=False) for sigma in sigmas),
        *(Setting("stars", sigma) for sigma in sigmas),
        *(Setting("resolution", each - 1, steps=each) for each in steps),
        *(Setting("noisy resolution", each - 1, (each - 1) / 8, each) for each in steps),
        *(
            Setting("beta", sigma, discrete=stars, beta=0.5)
            for sigma, stars in product((1, 4), (False, True))
        ),
        *(Setting("size", 4, discrete=False, size=size) for size in SIZES),
        *(Setting("density", 4, discrete=False, density=density) for density in DENSITIES),
        *(Setting("sigma_min", 4, sigma, discrete=False) for sigma in (1, 3)),
    ]


def run_experiments(
    chosen: list[Setting],
    realisations: int,
    seed: int = 0,
    advance: Callable[[int], None] = lambda runs: None,
) -> pl.DataFrame:
    """A row per setting and method, with the mean `delta_q` (as a share of the scale's width) and `auc`."""
    runs = list(product(chosen, range(seed * realisations, (seed + 1) * realisations)))
    rows: list[dict[str, Any]] = []
    pool = ThreadPoolExecutor(os.cpu_count())  # The compiled loops release the GIL.
    try:
        for result in pool.map(_realise, *zip(*runs, strict=True)):
            rows += result
            advance(1)
    finally:
        pool.shutdown(cancel_futures=True)
    table = pl.DataFrame(rows, schema_overrides=dict.fromkeys(["sigma_max", "sigma_min"], pl.Float64))
    return table.group_by(*Setting._fields, "method", maintain_order=True).agg(
        pl.col("delta_q", "auc").mean(), standard_error=pl.col("delta_q").std() / np.sqrt(realisations)
    )


def _realise(setting: Setting, seed: int) -> list[dict[str, Any]]:
    scale, size = Scale(1, setting.steps, 1 if setting.discrete else None), setting.size
    crowd = paper_crowd(
        setting.sigma_max,
        sigma_min=setting.sigma_min,
        scale=scale,
        ratings=round(setting.density * size**2),
        raters=size,
        items=size,
        seed=seed,
    )
    in_figures = setting.experiment in ("continuous", "stars", "resolution", "noisy resolution")
    methods = COMPARED if in_figures else PRINTED
    scores = score_log(crowd.log, Definition(scale, paper=True, beta=setting.beta), methods)
    truth = crowd.truth
    quality = np.array([truth[item] for item in scores.item_ids])
    return [
        setting._asdict()
        | {
            "method": method,
            "delta_q": rms_error(score, quality) / scale.width,
            "auc": top_auc(score, quality),
        }
        for method, score in zip(methods, scores.by_method(), strict=True)
    ]
