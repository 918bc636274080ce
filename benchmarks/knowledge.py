"""What known values, trusted raters and a half-life gain and cost: `python -m benchmarks.knowledge FOLDER`.

Each subfolder of FOLDER with a `ratings.csv` and a `truth.csv` is a data set. The tables are in Markdown.
"""

import time
from dataclasses import replace

import numpy as np
from scipy.stats import gmean

import reputation
from benchmarks.accuracy import print_header, print_row, read_sets
from benchmarks.crowds import LIES, STAFF, drifting_crowd, hostile_crowd
from benchmarks.scenarios import rmse
from reputation.model.definition import Definition
from reputation.model.knowledge import Knowledge
from reputation.scoring.offline import score_log
from reputation.simulation.crowds import FIVE_STARS, long_tailed_crowd

DRAWS = 10


def with_a_fifth_known(log, truth, scale, random):
    """The errors of the mean, a line, and the score without and with known values; and its cover."""
    have = random.permutation(np.flatnonzero(np.isfinite(truth := truth.clip(scale.low, scale.high))))
    given, rest = np.split(have, [np.clip(len(have) // 5, 8, 200)])
    mean = np.bincount(log.item, log.value) / np.bincount(log.item)
    guesses, cover = [mean, np.polynomial.Polynomial.fit(mean[given], truth[given], 1)(mean)], []
    for known in {}, {log.items[item]: truth[item] for item in given}:
        items = score_log(
            replace(log, knowledge=Knowledge(known=known)), Definition(scale), ["calibrated"]
        ).verdict.items
        guesses.append(items["score"])
        cover.append(np.mean(((items["low"] <= truth) & (truth <= items["high"]))[rest]))
    return [rmse(each[rest], truth[rest]) for each in guesses] + cover


def known_values(sets):
    print_header("Data", "A line", "Without", "With", "Covered without", "Covered with")
    table, random = [], np.random.default_rng(0)
    for name, ([(log, truth)], scale) in sets.items():
        mean, *row = np.mean([with_a_fifth_known(log, truth, scale, random) for _ in range(DRAWS)], axis=0)
        table.append([*np.array(row[:3]) / mean, *row[3:]])
        print_row(name, *table[-1])
    print_row("All", *gmean(table)[:3], *np.mean(table, axis=0)[3:])


def error(crowd, **given):
    return crowd.error(reputation.score(crowd.ratings, FIVE_STARS, methods="calibrated", **given).items)


def liars():
    print_header("70% of the accounts", "Alone", "Five trusted", "A fifth known", "The liars banned")
    for lie, share in [*((lie, 0.7) for lie in LIES), ("contrary", 0)]:
        rows = []
        for crowd in (hostile_crowd(lie, share, seed) for seed in range(DRAWS)):
            given = {}, {"trusted": STAFF}, {"known": crowd.known(every=5)}, {"exclude": crowd.liars}
            rows.append([error(crowd, **each) for each in given])
        print_row(lie if share else "nobody lies", *np.mean(rows, axis=0))


def drift():
    print_header("Drift", "Picked", "Error with none", "With that")
    for stars in 0, 0.5, 1, 2:
        crowds = [drifting_crowd(stars, seed) for seed in range(DRAWS)]
        picks = [
            reputation.replay(each.ratings, methods="mean", checkpoints=2).half_life() for each in crowds
        ]
        errors = [
            (error(each), error(each, half_life=pick)) for each, pick in zip(crowds, picks, strict=True)
        ]
        print_row(stars, ", ".join(sorted(set(picks))), *np.mean(errors, axis=0))


def speed():
    crowd = long_tailed_crowd(1_000_000, 200_000, 20_000)
    log, plain = crowd.log, Definition(FIVE_STARS)
    busiest = frozenset(log.raters[each] for each in np.argsort(np.bincount(log.rater))[-5:])
    known = dict(zip(log.items[:1000], crowd.quality.clip(1, 5).tolist(), strict=False))
    boards = {
        "None": (log, plain),
        "Weights": (log.with_columns(weight=np.random.default_rng(0).choice([0.1, 1], len(log))), plain),
        "A half-life": (log, Definition(FIVE_STARS, half_life=1e7)),
        "Five trusted": (replace(log, knowledge=Knowledge(busiest)), plain),
        "1,000 known": (replace(log, knowledge=Knowledge(known=known)), plain),
    }

    def seconds(board):
        started = time.process_time()
        score_log(*board, ["calibrated"])
        return time.process_time() - started

    print_header(*boards)
    print_row(*(min(seconds(board) for _ in range(3)) for board in boards.values()))


if __name__ == "__main__":
    known_values(read_sets(__doc__, needing="truth.csv"))
    for table in liars, drift, speed:
        print()
        table()
