"""Mizzaro against the printed update, and YZLM, dKVD and Borda against NumPy and SciPy.

Every contender gets the same numbered ratings, and must give the same scores.
"""

import argparse
import math
import time
from dataclasses import replace

import numba
import numpy as np
from scipy import sparse

from reputation.engine import Engine
from reputation.methods import load_method
from reputation.model.definition import Definition
from reputation.simulation.crowds import long_tailed_crowd


@numba.njit(error_model="numpy")
def printed_mizzaro(rater, item, value, start, raters):
    """Equations 2 to 4, with the help of knowing beforehand how many ratings each item will get."""
    u, rho = np.full(raters, 0.5), np.zeros(raters)
    o, s, end = np.zeros(len(start)), np.zeros(len(start)), start.copy()
    earlier_rater, earlier_value = np.empty(len(value), np.uint32), np.empty(len(value))

    def g(r, score):
        return 1 - math.sqrt(abs(r - score) / 4)

    for i, a, r in zip(rater, item, value):  # noqa: B905
        weight, old_o, old_s = u[i], o[a], s[a]
        s[a] = new_s = old_s + weight
        o[a] = new_o = (old_s * old_o + weight * r) / new_s
        u[i] = (rho[i] * weight + new_s * g(r, new_o)) / (rho[i] + new_s)
        rho[i] += new_s
        for each in range(start[a], end[a]):
            j, r_j = earlier_rater[each], earlier_value[each]
            u[j] = (rho[j] * u[j] - old_s * g(r_j, old_o) + new_s * g(r_j, new_o)) / (rho[j] + weight)
            rho[j] += weight
        earlier_rater[end[a]], earlier_value[end[a]] = i, r
        end[a] += 1
    return o


def iterate(step, score):
    while True:
        score, old = step(score), score
        if np.sqrt(np.mean((score - old) ** 2)) < 1e-4:
            return score


def filter_with_numpy(rater, item, value, weigh):
    count = np.bincount(rater)

    def step(score):
        weight = weigh(np.bincount(rater, (value - score[item]) ** 2) / count)[rater]
        return np.bincount(item, weight * value) / np.bincount(item, weight)

    return iterate(step, np.bincount(item, value) / np.bincount(item))


def filter_with_scipy(rater, item, value, weigh):
    values = sparse.csr_array((value, (rater, item)))
    rated = sparse.csr_array((np.ones(len(value)), values.indices, values.indptr))
    count, squares = np.diff(values.indptr), np.bincount(rater, value**2)

    def step(score):
        weight = weigh((squares - 2 * (values @ score) + rated @ score**2) / count)
        return (weight @ values) / (weight @ rated)

    return iterate(step, values.sum(axis=0) / rated.sum(axis=0))


def borda_with_numpy(rater, item, value):
    """For whole stars, from a table of how often each rater gives each value."""
    star = value.astype(int) - 1
    tied = np.bincount(rater * 5 + star, minlength=5 * (rater.max() + 1)).reshape(-1, 5)
    others = tied.sum(axis=1, keepdims=True) - 1
    position = (tied.cumsum(axis=1) - (tied + 1) / 2) / np.maximum(others, 1)
    return (np.bincount(item, position[rater, star]) + 0.5) / (np.bincount(item, others[rater, 0] > 0) + 1)


def best_of(repeats, work, *arguments):
    """The least time, after a run to warm up, and the result."""
    result, times = work(*arguments), []
    for _ in range(repeats):
        started = time.perf_counter()
        work(*arguments)
        times.append(time.perf_counter() - started)
    return min(times), result


def compare(name, ours, peers):
    seconds, scores = best_of(7, ours)
    line = f"{name:8} ours {1000 * seconds:7.1f} ms"
    for peer, work in peers.items():
        peer_seconds, peer_scores = best_of(1 if name == "mizzaro" else 7, work)
        np.testing.assert_allclose(scores, peer_scores, atol=2e-3)
        line += f"   {peer} {1000 * peer_seconds:7.1f} ms, {peer_seconds / seconds:4.1f} times"
    print(line)


def main(size):
    crowd = long_tailed_crowd(size, size // 5, size // 50)
    log, paper = crowd.log, Definition(crowd.scale, paper=True)
    rater, item, value = log.rater.astype(np.intp), log.item.astype(np.intp), log.value
    count = np.bincount(item)
    print(
        f"{size:,} ratings; the top item has {count.max():,} and the top rater {np.bincount(rater).max():,}"
    )

    def ready_engine():
        engine = Engine()
        engine.define(log.board, Definition(crowd.scale))
        engine.load(log[:0])
        return engine

    engines = [ready_engine() for _ in range(9)]

    def closed_form():
        (engine := engines.pop()).ratings.record(log.rater, log.item, value, log.time)
        return engine.items.rows["score"][: len(count)]

    start = (count.cumsum() - count).astype(np.uint64)
    compare(
        "mizzaro",
        closed_form,
        {"printed": lambda: printed_mizzaro(rater, item, value, start, len(log.raters))},
    )

    engines[0].load(log)
    ratings = engines[0].snapshot(log.board)

    def ours(method):
        return lambda: (
            load_method("ratings", method)(replace(ratings), paper).estimate
        )  # With nothing cached.

    for method, weigh in {"yzlm": lambda v: 1 / np.maximum(v, 1e-8), "dkvd": lambda v: v.max() - v}.items():
        peers = {
            "NumPy": lambda weigh=weigh: filter_with_numpy(rater, item, value, weigh),
            "SciPy": lambda weigh=weigh: filter_with_scipy(rater, item, value, weigh),
        }
        compare(method, ours(method), peers)
    compare("borda", ours("borda"), {"NumPy": lambda: borda_with_numpy(rater, item, value)})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1_000_000)
    main(parser.parse_args().size)
