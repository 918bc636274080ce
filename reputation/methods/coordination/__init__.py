"""The search for accounts that act together. It comes before any scoring, and serves ratings and rankings.

Four searches each say what share of a vote to hold back, rising smoothly with the evidence. Whatever is held
back belongs to one case.
"""

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Singles
from reputation.methods.constants import FLAGGED_FROM
from reputation.methods.coordination.audiences import audiences_of, without
from reputation.methods.coordination.bursts import find_bursts
from reputation.methods.coordination.cases import Findings, describe
from reputation.methods.coordination.crews import find_crews
from reputation.methods.coordination.panels import find_panels
from reputation.methods.coordination.rings import find_rings
from reputation.methods.fit import Case, CaseKind, Flag
from reputation.methods.links import settle
from reputation.methods.votes import Poll


class Coordination:
    def __init__(self, poll: Poll) -> None:
        self._poll, votes, audiences = poll, poll.votes, audiences_of(poll)
        self._total, self._count = audiences.total, np.diff(audiences.start)
        leader = np.arange(len(votes.experience))
        panels = find_panels(votes, audiences, leader)
        audiences = without(audiences, votes, panels)  # Or those who differ from a panel would seem to push.
        crews, suspicion = find_crews(votes, audiences, leader)
        searches: dict[CaseKind, Singles] = {
            "ring": find_rings(votes, audiences, leader),
            "crew": crews,
            "panel": panels,
            "burst": find_bursts(audiences),
        }
        settle(leader)
        self.findings = findings = Findings.of(poll, searches, leader, audiences.average)
        self.kept = np.ones(len(poll.vote), np.float32)
        """Per vote: the share that no case holds back."""
        self.kept[findings.vote] -= findings.held
        most = np.zeros(len(leader))
        np.maximum.at(most, findings.rater, findings.held)
        self.trust: Floats = (1 - most) * np.exp(-suspicion)
        """Per rater: what is left of their reputation. Signs of a crew lower it before they open a case."""
        self.group, self._group_of_case = _groups(findings, len(leader))

    @property
    def flags(self) -> Ints:
        return np.uint8(Flag.COORDINATED) * (self.group > 0)

    def cases(self, shift: Floats) -> list[Case]:
        """`shift` is how far each target's score would move if its case were cleared."""
        return describe(self.findings, self._poll, self._total, self._count, self._group_of_case, shift)

    def notes(self) -> list[str]:
        if not (cases := len(self._group_of_case)):
            return []
        found = "one case of coordination holds" if cases == 1 else f"{cases:,} cases of coordination hold"
        return [f"{found} back judgements by {len(np.unique(self.findings.rater)):,} raters"]


def _groups(findings: Findings, n_raters: int) -> tuple[Ints, Ints]:
    """Each flagged rater's one group, and each case's: from 1 and largest first, or 0."""
    flagged, n_cases = findings.held >= FLAGGED_FROM, len(findings.kinds)
    pairs = np.unique(findings.case[flagged] * n_raters + findings.rater[flagged])
    case, rater = np.divmod(pairs, n_raters)
    order = np.argsort(np.bincount(case, minlength=n_cases)[case], kind="stable")
    chosen = np.full(n_raters, n_cases)
    chosen[rater[order]] = case[order]  # The last one stays, which is the largest.
    size, number = np.bincount(chosen, minlength=n_cases + 1)[:-1], np.zeros(n_cases + 1, np.int32)
    largest_first = np.argsort(-size, kind="stable")[: np.count_nonzero(size)]
    number[largest_first] = np.arange(1, len(largest_first) + 1)
    return number.take(chosen), number[:-1]
