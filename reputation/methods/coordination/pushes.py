"""Each rater's pushes: their votes that are well to one side of what the item's other raters think.

Push `2 * item + 1` is upwards on that item, and push `2 * item` downwards.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Singles
from reputation.kernels.compiled import compiled, inlined
from reputation.methods import constants
from reputation.methods.constants import MOST_PUSHES, RING_DEPTHS
from reputation.methods.coordination.audiences import Audiences
from reputation.methods.statistics import ramp
from reputation.methods.votes import Votes, placed, sort_by


class Pushes(NamedTuple):
    """Rater `r` holds `push[start[r]:start[r + 1]]`. Push `p` has `holder[first[p]:first[p + 1]]`."""

    start: Ints
    push: Ints
    vote: Ints
    first: Ints
    holder: Ints
    side: Ints
    """Per vote: 1 or -1 if it is a push, else 0."""
    only_meeting: bool
    """Whether holding the same pushes is ordinary, so that only rating the same items can be evidence."""


def pushes_at_each_depth(votes: Votes, audiences: Audiences) -> Iterator[Pushes]:
    """A ring that outnumbers an item's audience is its average, so it is measured against the rest too."""
    gaps = _gaps_from_averages(votes, audiences)
    searches = [(gaps, depth, votes.ranked) for depth in RING_DEPTHS]
    searches.append((_gaps_from_minorities(votes, audiences), RING_DEPTHS[-1], True))
    for each, depth, only_meeting in searches:
        start, push, vote, side = _strongest(votes, each, depth)
        first, place = sort_by(push, 2 * votes.n_items)
        holder = placed(np.arange(len(start) - 1, dtype=np.int32).repeat(np.diff(start)), place)
        yield Pushes(start, push, vote, first, holder, side, only_meeting)


@compiled
def _gaps_from_averages(votes: Votes, audiences: Audiences) -> Singles:
    """In standard deviations.

    Experts among guessers all go further than the crowd, up and down, without knowing each other. So a
    rater with many pushes on both sides is measured from their own line through the averages.
    """
    gaps, average = np.empty(len(votes.item), np.float32), audiences.average / audiences.deviation
    for vote, item in enumerate(votes.item):
        gaps[vote] = votes.level[vote] / audiences.deviation - average[item]
    for rater, n in enumerate(votes.experience):
        if n <= 2 * constants.OWN_LINE_RAMP[0]:
            continue
        first, last = votes.start[rater], votes.start[rater + 1]
        up = down = x = y = xx = xy = 0.0
        for vote in range(first, last):
            gap, theirs = gaps[vote], average[votes.item[vote]]
            up, down = up + (gap > RING_DEPTHS[0]), down + (gap < -RING_DEPTHS[0])
            x, y, xx, xy = x + theirs, y + gap, xx + theirs * theirs, xy + theirs * gap
        steeper = ramp(min(up, down), constants.OWN_LINE_RAMP) * (xy - x * y / n) / (xx - x * x / n + 1)
        for vote in range(first, last):
            gaps[vote] = (gaps[vote] - steeper * (average[votes.item[vote]] - x / n)) / max(1 + steeper, 1)
    return gaps


@compiled
def _gaps_from_minorities(votes: Votes, audiences: Audiences) -> Singles:
    """For a vote on the side of its item's average that has a large majority: from the other side's mean."""
    count, total = np.zeros((2, votes.n_items, 2))
    for vote, item in enumerate(votes.item):
        side = int(votes.level[vote] > audiences.average[item])
        count[item, side] += 1
        total[item, side] += votes.level[vote]
    gaps = np.zeros(len(votes.item), np.float32)
    for vote, item in enumerate(votes.item):
        other = int(votes.level[vote] <= audiences.average[item])
        if constants.FEWEST_TOGETHER <= count[item, other] <= count[item, 1 - other] / 2:
            gaps[vote] = (votes.level[vote] - total[item, other] / count[item, other]) / audiences.deviation
    return gaps


@compiled
def _strongest(votes: Votes, gaps: Singles, depth: float) -> tuple[Ints, Ints, Ints, Ints]:
    """Each rater's strongest pushes, if they have two. Those tied for the last place are all left out."""
    start, side = np.zeros(len(votes.start), np.int64), np.empty(len(gaps), np.int8)
    push, vote = np.empty((2, len(gaps) + 1), np.int32)
    largest = np.empty(MOST_PUSHES + 1)
    for rater, n in enumerate(votes.experience):
        first, end, bar = votes.start[rater], start[rater], depth
        if votes.ranked and n <= 2:  # One pair is one opinion, though it moves two items.
            bar = np.inf
        elif n > MOST_PUSHES:
            largest[:] = depth
            for each in range(first, first + n):
                _keep_largest(abs(gaps[each]), largest)
            bar = largest[0]
        for each in range(first, first + n):
            upwards, pushing = gaps[each] > 0, abs(gaps[each]) > bar
            push[end], vote[end] = 2 * votes.item[each] + upwards, each
            side[each] = pushing * (2 * upwards - 1)
            end += pushing
        start[rater + 1] = end if end - start[rater] > 1 else start[rater]
    return start, push[: start[-1]], vote[: start[-1]], side


@inlined
def _keep_largest(size: float, largest: Floats) -> None:
    """`largest` ascends."""
    if size > largest[0]:
        place = 0
        while place + 1 < len(largest) and largest[place + 1] < size:
            largest[place] = largest[place + 1]
            place += 1
        largest[place] = size
