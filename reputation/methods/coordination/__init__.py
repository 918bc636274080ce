"""The search for accounts that act together. It comes before any scoring, and serves ratings and rankings.

Four searches each say what share of a vote to hold back, rising smoothly with the evidence. Whatever is held
back belongs to one case.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Mask, Singles
from reputation.methods.constants import FLAGGED_FROM
from reputation.methods.coordination.audiences import audiences_of, without
from reputation.methods.coordination.bursts import find_bursts
from reputation.methods.coordination.cases import Findings, describe
from reputation.methods.coordination.crews import Crews, find_crews
from reputation.methods.coordination.panels import find_panels
from reputation.methods.coordination.rings import find_rings
from reputation.methods.fit import CaseKind, Fit, Flag
from reputation.methods.links import flatten
from reputation.methods.votes import Poll


class Cleared(NamedTuple):
    """Per target of the findings: its item's score if its case were cleared, and its range if all were."""

    score: Floats
    low: Floats
    high: Floats


class Suspicions(NamedTuple):
    """What the searches of a poll found."""

    held: dict[CaseKind, Singles]
    """Per vote."""
    leader: Ints
    crews: Crews
    total: Floats
    average: Floats
    """Per item, as in `Audiences`."""


def search(poll: Poll, weight: Singles | None = None, favourites: bool = False) -> Suspicions:
    """`weight` is per vote. Among `favourites`, naming the same items is an opinion and makes no ring."""
    votes, audiences = poll.votes, audiences_of(poll, weight)
    leader = np.arange(len(votes.experience))
    panels = find_panels(votes, audiences, leader)
    audiences = without(audiences, votes, panels)  # Or those who differ from a panel would seem to push.
    crews = find_crews(votes, audiences, leader)
    searches: dict[CaseKind, Singles] = {
        "ring": np.zeros_like(panels) if favourites else find_rings(votes, audiences, leader),
        "crew": crews.held,
        "panel": panels,
        "burst": find_bursts(votes, audiences),
    }
    flatten(leader)
    return Suspicions(searches, leader, crews, audiences.total, audiences.average)


class Coordination:
    def __init__(self, poll: Poll, found: Suspicions, trusted: Mask) -> None:
        """Whatever was `found` of the `trusted` raters is dropped."""
        searches, leader, self._crews, self._total, average = found
        if trusted.any():
            self._crews.evidence[trusted] = self._crews.member[trusted] = 0
            searches = {kind: held * ~trusted.take(poll.votes.rater) for kind, held in searches.items()}
        self._poll = poll
        self.findings = findings = Findings.of(poll, searches, leader, average)
        self.kept = np.ones(len(poll.vote), np.float32)
        """Per vote: the share that no case holds back."""
        self.kept[findings.vote] -= findings.held

    def applied(self, fit: Fit, cleared: Cleared | None = None) -> Fit:
        """Add the cases to a fit that held back what they say, and show them in its intervals and raters."""
        assert (
            fit.low is not None
            and fit.high is not None
            and fit.reputation is not None
            and fit.flags is not None
        )
        findings, most = self.findings, np.zeros(len(fit.flags))
        np.maximum.at(most, findings.rater, findings.held)
        # Signs of a crew lower a reputation by their likelihood ratio, before they are enough for a case.
        reputation = fit.reputation * (1 - most) * np.exp(-self._crews.evidence)
        if cleared is None:
            return replace(fit, reputation=reputation, group=np.zeros(len(most), np.int32), cases=[])
        low, high = fit.low.copy(), fit.high.copy()
        group, group_of_case = _groups(findings, self._crews.member)
        np.minimum.at(low, findings.target_item, np.minimum(cleared.score, cleared.low))
        np.maximum.at(high, findings.target_item, np.maximum(cleared.score, cleared.high))
        shift = cleared.score - fit.estimate[findings.target_item]
        count = np.bincount(self._poll.item)
        cases = describe(findings, self._poll, self._total, count, group_of_case, shift)
        found = (
            "one case of coordination holds"
            if len(cases) == 1
            else f"{len(cases):,} cases of coordination hold"
        )
        note = f"{found} back judgements by {np.count_nonzero(most):,} raters"
        flags = fit.flags | np.uint8(Flag.COORDINATED) * (group > 0)
        return replace(
            fit,
            low=low,
            high=high,
            reputation=reputation,
            flags=flags,
            group=group,
            cases=cases,
            notes=[note, *fit.notes],
        )


def _groups(findings: Findings, in_crew: Floats) -> tuple[Ints, Ints]:
    """Each flagged rater's one group, and each case's: from 1 and largest first, or 0."""
    flagged = np.maximum(findings.held * findings.core, in_crew[findings.rater]) >= FLAGGED_FROM
    n_raters, n_cases = len(in_crew), len(findings.kinds)
    pairs = np.unique(findings.case[flagged] * n_raters + findings.rater[flagged])
    case, rater = np.divmod(pairs, n_raters)
    order = np.argsort(np.bincount(case, minlength=n_cases)[case], kind="stable")
    chosen = np.full(n_raters, n_cases)
    chosen[rater[order]] = case[order]  # The last one stays, which is the largest.
    size, number = np.bincount(chosen, minlength=n_cases + 1)[:-1], np.zeros(n_cases + 1, np.int32)
    largest_first = np.argsort(-size, kind="stable")[: np.count_nonzero(size)]
    number[largest_first] = np.arange(1, len(largest_first) + 1)
    return number.take(chosen), number[:-1]
