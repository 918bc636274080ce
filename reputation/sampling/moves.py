"""The moves of the Thurstonian model's sampler. Each leaves the posterior as it is.

Priors: position ~ N(0, 1); precision = 1 / noise² ~ Exponential(rate); rate ~ Exponential(1).
A list's impressions are N(position, 1 / precision), and fall from each tier to the next.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from reputation.kernels.arrays import Floats, Ints
from reputation.kernels.compiled import in_place, inlined

OVERRELAXATION = -0.4


class Lists(NamedTuple):
    """Rankings with every item spelled out, indexed by list, by tier and by item."""

    rater: Ints
    start: Ints
    first_tier: Ints
    item: Ints
    tier_start: Ints
    neighbours: Ints
    """A row per entry, sorted by item: the entry, then the entries of the tier above and the tier below."""
    item_start: Ints
    component: Ints


@in_place
def move_impressions(
    lists: Lists, position: Floats, precision: Floats, impression: Floats, random: Generator
) -> None:
    item, tier_start = lists.item, lists.tier_start
    for each in range(len(lists.rater)):
        variance, ceiling = 1 / precision[lists.rater[each]], np.inf
        last = lists.first_tier[each + 1] - 1
        for tier in range(lists.first_tier[each], last + 1):
            first, end, floor, lowest = tier_start[tier], tier_start[tier + 1], -np.inf, np.inf
            if tier < last:
                for entry in range(end, tier_start[tier + 2]):
                    floor = max(floor, impression[entry])
            for entry in range(first, end):
                moved = _slice(impression[entry], position[item[entry]], variance, floor, ceiling, random)
                impression[entry], lowest = moved, min(lowest, moved)
            ceiling = lowest


@in_place
def move_raters(
    lists: Lists,
    position: Floats,
    precision: Floats,
    rate: float,
    impression: Floats,
    by_list: Floats,
    by_rater: Floats,
    random: Generator,
) -> None:
    """Stretch each list, draw each rater's precision with and then against their lists, and shift the lists.

    Below, `u` and `m` are a list's impressions and positions less their means. No shift or stretch of
    `u` changes its order, so these moves are not hemmed in as those of single impressions are.
    """
    by_rater.fill(0)
    for each in range(len(lists.rater)):
        first, end, rater = lists.start[each], lists.start[each + 1], lists.rater[each]
        length, u, m, uu, um, mm = float(end - first), 0.0, 0.0, 0.0, 0.0, 0.0
        for entry in range(first, end):
            seen, true = impression[entry], position[lists.item[entry]]
            u, m, uu, um, mm = u + seen, m + true, uu + seen**2, um + seen * true, mm + true**2
        uu, um, mm = uu - u * u / length, um - u * m / length, mm - m * m / length
        stretch = 1.0
        if length > 2:
            stretch = _tilted(1.0, length - 2, precision[rater] * uu / 2, precision[rater] * um, random)
        by_list[each, 0], by_list[each, 1], by_list[each, 2] = u / length, m / length, stretch
        by_rater[rater, 0] += length - 1
        by_rater[rater, 1] += stretch**2 * uu
        by_rater[rater, 2] += stretch * um
        by_rater[rater, 3] += mm
    for rater in range(len(precision)):
        freedom, uu, um, mm = by_rater[rater, 0], by_rater[rater, 1], by_rater[rater, 2], by_rater[rater, 3]
        drawn = math.sqrt(random.standard_gamma(1 + freedom / 2) / (rate + (uu - 2 * um + mm) / 2))
        sharpness = _tilted(drawn, 1.0, rate + mm / 2, drawn * um, random)
        precision[rater], by_rater[rater, 0], by_rater[rater, 1] = sharpness**2, drawn, 1 / sharpness
    for each in range(len(lists.rater)):
        first, end, rater = lists.start[each], lists.start[each + 1], lists.rater[each]
        noise = by_rater[rater, 1]
        stretch = by_list[each, 2] * by_rater[rater, 0] * noise
        centre = by_list[each, 1] + random.standard_normal() * noise / math.sqrt(end - first)
        for entry in range(first, end):
            impression[entry] = centre + stretch * (impression[entry] - by_list[each, 0])


@in_place
def move_positions(
    lists: Lists, position: Floats, precision: Floats, impression: Floats, by_item: Floats, random: Generator
) -> None:
    """Draw from the normal conditionals, overshooting them a little (Adler 1981)."""
    by_item.fill(0)
    for each in range(len(lists.rater)):
        weight = precision[lists.rater[each]]
        for entry in range(lists.start[each], lists.start[each + 1]):
            by_item[lists.item[entry], 0] += weight
            by_item[lists.item[entry], 1] += weight * impression[entry]
    for item in range(len(position)):
        variance = 1 / (1 + by_item[item, 0])
        mean, step = by_item[item, 1] * variance, math.sqrt(variance * (1 - OVERRELAXATION**2))
        position[item] = mean + OVERRELAXATION * (position[item] - mean) + step * random.standard_normal()


@in_place
def slide_items(lists: Lists, position: Floats, impression: Floats, random: Generator) -> None:
    """Move each item with all its impressions, which frees an item that every rater puts at one end."""
    near = lists.neighbours
    for item in range(len(position)):
        down, up = -np.inf, np.inf
        for row in range(lists.item_start[item], lists.item_start[item + 1]):
            own = impression[near[row, 0]]
            for entry in range(near[row, 1], near[row, 2]):
                up = min(up, impression[entry] - own)
            for entry in range(near[row, 3], near[row, 4]):
                down = max(down, impression[entry] - own)
        shift = _slice(0.0, -position[item], 1.0, down, up, random)
        position[item] += shift
        for row in range(lists.item_start[item], lists.item_start[item + 1]):
            impression[near[row, 0]] += shift


@in_place
def redraw_frame(
    lists: Lists, position: Floats, precision: Floats, impression: Floats, by_item: Floats, random: Generator
) -> float:
    """Draw what only the priors know: each component's shift, the rate and the scale. Returns the rate."""
    by_item.fill(0)
    for item in range(len(position)):
        by_item[lists.component[item], 0] += 1
        by_item[lists.component[item], 1] += position[item]
    for component in range(len(position)):
        size = by_item[component, 0]
        if size > 0:
            by_item[component, 1] = random.standard_normal() / math.sqrt(size) - by_item[component, 1] / size
    squares = total = 0.0
    for item in range(len(position)):
        position[item] += by_item[lists.component[item], 1]
        squares += position[item] ** 2
    for rater in range(len(precision)):
        total += precision[rater]
    rate = random.standard_gamma(1.0 + len(precision)) / (1 + total)
    scale = math.sqrt(random.standard_gamma(1 + len(position) / 2) / (rate + squares / 2))
    for item in range(len(position)):
        position[item] *= scale
    for rater in range(len(precision)):
        precision[rater] /= scale**2
    for each in range(len(lists.rater)):
        shift = by_item[lists.component[lists.item[lists.start[each]]], 1]
        for entry in range(lists.start[each], lists.start[each + 1]):
            impression[entry] = (impression[entry] + shift) * scale
    return rate * scale**2


@inlined
def _slice(
    value: float, mean: float, variance: float, floor: float, ceiling: float, random: Generator
) -> float:
    """A step on a truncated normal by slice sampling (Neal 2003), which needs none of its tails.

    Reflecting in the slice goes further than a uniform draw, but with no bound in reach it would only swing.
    """
    reach = math.sqrt((value - mean) ** 2 + 2 * variance * random.standard_exponential())
    low, high = max(floor, mean - reach), min(ceiling, mean + reach)
    if (low == floor) | (high == ceiling):
        return low + high - value
    return low + (high - low) * random.random()


@inlined
def _tilted(value: float, power: float, square: float, linear: float, random: Generator) -> float:
    """A Metropolis step on `y ** power * exp(linear * y - square * y²)`, from a normal at its mode."""
    mode = (linear + math.sqrt(linear**2 + 8 * square * power)) / (4 * square)
    curvature = 2 * square + power / mode**2
    normal = random.standard_normal()
    proposal = mode + normal / math.sqrt(curvature)
    if not 0 < proposal < np.inf:
        return value
    gain = power * math.log(proposal / value) + (proposal - value) * (linear - square * (proposal + value))
    gain += (normal**2 - curvature * (value - mode) ** 2) / 2
    return proposal if gain > -random.standard_exponential() else value
