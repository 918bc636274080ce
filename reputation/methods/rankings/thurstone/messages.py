"""The messages of expectation propagation (Minka 2001).

A normal belief or message is a row of its precision and its precision times its mean, so that beliefs
multiply by adding. Evidence about a mean is its log likelihood's slope and (negated) curvature there.
"""

import math

import numpy as np

from reputation.kernels.arrays import Floats, Ints
from reputation.kernels.compiled import in_place, inlined

MOST_TRIES = 30
SETTLED = 0.02
"""A node that many others press on is settled once it moves by fewer standard deviations than this."""
_LOWEST, _HIGHEST, _STEPS_PER_UNIT = -20, 9, 64


def _tabulate() -> Floats:
    z = np.linspace(_LOWEST, _HIGHEST, (_HIGHEST - _LOWEST) * _STEPS_PER_UNIT + 1)
    slope = np.exp(-(z**2) / 2) * math.sqrt(2 / math.pi) / [math.erfc(-each / math.sqrt(2)) for each in z]
    return np.column_stack([slope, slope * (slope + z)])


_TABLE = _tabulate()


@inlined
def evidence(lead: float, variance: float) -> tuple[float, float]:
    """What it says of a normal lead to learn that it was positive: the derivatives of log Φ."""
    per_sd = 1 / math.sqrt(variance)
    z = lead * per_sd
    if z > _LOWEST:
        at = (min(z, _HIGHEST - 1.0) - _LOWEST) * _STEPS_PER_UNIT
        row = np.uint32(at)
        after, part = np.uint32(row + 1), at - row
        slope = _TABLE[row, 0] + part * (_TABLE[after, 0] - _TABLE[row, 0])
        curvature = _TABLE[row, 1] + part * (_TABLE[after, 1] - _TABLE[row, 1])
    else:  # The asymptotic series of Mills's ratio.
        y = 1 / z**2
        slope, curvature = -z - (1 - 2 * y + 10 * y**2) / z, 1 - y + 6 * y**2
    return slope * per_sd, curvature * per_sd**2


@inlined
def draw_evidence(lead: float, margin: float, variance: float) -> tuple[float, float, float]:
    """The same, of learning that it was within a margin of 0; and the slope with respect to that margin."""
    per_sd = 1 / math.sqrt(variance)
    z, reach = abs(lead) * per_sd, margin * per_sd
    near, far, fall = reach - z, -reach - z, math.exp(-2 * reach * z)
    # φ(near) / (Φ(near) - Φ(far)), by way of ratios that stay exact far out in the tail.
    density = 1 / (1 / evidence(near, 1.0)[0] - fall / evidence(far, 1.0)[0])
    pull = (1 - fall) * density
    curvature = min(max(pull**2 + (near - far * fall) * density, 0.0), 1.0)
    return -math.copysign(pull, lead) * per_sd, curvature * per_sd**2, (1 + fall) * density * per_sd


@inlined
def message(slope: float, curvature: float, mean: float, variance: float) -> tuple[float, float]:
    gain = 1 / (1 - curvature * variance)
    return curvature * gain, (slope + curvature * mean) * gain


@in_place
def items_to_nodes(
    item: Ints, rater: Ints, items: Floats, noise: Floats, to_item: Floats, prior: Floats, nodes: Floats
) -> None:
    """Give each node a new prior: what the other lists say of its item, widened by its rater's noise."""
    for node in range(len(item)):
        precision = items[item[node], 0] - to_item[node, 0]
        shrink = 1 / (1 + precision * noise[rater[node]])
        for part in range(2):
            new = (items[item[node], part] - to_item[node, part]) * shrink
            nodes[node, part] += new - prior[node, part]
            prior[node, part] = new


@in_place
def along_edges(edges: Ints, stars: Ints, step: int, slack: Floats, sent: Floats, nodes: Floats) -> None:
    """Enforce the order, down the lists or (with a `step` of -1) up them. `slack` is per node."""
    for turn in range(len(stars)):
        star = np.uint32(turn if step > 0 else len(stars) - 1 - turn)
        hub, first, end = stars[star, 0], stars[star, 1], stars[star, 2]
        # The members of a tie all see the same hub, so they are treated alike. Each try is a Newton step.
        for _ in range(MOST_TRIES):
            precision = weighted = 0.0
            for edge in range(first, end):
                change = _cross(edges, edge, hub, slack[hub], sent, nodes)
                precision, weighted = precision + change[0], weighted + change[1]
            if settle(nodes, hub, precision, weighted) or end - first == 1:
                break


@inlined
def settle(nodes: Floats, node: int, precision: float, weighted: float) -> bool:
    """Add a change to a node's belief, and say whether it hardly moved."""
    before = nodes[node, 1] / nodes[node, 0]
    nodes[node, 0] += precision
    nodes[node, 1] += weighted
    return bool((nodes[node, 1] - before * nodes[node, 0]) ** 2 < SETTLED**2 * nodes[node, 0])


@inlined
def _cross(
    edges: Ints, edge: int, hub: int, slack: float, sent: Floats, nodes: Floats
) -> tuple[float, float]:
    """Renew an edge's two messages. The leaf takes its own, and the change in the hub's is returned."""
    leaf, side = edges[edge, 0], 1.0 if edges[edge, 1] else -1.0
    leaf_variance = 1 / (nodes[leaf, 0] - sent[edge, 0])
    hub_variance = 1 / (nodes[hub, 0] - sent[edge, 2])
    leaf_mean = (nodes[leaf, 1] - sent[edge, 1]) * leaf_variance
    hub_mean = (nodes[hub, 1] - sent[edge, 3]) * hub_variance
    slope, curvature = evidence(side * (leaf_mean - hub_mean), leaf_variance + hub_variance + slack)
    to_leaf = message(side * slope, curvature, leaf_mean, leaf_variance)
    to_hub = message(-side * slope, curvature, hub_mean, hub_variance)
    nodes[leaf, 0] += to_leaf[0] - sent[edge, 0]
    nodes[leaf, 1] += to_leaf[1] - sent[edge, 1]
    change = to_hub[0] - sent[edge, 2], to_hub[1] - sent[edge, 3]
    sent[edge, 0], sent[edge, 1], sent[edge, 2], sent[edge, 3] = to_leaf + to_hub
    return change


@in_place
def nodes_to_items(
    item: Ints,
    rater: Ints,
    weight: Floats,
    wildest: float,
    spread: Floats,
    noise: Floats,
    prior: Floats,
    nodes: Floats,
    pace: Floats,
    to_item: Floats,
    heard: Floats,
    misfit: Floats,
) -> None:
    """Move each node's message `pace` of the way to what its list now says, and sum them in `heard`.

    A place that is more than `wildest` standard deviations out pulls no harder than one that far out,
    as far as other lists have narrowed its item down from the `spread` of all.
    `spread` and `pace` are per rater, as `noise` is.
    `misfit` gathers each rater's squared slopes and curvatures, which balance when their noise is right.
    """
    for node in range(len(item)):
        precision, weighted = nodes[node, 0] - prior[node, 0], nodes[node, 1] - prior[node, 1]
        variance = 1 / nodes[node, 0]
        squared_slope = ((weighted * prior[node, 0] - precision * prior[node, 1]) * variance) ** 2
        known = max(1 - (1 / prior[node, 0] - noise[rater[node]]) / spread[rater[node]], 0.0)
        in_character = min(wildest * math.sqrt(prior[node, 0] / (known * squared_slope + 1e-300)), 1.0)
        shrink = weight[node] * in_character / (1 + precision * noise[rater[node]])
        to_item[node, 0] += pace[rater[node]] * (precision * shrink - to_item[node, 0])
        to_item[node, 1] += pace[rater[node]] * (weighted * shrink - to_item[node, 1])
        heard[item[node], 0] += to_item[node, 0]
        heard[item[node], 1] += to_item[node, 1]
        misfit[rater[node], 0] += squared_slope
        misfit[rater[node], 1] += precision * prior[node, 0] * variance
