"""The events that every contender is given: JSON, keyed by item so that no peer has to repartition."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl

from reputation.simulation.crowds import long_tailed_crowd

PARTITIONS = 8
START = 1_735_689_600
SHAPES = "long tail", "viral item", "one bot"


@dataclass(frozen=True)
class Workload:
    """Columns `item`, `partition` and `message`. No rater rates an item twice."""

    events: pl.DataFrame

    def __len__(self) -> int:
        return len(self.events)


@cache
def workload(
    size: int, shape: str = "long tail", boards: int = 1, label: str = "", per_rater: int = 5
) -> Workload:
    """A long tail has ten times as many raters as items. In the other shapes, half of the ratings
    go to one item, or come from one rater. `label` starts every id, so workloads can follow each other."""
    tail = size if shape == "long tail" else size // 2
    each = tail // boards
    log = long_tailed_crowd(each, each // per_rater, max(each // per_rater // 10, 20)).log
    frame = pl.DataFrame({"rater": log.rater, "item": log.item, "value": log.value.astype(int)})
    frame = frame.join(pl.DataFrame({"board": np.arange(boards)}), how="cross")
    if rest := size - len(frame):
        random, one, everyone = (
            np.random.default_rng(1),
            np.zeros(rest, np.int32) - 1,
            np.arange(rest, dtype=np.int32),
        )
        rater, item = (one, everyone) if shape == "one bot" else (everyone, one)
        extra = {
            "rater": rater,
            "item": item,
            "value": random.integers(1, 6, rest),
            "board": np.zeros(rest, int),
        }
        frame = pl.concat([frame, pl.DataFrame(extra)])
    frame = frame.sample(fraction=1, shuffle=True, seed=0).select(
        board=pl.format("board-{}", "board"),
        rater=pl.format(label + "user-{}", "rater"),
        item=pl.format(label + "item-{}-{}", "board", "item"),
        value="value",
        time=START + pl.int_range(pl.len()),
    )
    return _encoded(frame)


def markers(label: str) -> Workload:
    """One event for each partition. A contender that has published them all has read all before them."""
    items = [f"marker-{label}-{partition}" for partition in range(PARTITIONS)]
    frame = pl.DataFrame({"board": "board-0", "rater": "marker", "item": items, "value": 3})
    return Workload(_encoded(frame).events.with_columns(partition=np.arange(PARTITIONS)))


def _encoded(frame: pl.DataFrame) -> Workload:
    message = pl.struct(pl.all()).struct.json_encode().cast(pl.Binary)
    return Workload(
        frame.select(
            pl.col("item").cast(pl.Binary), partition=pl.col("item").hash() % PARTITIONS, message=message
        )
    )
