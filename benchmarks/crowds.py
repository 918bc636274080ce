"""Simulated boards on which ratings alone mislead: most accounts lie, or the items change."""

from typing import NamedTuple

import numpy as np
import polars as pl

YEAR, START = 365 * 86400, 1.5e9
STAFF = range(5)
LIES = ("contrary", "another order", "in lockstep", "a few targets")


class Crowd(NamedTuple):
    ratings: pl.DataFrame
    quality: np.ndarray
    """By item, which is its place here, at the end."""
    liars: range = range(0)

    def known(self, every):
        return {item: self.quality[item] for item in range(0, len(self.quality), every)}

    def in_order(self, items, column="score"):
        """A column of a table of items, by item."""
        return items.sort(pl.col("item").cast(int))[column].to_numpy()

    def error(self, items):
        return float(np.sqrt(np.mean((self.in_order(items) - self.quality) ** 2)))

    def coverage(self, items):
        low, high = (self.in_order(items, end) for end in ("low", "high"))
        return float(np.mean(((low <= self.quality) & (self.quality <= high))[low < high]))


def stars(opinion):
    return np.rint(opinion).clip(1, 5)


def hostile_crowd(lie, share=0.7, seed=0, raters=100, items=100, each=20):
    """The `STAFF` rate three tenths of the items each. A `share` of the other raters tell the same lie."""
    random = np.random.default_rng(seed)
    quality, other = random.uniform(1.3, 4.7, (2, items))
    targets, everyone = np.argsort(quality)[: items // 10], len(STAFF) + raters
    liars, rows = range(everyone - round(share * raters), everyone), []
    for rater in range(everyone):
        item = random.choice(items, 3 * items // 10 if rater in STAFF else each, replace=False)
        if rater in liars and lie == "a few targets":
            item = np.union1d(item[len(targets) // 2 :], random.choice(targets, len(targets) // 2))
        opinion = quality[item] + random.normal(0, 0.25) + random.normal(0, 0.6, len(item))
        if rater in liars:
            opinion = {
                "contrary": 6 - opinion,
                "another order": other[item] + random.normal(0, 0.3, len(item)),
                "in lockstep": np.where(quality[item] < 3, 5, 1),
                "a few targets": np.where(np.isin(item, targets), 5, opinion),
            }[lie]
        rows.append(pl.DataFrame({"rater": rater, "item": item, "value": stars(opinion).astype(float)}))
    return Crowd(pl.concat(rows), quality, liars)


def drifting_crowd(drift, seed=0, ratings=20_000, raters=10_000, items=60):
    """Over four years each quality takes a random walk of about `drift` stars, within the scale."""
    random, days = np.random.default_rng(seed), 4 * 365
    walk = random.normal(0, drift / days**0.5, (items, days)).cumsum(axis=1)
    quality = 1.3 + np.abs((random.uniform(0, 3.4, (items, 1)) + walk + 3.4) % 6.8 - 3.4)
    rater, item = np.divmod(random.choice(raters * items, ratings, replace=False), items)
    day = np.sort(random.uniform(0, days, ratings))
    opinion = (
        quality[item, day.astype(int)] + random.normal(0, 0.3, raters)[rater] + random.normal(0, 0.7, ratings)
    )
    columns = {"rater": rater, "item": item, "value": stars(opinion), "time": np.floor(START + 86400 * day)}
    return Crowd(pl.DataFrame(columns), quality[:, -1])


def as_rankings(crowd):
    """Each rater's ratings become their one list, with ties."""
    return crowd.ratings.select("rater", "item", rank=6 - pl.col("value"))
