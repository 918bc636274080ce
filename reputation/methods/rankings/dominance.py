"""A rater may compare an item any number of times, so one account could outvote a crowd."""

import numpy as np

from reputation.kernels.arrays import Floats, Ints
from reputation.methods.constants import CROWD_RAMP, DISSENT_RAMP, MOST_PULL
from reputation.methods.votes import Poll
from reputation.model.snapshot import Rankings


def restrain_dissenters(lists: Rankings, poll: Poll, vote: Ints) -> tuple[Floats, list[str]]:
    """Each list's weight, and a note if any is low. `vote` is each entry's row of the poll.

    Where a rater plainly departs from an item's crowd, their lists of it count for no more than a share of
    the others'. One who agrees with the crowd, or has none to depart from, counts in full.
    """
    weight, size, raters = np.ones(len(lists.rater)), np.bincount(vote), np.bincount(poll.item)
    busy = np.flatnonzero(size > MOST_PULL)
    item, own, level = poll.item[busy], size[busy], poll.level[busy]
    others, crowd = lists.item_count[item] - own, raters[item] - 1
    allowed = others * np.maximum(1 / MOST_PULL, MOST_PULL / crowd.clip(1))
    if not ((own > allowed) & (crowd > CROWD_RAMP[0])).any():
        return weight, []
    their_level = (np.bincount(poll.item, size * poll.level)[item] - own * level) / others.clip(1)
    dissent = np.abs(level - their_level) / np.sqrt((1 / own + 1 / others.clip(1)) / 4)
    doubt = np.interp(dissent, DISSENT_RAMP, (0, 1)) * np.interp(crowd, CROWD_RAMP, (0, 1))
    kept = np.ones(len(size))
    kept[busy] -= doubt * (1 - allowed / own).clip(0)
    restrained = len(np.unique(poll.rater[kept < 0.5]))
    note = f"raters whose many votes on an item go against its crowd, and count for less: {restrained:,}"
    return np.minimum.reduceat(kept[vote], lists.start[:-1]), [note] * bool(restrained)
