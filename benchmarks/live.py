"""How far the live score is from the next pass: `python -m benchmarks.live PATH...`.

A path is a log of ratings, or a folder in which each `ratings.csv` is one. At points spread over a log's
second half there is a pass. Further ratings then arrive, and the items that they rate are compared with
another pass. Gaps are in percent of the scale, and "Without" is how far off the first pass is by then.
"""

import argparse
from pathlib import Path

import numpy as np

from reputation.engine import Engine
from reputation.files import read_logs
from reputation.live.scores import MOST_CHANGED, LiveScores
from reputation.model.logs import RatingLog
from reputation.scoring.offline import define


def gaps(log: RatingLog, share: float, points: int) -> np.ndarray:
    """Rows of gaps: the score's, the wider of its interval's two, and the score's without the live update."""
    definition, size, found = define(log, None), len(log.value), []
    engine = Engine()
    engine.define(log.board, definition)
    live, loaded = LiveScores(engine), 0
    live.start()
    for start in np.linspace(size // 2, size / (1 + share) - 1, points).astype(int):
        engine.load(log.take(np.arange(loaded, start)))
        live.renew(log.board)
        engine.load(log.take(np.arange(start, loaded := start + max(int(share * start), 1))))
        items = live.take_changed(log.board, since_pass=True)
        before, estimated = live.items[items], live.read(items)
        live.renew(log.board)
        exact = live.read(items)
        gap = np.abs(estimated - exact)
        stale = np.where(before["pass_weight"] > 0, np.abs(before["score"] - exact[0]), np.nan)
        found.append([gap[0], gap[1:].max(axis=0), stale])
    return 100 * np.hstack(found) / definition.scale.width


def line(name: str, found: np.ndarray) -> str:
    figures = [*np.percentile(found[0], [50, 90, 99]), *np.nanpercentile(found[1:], 99, axis=1)]
    return f"| {name} | {found.shape[1]:,} | " + " | ".join(f"{each:.2f}" for each in figures) + " |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--share", type=float, default=MOST_CHANGED, help="of the ratings, between passes")
    parser.add_argument("--points", type=int, default=20)
    arguments = parser.parse_args()
    print("| Log | Items | p50 | p90 | p99 | Interval, p99 | Without, p99 |\n|---|--:|--:|--:|--:|--:|--:|")
    everything = []
    for path in arguments.paths:
        for file in sorted(path.rglob("ratings.csv")) if path.is_dir() else [path]:
            everything.append(gaps(read_logs(file)[0], arguments.share, arguments.points))
            print(line(file.parent.name if path.is_dir() else file.name, everything[-1]), flush=True)
    print(line("All", np.hstack(everything)))
