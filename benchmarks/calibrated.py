"""The calibrated score against YZLM in NumPy, and sureal's P.910: `python -m benchmarks.calibrated [FILE]`.

Times are CPU seconds, from numbered ratings in memory. A fit keeps nothing, so a refresh costs the same as
the first. With `--labels`, a CSV of raters and `benign` or anything else, it gives the reputations' AUC.
"""

import argparse
import contextlib
import csv
import io
import time
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from reputation.evaluation.measures import auc
from reputation.files import read_logs
from reputation.kernels.arrays import pick
from reputation.methods.ratings import calibrated
from reputation.model.definition import Definition
from reputation.model.scale import Scale
from reputation.model.snapshot import Ratings
from reputation.scoring.offline import define
from reputation.scoring.shortcut import final_ratings
from reputation.simulation.crowds import FIVE_STARS, long_tailed_crowd

ROUNDS = 5


def median_times(*contenders: Callable[[], object], repeats: int = 1) -> list[float]:
    """They take turns, so that a busy machine slows them alike."""
    times = np.empty((ROUNDS, len(contenders)))
    for turn, which in np.ndindex(times.shape):
        began = time.process_time()
        for _ in range(repeats):
            contenders[which]()
        times[turn, which] = (time.process_time() - began) / repeats
    return np.median(times, axis=0).tolist()


def fit(ratings: Ratings):
    return calibrated.fit(ratings, Definition(ratings.scale))


def yzlm_iterations(ratings: Ratings, iterations: int) -> Callable[[], None]:
    rater, item, value = ratings.rater.astype(np.intp), ratings.item.astype(np.intp), ratings.value

    def run() -> None:
        score = ratings.item_mean
        for _ in range(iterations):
            variance = np.bincount(rater, (value - score[item]) ** 2) / ratings.rater_count
            weight = (1 / np.maximum(variance, 1e-8))[rater]
            score = np.bincount(item, weight * value) / np.bincount(item, weight)

    return run


def against_yzlm(name: str, ratings: Ratings) -> None:
    size = len(ratings.value)
    repeats = max(100_000 // size, 1)
    ours, ten = median_times(lambda: fit(ratings), yzlm_iterations(ratings, 10), repeats=repeats)
    print(f"{name:12}{size:>12,} ratings{1000 * ours:10.1f} ms{10 * ours / ten:7.0f} YZLM iterations")


def long_tailed(size: int, scale: Scale = FIVE_STARS) -> Ratings:
    return final_ratings(long_tailed_crowd(size, size // 5, max(size // 50, 50), scale=scale).log, scale)[0]


def against_sureal(ratings: Ratings) -> None:
    from sureal.dataset_reader import RawDatasetReader
    from sureal.subjective_model import SubjectMLEModelProjectionSolver

    table = np.full((ratings.n_items, ratings.n_raters), np.nan)
    table[ratings.item, ratings.rater] = ratings.value
    videos = [{"content_id": 0, "asset_id": k, "os": row} for k, row in enumerate(table.tolist())]
    reader = RawDatasetReader(SimpleNamespace(ref_videos=[{"content_id": 0}], dis_videos=videos))
    dense = reader.opinion_score_3darray
    reader = SimpleNamespace(
        opinion_score_3darray=dense, dataset=reader.dataset
    )  # Not timed, like our reading.
    began = time.process_time()
    with contextlib.redirect_stdout(io.StringIO()):
        SubjectMLEModelProjectionSolver._run_modeling(reader)
    theirs, (ours,) = time.process_time() - began, median_times(lambda: fit(ratings))
    print(f"sureal {theirs:.2f} s, calibrated {ours:.3f} s: {theirs / ours:.0f} times as fast")


def labelled_auc(ratings: Ratings, raters: list[str], path: Path) -> None:
    reputation = dict(zip(pick(raters, ratings.rater_key), fit(ratings).reputation, strict=True))
    with path.open(newline="") as file:
        rows = [
            (reputation[rater], label == "benign") for rater, label in csv.reader(file) if rater in reputation
        ]
    print(f"AUC {auc(*map(np.array, zip(*rows, strict=True))):.3f} on {len(rows)} labelled raters")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--labels", type=Path)
    parser.add_argument("--largest", type=int, default=10_000_000, help="the most simulated ratings")
    options = parser.parse_args()
    if not options.file:
        for size in (1000, 100_000, 1_000_000, 1_010_000, 10_000_000):
            if size <= options.largest:
                against_yzlm("five stars", long_tailed(size))
        against_yzlm("continuous", long_tailed(min(1_000_000, options.largest), Scale(1, 5)))
        return
    (log,) = read_logs(options.file)
    ratings, _ = final_ratings(log, define(log, None).scale)
    if options.labels:
        labelled_auc(ratings, log.raters, options.labels)
    else:
        against_sureal(ratings)


if __name__ == "__main__":
    main()
