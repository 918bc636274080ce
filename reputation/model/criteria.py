"""From a rater's several ratings of an item, one for each criterion, to their one vote on it."""

from dataclasses import replace

import numpy as np

from reputation.kernels.arrays import Ints, pick, renumber
from reputation.model.snapshot import Ratings
from reputation.model.table import Ids


def merge_criteria(ratings: Ratings, pair: Ints, criterion: Ids) -> Ratings:
    """A row for each rater and item, in the order of their `pair`: the mean value, and else the latest's."""
    _, vote = renumber(pair)
    count = np.bincount(vote)
    np.maximum.at(time := np.full(len(count), -np.inf), vote, ratings.time)
    latest, rows = np.empty(len(count), int), np.flatnonzero(ratings.time == time[vote])
    latest[vote[rows]] = rows
    mean = np.bincount(vote, ratings.value) / count
    votes = ratings.take(latest).with_columns(value=mean.clip(ratings.scale.low, ratings.scale.high))
    if not any((criterion := _by_name(criterion)).names):
        return votes
    return replace(votes, by_criterion=ratings.with_columns(vote=vote, criterion=criterion))


def _by_name(criterion: Ids) -> Ids:
    """Those in use, numbered in alphabetical order, so that the order of arrival leaves no trace."""
    used = criterion.take(np.arange(len(criterion)))
    order = np.array(sorted(range(len(used.names)), key=used.names.__getitem__), int)
    return Ids(pick(used.names, order), np.argsort(order).astype(np.int32)[used.number])
