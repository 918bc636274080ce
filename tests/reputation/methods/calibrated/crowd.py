"""A board that tests can add raters to."""

from dataclasses import dataclass, replace

import numpy as np

from reputation.methods.ratings import calibrated
from reputation.model.definition import Definition
from reputation.model.scale import Scale
from reputation.model.snapshot import UNDATED, Ratings
from reputation.simulation.crowds import DAY, FIVE_STARS, long_tailed_crowd, reported

YEAR = 365 * DAY


@dataclass(frozen=True)
class Board:
    """Raters and items are numbered with no gaps. Times run from 0 to a year."""

    rater: np.ndarray
    item: np.ndarray
    value: np.ndarray
    time: np.ndarray
    scale: Scale = FIVE_STARS

    @classmethod
    def of(cls, crowd):
        log = crowd.log
        return cls(log.rater, log.item, log.value, log.time - log.time.min(), crowd.scale)

    @classmethod
    def dense(cls, opinions, scale=FIVE_STARS):
        rater, item = np.indices(opinions.shape).reshape(2, -1)
        return cls(rater, item, reported(opinions.ravel(), scale), np.full(len(item), UNDATED), scale)

    @property
    def raters(self):
        return self.rater.max() + 1

    @property
    def count(self):
        return np.bincount(self.item)

    @property
    def mean(self):
        return np.bincount(self.item, self.value) / self.count

    def undated(self):
        return replace(self, time=np.full(len(self.time), UNDATED))

    def plus(self, rater, item, opinion, time=None):
        """Without times, the new ratings are spread over the year."""
        if time is None:
            time = np.random.default_rng(0).uniform(0, YEAR, np.broadcast(rater, item).shape)
        added = np.broadcast_arrays(rater, item, reported(np.asarray(opinion, float), self.scale), time)
        old = self.rater, self.item, self.value, self.time
        return Board(*(np.append(*both) for both in zip(old, added, strict=True)), self.scale)

    def newcomers(self, number):
        return self.raters + np.arange(number)

    def fit(self):
        raters, items = np.arange(self.raters), np.arange(self.item.max() + 1)
        unused = np.zeros(len(items))
        columns = {"rater": self.rater, "item": self.item, "value": self.value, "time": self.time}
        return calibrated.fit(
            Ratings(raters, items, self.scale, unused, unused, columns=columns), Definition(self.scale)
        )


def community(scale=FIVE_STARS, seed=0, raters=1500):
    """An honest board of 300 items, and its items' qualities."""
    crowd = long_tailed_crowd(20_000, raters, 300, scale=scale, seed=seed)
    return Board.of(crowd), crowd.quality


def error(guess, truth):
    return np.sqrt(np.mean((guess - truth) ** 2))
