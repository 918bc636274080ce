"""The calibrated score's accuracy, and what each of its parts gains: `python benchmarks/accuracy.py FOLDER`.

Each subfolder of FOLDER with a `ratings.csv` is a data set. The reference is its `truth.csv` if it has one.
Otherwise each quarter of the raters predicts the others' mean, on items with ten such ratings. Figures are
root-mean-square errors, relative to the plain mean's. The tables are printed as Markdown.
"""

import argparse
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy.stats import gmean

from benchmarks.scenarios import SCENARIOS, by_item, rmse
from reputation.files import read_logs, read_truth
from reputation.methods import coordination
from reputation.methods.coordination.crews import Crews
from reputation.methods.ratings.calibrated import attention, crowd, model, propagation, shrinkage
from reputation.model.logs import RatingLog
from reputation.model.scale import Scale
from reputation.scoring.offline import define

FEWEST_OTHERS = 10


def nothing_held(votes, *_):
    return np.zeros(len(votes.item), np.float32)


def everyone_attends(votes, *_):
    return attention.Attention(votes.experience, *np.zeros((3, len(votes.experience))))


def no_crews(votes, *_):
    return Crews(nothing_held(votes), *np.zeros((2, len(votes.experience))))


def unproven_sweep(self, board, sweep=propagation.Propagation.sweep):
    return sweep(self, board._replace(bias_doubt=-1e9))


WITHOUT = {
    "Nothing": nullcontext(),
    "Attention": patch.object(model, "judge_attention", everyone_attends),
    "Factions": patch.object(attention, "_faction", lambda *_: 0.0),
    "Lapses": patch.object(model, "find_lapses", nothing_held),
    "Forgiving odd ratings": patch.object(model, "ODD_RATINGS", 0),
    "The bound on bias": patch.object(crowd.Crowd, "excess_allowance", lambda *_: 0.0),
    "Odd items": patch.object(shrinkage.Shrinkage, "_chance_odd", lambda _, ratio: 0 * ratio),
    "The skilled reading": patch.object(model, "skill_share", lambda *_: 0.0),
    "The blend (skill alone)": patch.object(model, "skill_share", lambda *_: 1.0),
    "Steep slopes": patch.object(propagation, "steep_slopes", lambda *_: 1.0),
    "Proof of precision": patch.object(propagation.Propagation, "sweep", unproven_sweep),
    "Bursts": patch.object(coordination, "find_bursts", nothing_held),
    "Rings": patch.object(coordination, "find_rings", nothing_held),
    "Crews": patch.object(coordination, "find_crews", no_crews),
    "Panels": patch.object(coordination, "find_panels", nothing_held),
}


def bayesian_average(log: RatingLog) -> np.ndarray:
    """The mean, drawn to the overall mean with a strength from a one-way analysis of variance."""
    count, size = np.bincount(log.item, minlength=len(log.items)), len(log)
    total, centre, rated = np.bincount(log.item, log.value, len(count)), log.value.mean(), (count > 0).sum()
    explained = np.sum(total**2 / count.clip(1))
    within = (log.value @ log.value - explained) / max(size - rated, 1)
    between = (explained - size * centre**2 - (rated - 1) * within) / (size - count @ count / size)
    strength = within / max(between, within / 1000)
    return (total + strength * centre) / (count + strength)


def trials(folder: Path, log: RatingLog) -> Iterator[tuple[RatingLog, np.ndarray]]:
    """What is scored, and each item's reference or NaN."""
    log = log[np.sort(len(log) - 1 - np.unique(log.pairs()[::-1], return_index=True)[1])]
    if (folder / "truth.csv").exists():
        (truth,) = read_truth(folder / "truth.csv").values()
        yield log, np.array([truth.merit.get(item, np.nan) for item in log.items])
        return
    quarter = np.random.default_rng(0).integers(4, size=len(log.raters))[log.rater]
    for each in range(4):
        rest = log[quarter != each]
        count = np.bincount(rest.item, minlength=len(log.items))
        mean = np.bincount(rest.item, rest.value, len(count)) / count.clip(1)
        yield log[quarter == each], np.where(count >= FEWEST_OTHERS, mean, np.nan)


def errors(runs: list[tuple[RatingLog, np.ndarray]], scale: Scale, methods: list[str]) -> np.ndarray:
    """Of the Bayesian average and then of each method, relative to the mean's."""
    rows = []
    for log, reference in runs:
        mean, *others = by_item(log, scale, "mean", *methods)
        known = np.isfinite(mean + reference)
        rows.append([rmse(each[known], reference[known]) for each in (mean, bayesian_average(log), *others)])
    return np.mean(rows, axis=0)[1:] / np.mean(rows, axis=0)[0]


def print_row(*cells: object) -> None:
    print(
        "|",
        " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells),
        "|",
        flush=True,
    )


def print_header(*names: str) -> None:
    print_row(*names)
    print("|---" * len(names) + "|")


def read_sets(usage: str, needing: str = "ratings.csv") -> dict[str, tuple[list, Scale]]:
    """The trials and the scale of each set in the folder that the command line names."""
    parser = argparse.ArgumentParser(description=usage)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--scale", action="append", default=[], metavar="SET=SCALE", help="if not to infer it"
    )
    options = parser.parse_args()
    scales, sets = dict(each.split("=") for each in options.scale), {}
    for path in sorted(options.folder.glob("*/ratings.csv")):
        if not path.with_name(needing).exists():
            continue
        (log,), name = read_logs(path), path.parent.name
        scale = define(log, Scale.parse(scales[name]) if name in scales else None).scale
        sets[name] = list(trials(path.parent, log)), scale
    if not sets:
        parser.error(f"no subfolder of {options.folder} has a {needing}")
    return sets


def main() -> None:
    sets = read_sets(__doc__)
    print_header("Data", "Bayesian average", "YZLM", "`calibrated`")
    table = np.array([errors(*each, ["yzlm", "calibrated"]) for each in sets.values()])
    for name, row in zip([*sets, "Geometric mean"], [*table, gmean(table)], strict=True):
        print_row(name, *row)

    print()
    print_header("Without", "Real sets", "Worst set", *SCENARIOS)
    for part, removed in WITHOUT.items():
        with removed:
            real = [errors(*each, ["calibrated"])[-1] for each in sets.values()]
            print_row(part, f"{gmean(real):.3f}", max(real), *(run() for run in SCENARIOS.values()))


if __name__ == "__main__":
    main()
