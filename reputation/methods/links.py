"""Sets of raters, or of items, that grow by joining: union-find with path halving."""

import numpy as np

from reputation.arrays import Ints
from reputation.compiled import in_place, inlined


@inlined
def leader_of(member: int, leader: Ints) -> int:
    while leader[member] != member:
        leader[member] = leader[leader[member]]
        member = leader[member]
    return member


@inlined
def join(one: int, other: int, leader: Ints) -> None:
    one, other = leader_of(one, leader), leader_of(other, leader)
    leader[max(one, other)] = min(one, other)


@in_place
def settle(leader: Ints) -> None:
    """Point every member straight at the first of their set."""
    for member in range(len(leader)):
        leader[member] = leader[leader[member]]


def numbered(leader: Ints) -> Ints:
    """Each member's set, from 1 and largest first, or 0 for one that is alone.

    >>> numbered(np.array([0, 1, 1, 3, 3, 3])).tolist()
    [0, 2, 2, 1, 1, 1]
    """
    size = np.bincount(leader)
    groups, number = np.flatnonzero(size > 1), np.zeros(len(size), np.int32)
    number[groups[np.argsort(-size[groups], kind="stable")]] = np.arange(1, len(groups) + 1)
    return number.take(leader)
