"""From the votes that are held back to cases: who, on which items, when, and with what evidence."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Self

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Mask, Singles
from reputation.methods.constants import BURST_WIDTHS, CORE
from reputation.methods.fit import Case, CaseKind
from reputation.methods.statistics import group_medians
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
    core: Mask
    """Per vote too: whether its rater loses about as much in the case as the others do."""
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
        return cls(
            row,
            vote,
            rater,
            held,
            case,
            target,
            _core(case, rater, held),
            *np.divmod(targets, len(average)),
            kinds,
        )


def describe(
    findings: Findings, poll: Poll, total: Floats, count: Ints, group: Ints, shift: Floats
) -> list[Case]:
    """Largest effect first. `total` and `count` are of each item's levels, and `shift` is per target."""
    own_count = np.bincount(findings.target)
    own_total = np.bincount(findings.target, poll.level[findings.row])
    others = count[findings.target_item] - own_count
    rest = np.where(
        others, (total[findings.target_item] - own_total) / others.clip(1), total.sum() / count.sum()
    )
    gap = own_total / own_count - rest
    by_case = np.lexsort((poll.time[findings.row], findings.case))
    of_cases = np.split(by_case, np.bincount(findings.case).cumsum()[:-1])
    targets_of_cases = np.split(np.arange(len(shift)), np.bincount(findings.target_case).cumsum()[:-1])
    cases = []
    for kind, own, targets, number in zip(
        findings.kinds, of_cases, targets_of_cases, group.tolist(), strict=True
    ):
        time = poll.time[findings.row[own]]
        raters = findings.rater[own[np.argsort(~findings.core[own], kind="stable")]]
        raters = raters[np.sort(np.unique(raters, return_index=True)[1])]
        targets = targets[np.argsort(-np.abs(shift[targets]), kind="stable")]
        dated, upwards = time[time > UNDATED], bool(gap[targets[0]] > 0)
        first, last = (float(dated[0]), float(dated[-1])) if len(dated) else (None, None)
        evidence = f"{len(raters):,} {_sign(kind, len(targets), upwards, dated)}"
        if (compared := np.minimum(own_count[targets], others[targets])).any():
            distance = np.average(np.abs(gap[targets]), weights=compared)
            evidence += f", {distance:.0%} of the scale from the other raters"
        effect = float(abs(shift[targets[0]]))
        cases.append(
            Case(kind, raters, findings.target_item[targets], upwards, first, last, effect, evidence, number)
        )
    return sorted(cases, key=lambda case: -case.effect)


def _core(case: Ints, rater: Ints, held: Singles) -> Mask:
    _, first, which = np.unique(case.astype(np.int64) << 32 | rater, return_index=True, return_inverse=True)
    loss = np.bincount(which, held).astype(float)
    core: Mask = loss >= CORE * group_medians(case[first], loss)
    return core.take(which)


def _sign(kind: CaseKind, items: int, upwards: bool, times: Floats) -> str:
    way = "up" if upwards else "down"
    if kind == "burst" and len(times):
        bursts = np.split(times, np.flatnonzero(np.diff(times) > BURST_WIDTHS[-1]) + 1)
        longest = timedelta(seconds=round(max(each[-1] - each[0] for each in bursts)))
        return (
            f"accounts push it {way} "
            + f"in {len(bursts)} bursts, each " * (len(bursts) > 1)
            + f"within {longest}"
        )
    return {
        "burst": f"new accounts push it {way}",
        "ring": f"accounts push the same {items:,} items together",
        "crew": f"accounts keep meeting on {items:,} obscure items, and nearly always take one side",
        "panel": f"raters share an error on {items:,} items",
    }[kind]
