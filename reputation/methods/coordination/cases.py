"""From the votes that are held back to cases: who, on which items, when, and with what evidence."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Self

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Singles
from reputation.methods.fit import Case, CaseKind
from reputation.methods.votes import Poll
from reputation.model.snapshot import UNDATED

LEAST_KEPT = 1e-6
"""No vote is held back entirely, so that an item with no other votes still has a score."""


@dataclass(frozen=True)
class Findings:
    row: Ints
    vote: Ints
    rater: Ints
    held: Singles
    case: Ints
    target: Ints
    """Per vote that is held back, in the order of their arrival. A target is one item of one case."""
    target_case: Ints
    target_item: Ints
    kinds: list[CaseKind]
    """Per case: the search that holds back the most."""

    @classmethod
    def of(cls, poll: Poll, searches: Mapping[CaseKind, Singles], leader: Ints, average: Floats) -> Self:
        """Accounts with one leader make one case. So do the other votes in bursts on one side of one item."""
        touched = np.zeros(len(poll.vote), bool)
        for held in searches.values():
            touched |= held > 0
        row = np.flatnonzero(touched.take(poll.vote) if touched.any() else touched)
        vote, rater, item = poll.vote[row], poll.rater[row], poll.item[row].astype(np.int64)
        by_search = np.array([held[vote] for held in searches.values()])
        in_burst = ~by_search[[kind != "burst" for kind in searches]].any(axis=0)
        push = len(leader) + 2 * item + (poll.level[row] > average[item])
        keys, case = np.unique(np.where(in_burst, push, leader[rater]), return_inverse=True)
        by_case = np.array([np.bincount(case, held, len(keys)) for held in by_search])
        by_case[list(searches).index("burst"), keys < len(leader)] = 0
        kinds = [list(searches)[each] for each in by_case.argmax(axis=0)]
        targets, target = np.unique(case * len(average) + item, return_inverse=True)
        held = by_search.max(axis=0).clip(max=1 - LEAST_KEPT)
        return cls(row, vote, rater, held, case, target, *np.divmod(targets, len(average)), kinds)


def describe(
    findings: Findings, poll: Poll, total: Floats, count: Ints, group: Ints, shift: Floats
) -> list[Case]:
    """Largest effect first. `total` and `count` are of each item's levels, and `shift` is per target."""
    own_count, own_total = (
        np.bincount(findings.target),
        np.bincount(findings.target, poll.level[findings.row]),
    )
    others = count[findings.target_item] - own_count
    gap = np.abs(own_total / own_count - (total[findings.target_item] - own_total) / others.clip(1))
    cases, numbers = [], np.arange(len(findings.kinds) + 1)
    by_case = np.argsort(findings.case, kind="stable")
    vote_ends, target_ends = (
        findings.case[by_case].searchsorted(numbers),
        findings.target_case.searchsorted(numbers),
    )
    for number, kind in enumerate(findings.kinds):
        rows, targets = (
            findings.row[by_case[slice(*vote_ends[number : number + 2])]],
            slice(*target_ends[number : number + 2]),
        )
        time, moves = poll.time[rows], np.abs(shift[targets])
        raters, firsts = np.unique(poll.rater[rows[np.argsort(time, kind="stable")]], return_index=True)
        items, dated = findings.target_item[targets][np.argsort(-moves, kind="stable")], time[time > UNDATED]
        first, last = (float(dated.min()), float(dated.max())) if len(dated) else (None, None)
        compared = own_count[targets] * (others[targets] > 0)
        distance = float(np.average(gap[targets], weights=compared)) if compared.any() else None
        upwards = bool(poll.level[rows].mean() > (total[items].sum() + 0.5) / (count[items].sum() + 1))
        seconds = None if first is None or last is None else last - first
        evidence = _evidence(kind, len(raters), len(items), upwards, seconds, distance)
        raters, effect = raters[np.argsort(firsts)], float(moves.max())
        cases.append(Case(kind, raters, items, upwards, first, last, effect, evidence, int(group[number])))
    return sorted(cases, key=lambda case: -case.effect)


def _evidence(
    kind: CaseKind, raters: int, items: int, upwards: bool, seconds: float | None, distance: float | None
) -> str:
    way, span = "up" if upwards else "down", timedelta(seconds=round(seconds or 0))
    burst = f"new accounts push it {way}" if seconds is None else f"accounts push it {way} within {span}"
    sign = {
        "burst": burst,
        "ring": f"accounts push the same {items:,} items together",
        "crew": f"accounts keep meeting on {items:,} obscure items, and nearly always take one side",
        "panel": f"raters share an error on {items:,} items",
    }[kind]
    against = (
        "with no other raters" if distance is None else f"{distance:.0%} of the scale from the other raters"
    )
    return f"{raters:,} {sign}, {against}"
