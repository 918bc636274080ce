"""Pairwise votes, against evalica and arena-rank: `python -m benchmarks.pairwise DATA`.

DATA is a folder whose subfolders hold `pairs.csv` (rater, left, right, winner) and perhaps `truth.csv`
(item, value). Every method starts from the same table of text in memory, and gives the chance that the left
item wins, with a draw as half a win. Accuracy is over the votes that were not drawn.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import evalica
import numpy as np
import pandas as pd
import polars as pl
from arena_rank.models.bradley_terry import BradleyTerry
from arena_rank.utils.data_utils import PairDataset
from scipy.special import expit
from scipy.stats import spearmanr

import reputation
from reputation.kernels.arrays import Floats

FOLDS, SHUFFLES = 10, 5
VOTES, MODELS, REPEATS = 1_000_000, 100, 5
RESAMPLES = 20
"""For evalica's bootstrap. They are the fewest that reach the ends of a 90% interval."""
POINTS = {"left": 1.0, "right": 0.0, "tie": 0.5}
WINNERS = {"left": evalica.Winner.X, "right": evalica.Winner.Y, "tie": evalica.Winner.Draw}


class Result(NamedTuple):
    score: pd.Series
    """By item."""
    predict: Callable[[pd.DataFrame], Floats]


def ours(votes: pd.DataFrame, methods: tuple[str, ...] = ("thurstone",)) -> Result:
    scores = reputation.score(votes, methods=methods)

    def predict(unseen: pd.DataFrame) -> Floats:
        pairs = scores.pairs.select("item", "other", pl.col("chance") + pl.col("draw") / 2).rows()
        points = {(a, b): p for a, b, p in pairs} | {(b, a): 1 - p for a, b, p in pairs}
        return np.array([points.get(pair, 0.5) for pair in zip(unseen["left"], unseen["right"], strict=True)])

    return Result(pd.Series(scores.items["score"].to_numpy(), scores.items["item"].to_list()), predict)


def from_logits(logit: pd.Series) -> Result:
    def predict(unseen: pd.DataFrame) -> Floats:
        return expit((unseen["left"].map(logit) - unseen["right"].map(logit)).fillna(0).to_numpy(float))

    return Result(logit, predict)


def with_evalica(votes: pd.DataFrame) -> Result:
    strength = evalica.bradley_terry(votes["left"], votes["right"], votes["winner"].map(WINNERS)).scores
    return from_logits(np.log(strength.clip(1e-12)))


def with_evalica_intervals(votes: pd.DataFrame) -> object:
    given = evalica.bradley_terry, votes["left"], votes["right"], votes["winner"].map(WINNERS)
    return evalica.bootstrap(
        *given, n_resamples=RESAMPLES, confidence_level=0.9, bootstrap_method="percentile"
    )


def with_arena_rank(votes: pd.DataFrame) -> Result:
    """With its sandwich intervals, which take one fit."""
    dataset = PairDataset.from_pandas(votes, ["left", "right"], "winner", POINTS)
    model = BradleyTerry(dataset.n_competitors)
    found = model.compute_ratings_and_cis(dataset, significance_level=0.1)
    np.asarray(found["rating_lower"])  # JAX returns before it has finished.
    return from_logits(pd.Series(np.asarray(model.params["ratings"]), found["competitors"]))


METHODS = {"reputation": ours, "evalica": with_evalica, "arena-rank": with_arena_rank}


def held_out(method: Callable[[pd.DataFrame], Result], votes: pd.DataFrame) -> tuple[Floats, Floats]:
    """Each vote's log loss, and whether it was foreseen, as means over the shuffles."""
    chance, points = np.empty((SHUFFLES, len(votes))), votes["winner"].map(POINTS).to_numpy(float)
    for shuffle in range(SHUFFLES):
        fold = np.random.default_rng(shuffle).permutation(len(votes)) % FOLDS
        for unseen in (fold == each for each in range(FOLDS)):
            chance[shuffle, unseen] = method(votes[~unseen]).predict(votes[unseen]).clip(1e-6, 1 - 1e-6)
    loss = -points * np.log(chance) - (1 - points) * np.log(1 - chance)
    right = 0.5 + np.sign(chance - 0.5) * (points - 0.5)
    return loss.mean(axis=0), right.mean(axis=0)[points != 0.5]


def compare_accuracy(folder: Path) -> None:
    """In brackets is the standard error of a peer's gap from our figure."""
    votes = pd.read_csv(folder / "pairs.csv", dtype=str)
    print(f"{folder.name}: {len(votes):,} votes")
    measures = {name: held_out(method, votes) for name, method in METHODS.items()}
    for name, method in METHODS.items():
        line = f"  {name:12}"
        for label, own, base in zip(
            ("log loss", "accuracy"), measures[name], measures["reputation"], strict=True
        ):
            line += f"  {label} {own.mean():.5f} ({(own - base).std() / len(own) ** 0.5:.4f})"
        if (path := folder / "truth.csv").exists():
            truth = pd.read_csv(path, dtype={"item": str}, index_col="item")["value"]
            found, truth = method(votes).score.align(truth, join="inner")
            line += f"  Spearman {spearmanr(found, truth).statistic:.4f}  Pearson {found.corr(truth):.4f}"
        print(line, flush=True)


def arena(judges: int, dated: bool) -> pd.DataFrame:
    """Bradley-Terry votes, a quarter of them drawn."""
    random = np.random.default_rng(0)
    left = random.integers(MODELS, size=VOTES)
    right, strength = (left + random.integers(1, MODELS, VOTES)) % MODELS, random.normal(0, 0.7, MODELS)
    lead = strength[left] - strength[right] + random.logistic(size=VOTES)
    columns = {
        "left": np.char.add("model-", left.astype(str)),
        "right": np.char.add("model-", right.astype(str)),
        "winner": np.where(np.abs(lead) < 0.6, "tie", np.where(lead > 0, "left", "right")),
    }
    if judges:
        columns["rater"] = np.char.add("judge-", random.integers(judges, size=VOTES).astype(str))
    return pd.DataFrame(columns | ({"time": np.linspace(1.7e9, 1.73e9, VOTES)} if dated else {}))


def best_times(runs: dict[str, Callable[[], object]], repeats: int) -> None:
    """The runs take turns, so that a busy machine slows all alike. The first turn of each compiles."""
    times = {name: [] for name in runs}
    for _ in range(repeats):
        for name, run in runs.items():
            wall, cpu = time.perf_counter(), time.process_time()
            run()
            times[name].append((time.perf_counter() - wall, time.process_time() - cpu))
    for name, taken in times.items():
        print("  {:36}{:7.2f} s, {:.2f} s of CPU".format(name, *np.min(taken, axis=0)), flush=True)


def compare_speed() -> None:
    for judges, dated in [(0, False), (1, False), (20_000, False), (20_000, True)]:
        votes = arena(judges, dated)
        print(f"{VOTES:,} {'dated ' * dated}votes, {MODELS} models, {judges:,} judges named: 90% intervals")
        runs = {"reputation": ours, "reputation, all three methods": partial(ours, methods=())}
        runs["arena-rank"] = with_arena_rank
        best_times({name: partial(run, votes) for name, run in runs.items()}, REPEATS)
    print("The same votes. Judges and times are nothing to evalica")
    runs = {"evalica, no intervals": with_evalica, f"evalica, {RESAMPLES} resamples": with_evalica_intervals}
    best_times({name: partial(run, votes) for name, run in runs.items()}, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=["accuracy", "speed"])
    options = parser.parse_args()
    if options.only != "speed":
        for path in sorted(options.data.glob("*/pairs.csv")):
            compare_accuracy(path.parent)
    if options.only != "accuracy":
        compare_speed()


if __name__ == "__main__":
    main()
