"""Rankings as votes on items, and the search of each component's votes for coordination."""

from dataclasses import replace

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Mask, Singles, renumber
from reputation.kernels.compiled import in_place, prefetch
from reputation.methods.coordination import Suspicions, search
from reputation.methods.coordination.crews import Crews
from reputation.methods.fit import CaseKind
from reputation.methods.rankings.components import Components
from reputation.methods.rankings.tiers import levels, unlisted
from reputation.methods.votes import AHEAD, Poll, Votes, fingerprints, placed, poll_of, sort_by
from reputation.model.snapshot import Rankings

SEARCHES: tuple[CaseKind, ...] = "ring", "crew", "panel", "burst"
"""In the order that `search` gives them, which settles a tie between two."""
FEWEST_TO_SEARCH = 50
"""Places in a component's lists. Fewer can hardly show a case, and a board may have a great many such."""


def poll_rankings(lists: Rankings) -> tuple[Poll, Ints]:
    """A rater's vote on an item is its mean level in their lists. With the poll comes each entry's vote.

    Unlisted items are left out. Beside their huge tie, all who name a favourite would seem to push it.
    """
    level = levels(replace(lists, below=np.zeros_like(lists.below)))
    by_rater = placed(np.arange(len(lists.rater)), sort_by(lists.rater, lists.n_raters)[1])
    vote, rater, item = np.empty((3, len(level)), np.int32)
    time, latest = np.empty(len(level)), np.full(lists.n_items, -1)
    entries = lists.start, lists.item, lists.rater, lists.time
    n_votes = _number_votes(by_rater, *entries, latest, vote, rater, item, time)
    level, step = np.bincount(vote, level) / np.bincount(vote), _step(len(level), len(lists.rater))
    return poll_of(rater[:n_votes], item[:n_votes], level, time[:n_votes], step, ranked=True), vote


def search_components(poll: Poll, components: Components, weight: Singles | None) -> Suspicions:
    """What is usual differs between components, so each is searched alone. Its votes are one run."""
    lists, raters = components.lists, components.raters
    n_lists = raters.total(lists.rater_count)
    n_entries = components.items.total(lists.item_count)
    if len(n_entries) == 1 and n_entries[0] >= FEWEST_TO_SEARCH:
        return search(poll, weight, favourites=bool(unlisted(lists).any()))
    held = {kind: np.zeros(len(poll.vote), np.float32) for kind in SEARCHES}
    leader, crews = np.arange(lists.n_raters), Crews(held["crew"], *np.zeros((2, lists.n_raters)))
    total, average = np.zeros((2, lists.n_items))
    first = np.append(0, raters.size.cumsum())
    for each in np.flatnonzero(n_entries >= FEWEST_TO_SEARCH).tolist():
        own, votes = slice(*first[each : each + 2]), slice(*poll.votes.start[first[each : each + 2]])
        (items, item), step = renumber(poll.item[votes]), _step(n_entries[each], n_lists[each])
        rater = poll.rater[votes] - own.start
        part = poll_of(rater, item, poll.level[votes], poll.time[votes], step, ranked=True)
        found = search(part, None if weight is None else weight[votes])
        for kind, share in found.held.items():
            held[kind][votes] = share
        leader[own], total[items], average[items] = found.leader + own.start, found.total, found.average
        crews.evidence[own], crews.member[own] = found.crews.evidence, found.crews.member
    return Suspicions(held, leader, crews, total, average)


def count_copies(votes: Votes, among: Mask) -> Ints:
    """For each of some raters: how many of them cast exactly their votes, themselves included."""
    _, which, count = np.unique(fingerprints(votes)[among], return_inverse=True, return_counts=True)
    return count.take(which)


def _step(entries: float, lists: float) -> float:
    """Between neighbouring levels in a list of the mean length."""
    return 1 / max(entries / lists - 1, 1)


@in_place
def _number_votes(
    by_rater: Ints, start: Ints, listed: Ints, author: Ints, when: Floats,
    latest: Ints, vote: Ints, rater: Ints, item: Ints, time: Floats,
) -> int:  # fmt: skip
    """Fill in each entry's vote, and each vote's rater, item and time. `latest` is each item's last vote."""
    n_votes, last = 0, len(by_rater) - 1
    for turn, each in enumerate(by_rater):
        later, soon = by_rater[min(turn + 2 * AHEAD, last)], by_rater[min(turn + AHEAD, last)]
        prefetch(start, later)
        prefetch(author, later)
        prefetch(when, later)
        prefetch(listed, start[soon])
        prefetch(vote, start[soon])
        for entry in range(start[each], start[each + 1]):
            own = latest[listed[entry]]
            if own < 0 or rater[own] != author[each]:
                own = latest[listed[entry]] = n_votes
                rater[own], item[own], time[own] = author[each], listed[entry], when[each]
                n_votes += 1
            vote[entry], time[own] = own, max(time[own], when[each])
    return n_votes
