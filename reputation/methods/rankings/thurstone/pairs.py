"""Comparisons of two items, which need no graph, and which may be drawn.

A rater calls a draw when their impressions of the two differ by less than a margin (Glenn and David 1960).
The margin is a multiple of their noise, so that calling many draws does not make a rater seem precise.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Mask, Records, gather_runs
from reputation.kernels.compiled import in_place, prefetch
from reputation.methods.rankings.thurstone.messages import draw_evidence, evidence, message
from reputation.methods.votes import AHEAD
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

    first: Ints
    second: Ints
    drawn: Mask
    rater: Ints
    of_list: Ints

    @classmethod
    def of(cls, lists: Rankings, pairs: Ints, ties: Ints, first_hub: int) -> Self:
        """`pairs` and `ties` are lists of two items and of more."""
        drawn = lists.rank[lists.start[pairs]] == lists.rank[lists.start[pairs] + 1]
        pairs = np.append(pairs.compress(~drawn), pairs.compress(drawn))  # So the processor can foresee them.
        top, (start, members) = lists.start[pairs], gather_runs(lists.start, ties)
        tie = np.arange(len(ties)).repeat(np.diff(start))
        of_list = np.append(pairs, ties[tie])
        first = np.append(lists.item[top], lists.item[members]).astype(np.uint32)
        second = np.append(lists.item[top + 1], first_hub + tie).astype(np.uint32)
        drawn = np.arange(len(of_list)) >= np.count_nonzero(~drawn)
        return cls(first, second, drawn, lists.rater[of_list].astype(np.uint32), of_list)


@in_place
def hear_pairs(
    pairs: Pairs,
    weight: Floats,
    wildest: float,
    items: Floats,
    judges: Records,
    sent: Floats,
    heard: Floats,
    opposition: Floats,
) -> None:
    """What `items_to_nodes`, `along_edges` and `nodes_to_items` do for a longer list, in one step.

    `opposition` gathers, for each named item, the sum of its opponents' positions and their number.
    """
    for pair in range(len(weight)):
        prefetch(judges, pairs.rater[min(pair + AHEAD, len(weight) - 1)])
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
            heard[one, part] += sent[pair, part]
            heard[other, part] += sent[pair, 2 + part]
        if not named:
            continue

        counts, push = weight[pair], judge.margin * widen
        up, down = noise * slope**2 + max(push, 0.0), noise * curvature + max(-push, 0.0)
        judge.up += counts * up
        judge.down += counts * down
        judge.squares += (counts * (up - down) / 2) ** 2
        judge.information += counts * curvature * (lead**2 + doubt) * (noise / (doubt + noise)) ** 2 / 4
        judge.widen += counts * push
        judge.stiffness += counts * judge.margin**2 * (widen**2 + curvature - slope**2)
        opposition[one, 0] += counts * other_mean
        opposition[other, 0] += counts * one_mean
        opposition[one, 1] += counts
        opposition[other, 1] += counts
