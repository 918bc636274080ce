"""`reputation score --method yzlm` against pandas with a NumPy `bincount` loop, each as a whole process.

    python -m benchmarks.files [RATINGS.csv ...] [--rows N] [--repeats N]

With no file, it simulates long-tailed logs. A file needs the columns rater, item, value and optionally time.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def score_with_pandas(path: str, width: float, paper: bool) -> None:
    """The same answer as ours: the latest rating of each pair, and the same weights and stopping rule."""
    import numpy as np
    import pandas as pd

    frame = pd.read_csv(path)
    if "time" in frame and not frame["time"].is_monotonic_increasing:
        frame = frame.sort_values("time", kind="stable")
    (rater, _), (item, names) = pd.factorize(frame["rater"]), pd.factorize(frame["item"])
    latest = ~pd.Series(rater * len(names) + item).duplicated(keep="last").to_numpy()
    rater, item, value = rater[latest], item[latest], frame["value"].to_numpy(float)[latest]
    unit, pseudo = (1, 0) if paper else (width / 4, 5)
    count, score = np.bincount(rater), np.bincount(item, value) / np.bincount(item)
    for _ in range(1000):
        squares = np.bincount(rater, (value - score[item]) ** 2)
        variance = (squares + pseudo * squares.sum() / len(value)) / (count + pseudo)
        weight = (1 / np.maximum(variance, 1e-8 * unit**2))[rater]
        before, score = score, np.bincount(item, weight * value) / np.bincount(item, weight)
        if np.sqrt(np.mean((score - before) ** 2)) < 1e-4 * unit:
            break
    pd.DataFrame({"item": names, "score": score}).sort_values("score", ascending=False).to_csv(sys.stdout)


def measure(command: list[str], out: Path) -> Cost:
    with out.open("w") as file:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=file, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"failed: {' '.join(command)}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def compare(path: Path, folder: Path, repeats: int, paper: bool) -> None:
    import polars as pl

    value = pl.col("value")
    rows, width = (
        pl.scan_csv(path, infer_schema=False)
        .select(pl.len(), (number := value.cast(float)).max() - number.min())
        .collect()
        .row(0)
    )
    ours = ["-m", "stream_app", "score", str(path), "--method", "yzlm", "--format", "csv"]
    commands = {"reputation": ours, "pandas": ["-m", "benchmarks.files", str(path), f"--as-peer={width}"]}
    runs: dict[str, list[Cost]] = {name: [] for name in commands}
    for _ in range(repeats):
        for name, command in commands.items():
            runs[name].append(measure([sys.executable, *command, *["--paper"] * paper], folder / name))
    scores = [pl.read_csv(folder / name, infer_schema=False)["score"].cast(float) for name in commands]
    print(f"{path.name}: {rows:,} rows, scores within {(scores[0] - scores[1]).abs().max():.0e}")
    best = {name: Cost(*map(min, zip(*costs, strict=True))) for name, costs in runs.items()}
    for name, cost in best.items():
        print(f"  {name:11}{cost.seconds:7.2f} s{cost.cpu_seconds:7.2f} CPU s{cost.megabytes:7,.0f} MB")
    ratio = Cost(*(theirs / own for own, theirs in zip(*best.values(), strict=True)))
    print(f"  {'ratio':11}{ratio.seconds:7.1f} x{ratio.cpu_seconds:7.1f} x    {ratio.megabytes:7.1f} x")


def simulated(folder: Path, rows: int) -> Iterator[Path]:
    """In other processes, since a child's peak memory starts from its parent's."""
    for size in (100, rows):
        text, numeric = folder / f"text-ids-{size}.csv", folder / f"numeric-ids-{size}.csv"
        sizes = [f"--ratings={size}", f"--raters={size // 5}", f"--items={max(size // 50, 20)}"]
        measure([sys.executable, "-m", "stream_app", "simulate", "--crowd=long-tailed", *sizes], text)
        yield text
        if size == rows:
            with text.open("rb") as source, numeric.open("wb") as target:
                target.write(source.readline())
                while chunk := source.read(1 << 24):
                    target.write(chunk.translate(None, b"ri"))
            yield numeric


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--repeats", type=int, default=3, help="the best run counts")
    parser.add_argument("--paper", action="store_true", help="YZLM as printed, which takes more iterations")
    parser.add_argument("--as-peer", type=float, metavar="WIDTH", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.as_peer:
        score_with_pandas(options.files[0], options.as_peer, options.paper)
        return
    with tempfile.TemporaryDirectory() as folder:
        for path in options.files or simulated(Path(folder), options.rows):
            compare(path, Path(folder), options.repeats, options.paper)


if __name__ == "__main__":
    main()
