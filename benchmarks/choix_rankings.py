"""The fast pass against Borda and choix, and as boards grow: `python -m benchmarks.choix_rankings [FILE]`.

Times are CPU seconds, from lists in memory. Errors are the share of pairs of items in the wrong order.
A file of subsets or complete lists has no truth, so there only the times are compared.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial

import choix
import numpy as np
from scipy.stats import kendalltau

from reputation.files import read_logs
from reputation.kernels.arrays import Floats
from reputation.methods import METHODS, load_method
from reputation.model.definition import Definition
from reputation.model.ranking_log import RankingLog
from reputation.model.snapshot import Rankings
from reputation.sampling.loading import load_rankings
from reputation.simulation.rankings import ranking_crowd

SHORT = (2, 10)
REPEAT_FOR = 1.0
"""Seconds. A quick method is run several times, and its best time is kept."""


def ours(rankings: Rankings) -> dict[str, Callable[[], Floats]]:
    def score(method: str) -> Floats:
        return load_method("rankings", method)(rankings, Definition()).score

    return {method: partial(score, method) for method in METHODS["rankings"]}


def peers(rankings: Rankings) -> dict[str, Callable[[], Floats]]:
    """choix's `alpha` is a rate between every two items, so it is scaled to their number."""
    data = rankings.n_items, [part.tolist() for part in np.split(rankings.item, rankings.start[1:-1])]
    alpha = 0.1 / rankings.n_items
    return {
        "choix ilsr_rankings": partial(choix.ilsr_rankings, *data, alpha),
        "choix ilsr_rankings, loose": partial(choix.ilsr_rankings, *data, alpha, tol=1e-3),
        "choix lsr_rankings (one step)": partial(choix.lsr_rankings, *data, alpha),
        "choix mm_rankings, loose": partial(choix.mm_rankings, *data, alpha=0.1, tol=1e-3),
    }


def compare(
    name: str, log: RankingLog, truth: dict[str, float] | None = None, with_peers: bool = True
) -> None:
    rankings, items, _ = load_rankings(log)
    print(f"{name}: {len(rankings.rater):,} lists, {len(rankings.item):,} entries, {len(items):,} items")
    for method, run in (ours(rankings) | (peers(rankings) if with_peers else {})).items():
        times: list[float] = []
        while sum(times) < REPEAT_FOR or (len(times) < 3 and method in METHODS["rankings"]):
            began = time.process_time()
            score = run()
            times.append(time.process_time() - began)
        error = (
            f"{(1 - kendalltau(score, [truth[item] for item in items]).statistic) / 2:8.2%}" if truth else ""
        )
        print(f"  {method:32}{min(times):9.4f} s{error}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", help="rankings to use in place of simulated ones")
    if file := parser.parse_args().file:
        for log in read_logs(file):
            compare(log.board, log)
        return
    for lists in (10_000, 30_000, 100_000, 300_000):
        crowd = ranking_crowd(lists // 10, lists // 10, lists=lists, length=SHORT)
        compare("2 to 10 items", crowd.log, crowd.truth, with_peers=lists == 10_000)
    crowd = ranking_crowd(10_000, 10_000, length=5, top=True, noise=3)
    compare("top 5", crowd.log, crowd.truth, with_peers=False)


if __name__ == "__main__":
    main()
