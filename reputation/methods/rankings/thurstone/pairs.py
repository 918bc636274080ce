"""Comparisons of two items, which need no graph, and which may be drawn.

A rater calls a draw when their impressions of the two differ by less than a margin (Glenn and David 1960).
The margin is a multiple of their noise, so that calling many draws does not make a rater seem precise.
"""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Mask, Records, gather_runs
from reputation.kernels.compiled import in_place
from reputation.methods.rankings.thurstone.messages import draw_evidence, evidence, message
from reputation.model.snapshot import Rankings

JUDGE = np.dtype(
    [
        *((name, "<f8") for name in ("noise", "margin", "granted", "spread", "pace", "active")),
        *((name, "<f8") for name in ("up", "down", "squares", "information", "widen", "stiffness")),
    ]
)
"""A rater for one round: first what the round is given, and then what it sums over their pairs.

The log likelihood's slope in log noise is `(up - down) / 2`, with `squares` from each pair's own slope, and
its curvature is `information`. In the log margin its slope is `widen`, and its curvature `stiffness`.
"""


class Pairs(NamedTuple):
    """`first` beat `second`, or drew with it.

    A longer list that is all one tie is a draw between each of its members and a hub, which is an unnamed
    item. That is linear and favours no member. Such draws teach nothing of the margin or the noise.
    """

    drawn: Mask
    rater: Ints
    first: Ints
    second: Ints

    @classmethod
    def of(cls, lists: Rankings, pairs: Ints, ties: Ints, first_hub: int) -> tuple[Self, Ints]:
        """`pairs` and `ties` are lists of two items and of more. With the result comes each row's list."""
        top, (start, members) = lists.start[pairs], gather_runs(lists.start, ties)
        tie = np.arange(len(ties)).repeat(np.diff(start))
        of_list = np.append(pairs, ties[tie])
        drawn = np.append(lists.rank[top] == lists.rank[top + 1], np.ones(len(tie), bool))
        first, second = lists.item[np.append(top, members)], np.append(lists.item[top + 1], first_hub + tie)
        numbers = (each.astype(np.uint32) for each in (lists.rater[of_list], first, second))
        return cls(drawn, *numbers), of_list

    def merged(self, weight: Floats) -> tuple["Pairs", Floats, Floats]:
        """The distinct rows, and the weight and number of each. Only rows of full weight are merged.

        An arena with one judge or none has few distinct votes, however many it has in all.
        """
        shape = [int(column.max(initial=0)) + 1 for column in self]
        alike = (weight == 1) & (math.prod(shape) < 2**63)  # Each row must fit in one number.
        key: Any = np.zeros(len(weight), np.int64)
        for column, size in zip(self, shape, strict=True):
            key = key * size + column
        key, count = np.unique(key[alike], return_counts=True)
        apart, columns = np.flatnonzero(~alike), list[Any]()
        for column, size in zip(self[::-1], shape[::-1], strict=True):
            key, part = np.divmod(key, size)
            columns.insert(0, np.append(part.astype(column.dtype), column[apart]))
        copies = np.append(count, np.ones(len(apart))).astype(float)
        return Pairs(*columns), np.append(np.ones(len(key)), weight[apart]), copies


@in_place
def hear_pairs(
    pairs: Pairs,
    weight: Floats,
    count: Floats,
    wildest: float,
    items: Floats,
    judges: Records,
    sent: Floats,
    heard: Floats,
    opposition: Floats,
) -> None:
    """What `items_to_nodes`, `along_edges` and `nodes_to_items` do for a longer list, in one step.

    `weight` and `count` are per row, and `sent` holds the messages of one copy of it.
    `opposition` gathers, for each named item, the sum of its opponents' positions and their number.
    """
    for pair in range(len(weight)):
        one, other, judge = pairs.first[pair], pairs.second[pair], judges[pairs.rater[pair]]
        if not judge.active:
            continue
        one_variance = 1 / (items[one, 0] - sent[pair, 0])
        other_variance = 1 / (items[other, 0] - sent[pair, 2])
        one_mean = (items[one, 1] - sent[pair, 1]) * one_variance
        other_mean = (items[other, 1] - sent[pair, 3]) * other_variance
        lead, doubt, named = one_mean - other_mean, one_variance + other_variance, other < len(opposition)
        noise = (1 + named) * judge.noise  # Nobody misjudges a hub.
        if pairs.drawn[pair]:
            slope, curvature, widen = draw_evidence(lead, judge.margin, doubt + noise)
        else:
            slope, curvature = evidence(lead - judge.margin, doubt + noise)
            widen = -slope

        surprise = max(1 - doubt / (2 * judge.spread), 0.0) * slope**2 * (doubt + noise) / 2
        share = weight[pair] * judge.granted * min(wildest / math.sqrt(surprise + 1e-300), 1.0)
        to_one = message(slope, curvature, one_mean, one_variance)
        to_other = message(-slope, curvature, other_mean, other_variance)
        for part in range(2):
            sent[pair, part] += judge.pace * (share * to_one[part] - sent[pair, part])
            sent[pair, 2 + part] += judge.pace * (share * to_other[part] - sent[pair, 2 + part])
            heard[one, part] += count[pair] * sent[pair, part]
            heard[other, part] += count[pair] * sent[pair, 2 + part]
        if not named:
            continue

        counts, push = count[pair] * weight[pair], judge.margin * widen
        up, down = noise * slope**2 + max(push, 0.0), noise * curvature + max(-push, 0.0)
        judge.up += counts * up
        judge.down += counts * down
        judge.squares += counts * weight[pair] * (up - down) ** 2 / 4
        judge.information += counts * curvature * (lead**2 + doubt) * (noise / (doubt + noise)) ** 2 / 4
        judge.widen += counts * push
        judge.stiffness += counts * judge.margin**2 * (widen**2 + curvature - slope**2)
        opposition[one, 0] += counts * other_mean
        opposition[other, 0] += counts * one_mean
        opposition[one, 1] += counts
        opposition[other, 1] += counts
