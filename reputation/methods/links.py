"""Sets of raters, or of items, that grow by joining: union-find with path halving."""

import numpy as np

from reputation.kernels.arrays import Ints
from reputation.kernels.compiled import in_place, inlined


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
def flatten(leader: Ints) -> None:
    """Point every member straight at the first of their set."""
    for member in range(len(leader)):
        leader[member] = leader[leader[member]]


def linked(start: Ints, item: Ints, n_items: int) -> Ints:
    """For each item, the first that a chain of lists links it to. `start` says where the lists start.

    >>> linked(np.array([0, 2, 4, 5]), np.array([3, 1, 1, 2, 0]), 4).tolist()
    [0, 1, 1, 1]
    """
    _join_lists(start, item, leader := np.arange(n_items))
    return leader


@in_place
def _join_lists(start: Ints, item: Ints, leader: Ints) -> None:
    for each in range(len(start) - 1):
        for entry in range(start[each] + 1, start[each + 1]):
            join(item[entry - 1], item[entry], leader)
    flatten(leader)
