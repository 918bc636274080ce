"""The `list` ids under which a file's comparisons are sent.

The stream keeps one ranking for each rater and id. So a vote must get the same id whenever it is sent, and
never that of another. Stored boards hold these ids: changing how they are made would count votes twice.
"""

from collections import Counter
from collections.abc import Iterator
from hashlib import blake2b

import numpy as np

from reputation.kernels.arrays import pick
from reputation.model.ranking_log import RankingLog
from reputation.model.snapshot import UNDATED

DIGEST_BYTES = 10


def comparison_ids(log: RankingLog) -> list[str]:
    """An id for each row of a log of pairs.

    A dated vote is known by what it says, and so is the same vote in any export. An undated one may be cast
    again in another file, so it is known by the whole file too. Rows that are just alike are numbered.
    """
    votes, undated = list(_digests(log)), np.flatnonzero(log.time == UNDATED)
    file = _digest(*sorted(pick(votes, undated)))
    for row in undated.tolist():
        votes[row] = _digest(file, votes[row])
    ids, seen = [], Counter[bytes]()
    for vote in votes:
        seen[vote] += 1
        ids.append(f"{vote.hex()}-{seen[vote]}")
    return ids


def _digests(log: RankingLog) -> Iterator[bytes]:
    """Of each vote's rater, `list`, time and outcome. The side that an item was on is no part of it."""
    items, drawn = pick(log.items, log.item), (log.rank[1::2] == 0).tolist()
    who = pick(log.raters, log.rater), pick(log.lists, log.list), log.time.tolist()
    for rater, list_id, time, first, second, draw in zip(*who, items[::2], items[1::2], drawn, strict=True):
        outcome = ("draw", *sorted((first, second))) if draw else ("win", first, second)
        yield _digest(*map(str.encode, (rater, list_id, time.hex(), *outcome)))


def _digest(*parts: bytes) -> bytes:
    """UTF-8 never uses the byte that keeps the parts apart."""
    return blake2b(b"\xff".join(parts), digest_size=DIGEST_BYTES).digest()
