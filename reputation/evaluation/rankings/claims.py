"""The paper's conclusions, each with a test of the results. The thresholds put numbers to its words."""

from collections.abc import Callable

import numpy as np
import polars as pl

from reputation.kernels.arrays import Floats

COMPARED = ("thurstone", "borda")
STRONG, LOWEST_IN_THE_PAPER = 0.7, 0.47

Finding = tuple[bool, str]


def _values(summary: pl.DataFrame, column: str) -> Floats:
    return summary[column].cast(pl.Float64).fill_null(0).to_numpy()


def _typical(summary: pl.DataFrame, outcome: str) -> tuple[list[float], str]:
    shares = [float(np.median(_values(summary, f"{method}_{outcome}"))) for method in COMPARED]
    return shares, "median task: " + ", ".join(map("{} {:.0%}".format, COMPARED, shares))


def _beat_most(summary: pl.DataFrame) -> Finding:
    shares, measured = _typical(summary, "beats")
    return min(shares) >= 0.8, measured


def _lose_to_few(summary: pl.DataFrame) -> Finding:
    shares, measured = _typical(summary, "loses")
    return max(shares) <= 0.2, measured


def _ahead_of_borda(summary: pl.DataFrame) -> Finding:
    lead = _values(summary, "borda") - _values(summary, "thurstone")
    closer, further = int(np.sum(lead > 0)), int(np.sum(lead < 0))
    return closer > further, f"closer in {closer} tasks, level in {np.sum(lead == 0)}, further in {further}"


def _more_often_excellent(summary: pl.DataFrame) -> Finding:
    model, borda = (int(np.sum(_values(summary, f"{method}_beats") > 0.9)) for method in COMPARED)
    return model > borda, f"{model} tasks, against {borda}"


def _expertise_is_found(summary: pl.DataFrame) -> Finding:
    correlation = _values(summary, "correlation")
    strong = int(np.sum(correlation > STRONG))
    measured = f"above {STRONG} in {strong} of {len(summary)} tasks; median {np.median(correlation):.2f}"
    return strong >= 0.8 * len(summary), measured


def _expertise_never_fails(summary: pl.DataFrame) -> Finding:
    correlation = _values(summary, "correlation")
    lower = int(np.sum(correlation < LOWEST_IN_THE_PAPER))
    return not lower, f"lower in {lower} tasks; lowest {correlation.min():.2f}"


def _weights_would_do(summary: pl.DataFrame) -> Finding:
    weighted, model, borda = (
        float(np.mean(_values(summary, method) / _values(summary, "pairs")))
        for method in ("weighted_borda", *COMPARED)
    )
    measured = f"pairs wrong: weighted {weighted:.1%}, thurstone {model:.1%}, borda {borda:.1%}"
    return abs(weighted - model) <= 0.1 * model, measured


CLAIMS: list[tuple[str, str, Callable[[pl.DataFrame], Finding]]] = [
    ("6", "Both methods typically beat 80% of people or more", _beat_most),
    ("6", "Both usually lose to 20% of people or fewer", _lose_to_few),
    ("6", "The model is closer to the truth than Borda more often than not", _ahead_of_borda),
    ("6", "The model beats over 90% of people more often than Borda does", _more_often_excellent),
    ("3-5", "Inferred noise almost always correlates strongly with real error", _expertise_is_found),
    ("3-5", f"That correlation is never under {LOWEST_IN_THE_PAPER}", _expertise_never_fails),
    ("text", "A weighted Borda count does about as well as the model", _weights_would_do),
]


def check_claims(summary: pl.DataFrame) -> pl.DataFrame:
    rows = [(figure, claim, *test(summary)) for figure, claim, test in CLAIMS]
    return pl.DataFrame(rows, schema=["figure", "claim", "held", "measured"], orient="row")
