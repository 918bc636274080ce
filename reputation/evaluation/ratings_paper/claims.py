"""The paper's claims, each with a test of the mean results. The thresholds put numbers to its words."""

from collections.abc import Callable
from typing import Any, NamedTuple

import polars as pl

from reputation.evaluation.ratings_paper.experiments import DENSITIES, PRINTED, SIZES

OTHERS = tuple(method for method in PRINTED if method != "yzlm")
FAR = 2
"""How many times lower an error must be to be far ahead."""
GAIN = 0.05
"""The least share by which an error must fall to be a real gain."""


class Finding(NamedTuple):
    held: bool
    measured: str


class Results:
    def __init__(self, table: pl.DataFrame) -> None:
        self._table = table.filter(pl.col("method").is_in(PRINTED))

    def at(self, experiment: str, measure: str = "delta_q", **where: Any) -> dict[str, float]:
        """By method, at one setting."""
        return dict(self._table.filter(experiment=experiment, **where).select("method", measure).rows())

    def along(self, experiment: str, column: str, measure: str = "delta_q") -> dict[float, dict[str, float]]:
        values = self._table.filter(experiment=experiment)[column].unique().sort()
        return {value: self.at(experiment, measure, **{column: value}) for value in values}


def _lead(error: dict[str, float]) -> float:
    """How many times lower YZLM's error is than the next best."""
    return min(error[method] for method in OTHERS) / error["yzlm"]


def _gains(results: Results, experiment: str, before: int, after: int) -> dict[str, float]:
    old, new = results.at(experiment, steps=before), results.at(experiment, steps=after)
    return {method: 1 - new[method] / old[method] for method in PRINTED}


def _listed(values: dict[str, float], spec: str) -> str:
    return ", ".join(f"{method} {value:{spec}}" for method, value in values.items())


def _continuous_error(results: Results) -> Finding:
    leads = [_lead(error) for sigma, error in results.along("continuous", "sigma_max").items() if sigma]
    return Finding(min(leads) >= FAR, f"{min(leads):.1f} to {max(leads):.1f} times lower than the next best")


def _continuous_auc(results: Results) -> Finding:
    levels = results.along("continuous", "sigma_max", "auc").values()
    least = {method: min(auc[method] for auc in levels) for method in PRINTED}
    return Finding(least["yzlm"] >= max(0.995, *least.values()), f"least AUC: {_listed(least, '.3f')}")


def _stars_hurt(results: Results) -> Finding:
    exact, rounded = (results.at(each, sigma_max=0)["yzlm"] for each in ("continuous", "stars"))
    best = min(results.at("stars", sigma_max=0).values())
    return Finding(
        best > exact + 0.05, f"with no noise, ΔQ is {rounded:.3f} on stars and {exact:.3f} without"
    )


def _noise_helps(results: Results) -> Finding:
    curve = results.along("stars", "sigma_max")
    fall = {
        method: 1 - min(error[method] for error in curve.values()) / curve[0][method] for method in PRINTED
    }
    return Finding(min(fall.values()) >= GAIN, f"ΔQ falls by: {_listed(fall, '.0%')}")


def _inversion(results: Results) -> Finding:
    curve = results.along("stars", "sigma_max")
    worst = [sigma for sigma, error in curve.items() if sigma and error["yzlm"] == max(error.values())]
    held = {sigma for sigma in curve if 0 < sigma < 2} <= set(worst)
    return Finding(held, f"worst from σ max {min(worst):g} to {max(worst):g}" if worst else "never worst")


def _recovery(results: Results) -> Finding:
    best = [
        sigma for sigma, error in results.along("stars", "sigma_max").items() if sigma and _lead(error) > 1
    ]
    return Finding(4 in best, f"best from σ max {min(best):g}" if best else "never best")


def _three_steps(results: Results) -> Finding:
    curve = results.along("resolution", "steps")
    best = {method: min((error[method], steps) for steps, error in curve.items())[1] for method in OTHERS}
    return Finding(set(best.values()) == {3}, f"best R: {_listed(best, 'g')}")


def _finer_steps(results: Results) -> Finding:
    gain = _gains(results, "resolution", 10, 20)
    held = gain["yzlm"] >= GAIN > max(gain[method] for method in OTHERS)
    return Finding(held, f"gain from R = 10 to 20: {_listed(gain, '.1%')}")


def _noisy_thumbs(results: Results) -> Finding:
    quiet, noisy = (results.at(each, steps=2)["yzlm"] for each in ("resolution", "noisy resolution"))
    return Finding(noisy < quiet, f"ΔQ {noisy:.3f}, against {quiet:.3f} with σ min = 0")


def _noisy_steps(results: Results) -> Finding:
    gain = _gains(results, "noisy resolution", 3, 20)["yzlm"]
    return Finding(gain < GAIN, f"gain from R = 3 to 20: {gain:.1%}")


def _beta_one_is_better(results: Results) -> Finding:
    half, one = (
        results.at("beta", sigma_max=4, discrete=False)["yzlm"],
        results.at("continuous", sigma_max=4)["yzlm"],
    )
    return Finding(one < half, f"continuous, σ max 4: ΔQ {one:.3f}, against {half:.3f}")


def _beta_half_is_alike(results: Results) -> Finding:
    smooth = min(_lead(results.at("beta", sigma_max=sigma, discrete=False)) for sigma in (1, 4))
    quiet, noisy = (results.at("beta", sigma_max=sigma, discrete=True) for sigma in (1, 4))
    place = sorted(quiet.values()).index(quiet["yzlm"]) + 1
    stars = f"number {place} of {len(PRINTED)} at σ max 1, and {_lead(noisy):.1f} times lower at 4"
    measured = f"continuous: at least {smooth:.1f} times lower; stars: {stars}"
    return Finding(smooth > 1 and place == len(PRINTED) and _lead(noisy) > 1, measured)


def _any_size(results: Results) -> Finding:
    leads = [_lead(results.at("size", size=size)) for size in SIZES]
    return Finding(min(leads) > 1, _times_lower(leads, [f"{size:,} × {size:,}" for size in SIZES]))


def _any_density(results: Results) -> Finding:
    leads = [_lead(results.at("density", density=density)) for density in DENSITIES]
    return Finding(min(leads) > 1, _times_lower(leads, [f"η = {density:g}" for density in DENSITIES]))


def _no_good_raters(results: Results) -> Finding:
    curve = {0.0: results.at("continuous", sigma_max=4)} | results.along("sigma_min", "sigma_min")
    leads = list(map(_lead, curve.values()))
    held = leads == sorted(leads, reverse=True) and leads[-1] < 1 + 2 * GAIN
    return Finding(held, _times_lower(leads, [f"σ min {sigma:g}" for sigma in curve]))


def _times_lower(leads: list[float], settings: list[str]) -> str:
    return "times lower: " + ", ".join(
        f"{lead:.1f} at {at}" for lead, at in zip(leads, settings, strict=True)
    )


CLAIMS: list[tuple[str, str, Callable[[Results], Finding]]] = [
    ("1a", "On continuous ratings, YZLM has by far the lowest error", _continuous_error),
    ("1b", "There its AUC is the highest, and stays near 1", _continuous_auc),
    ("1c", "Whole stars hurt every method when raters make no errors", _stars_hurt),
    ("1c", "On stars, error first falls as noise rises", _noise_helps),
    ("1c", "On stars, YZLM is the worst below σ max 2", _inversion),
    ("1c", "YZLM is the best again when noise is large", _recovery),
    ("2a", "The other three are at their best with 3 steps", _three_steps),
    ("2a", "Only YZLM still gains from 10 steps to 20", _finer_steps),
    ("2b", "With no precise raters, YZLM does better on 2 steps", _noisy_thumbs),
    ("2b", "With no precise raters, YZLM gains little beyond 3 steps", _noisy_steps),
    ("text", "β = 1 does better than β = ½", _beta_one_is_better),
    ("text", "β = ½ gives results of the same character", _beta_half_is_alike),
    ("text", "YZLM leads at other sizes", _any_size),
    ("text", "YZLM leads at other sparsities", _any_density),
    ("text", "As σ min rises, the methods become alike", _no_good_raters),
]


def check_claims(results: pl.DataFrame) -> pl.DataFrame:
    rows = [(figure, claim, *test(Results(results))) for figure, claim, test in CLAIMS]
    return pl.DataFrame(rows, schema=["figure", "claim", "held", "measured"], orient="row")
