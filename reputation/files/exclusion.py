"""Leaving raters out of a log, as a ban leaves them out of a board."""

from collections.abc import Sequence

import numpy as np

from reputation.errors import InputError
from reputation.events.types import Id
from reputation.files.sheet import Notify, listed
from reputation.model.logs import Log


def without_raters(logs: Sequence[Log], raters: Id | Sequence[Id], notify: Notify) -> list[Log]:
    """A board that is left with nothing is left out."""
    excluded = dict.fromkeys(map(str, [raters] if isinstance(raters, str | int) else raters))
    if not excluded:
        return list(logs)
    known = set().union(*(log.raters for log in logs))
    if unknown := [rater for rater in excluded if rater not in known]:
        notify(f"there is no rater to exclude named {listed(unknown)}")
    kept = [
        log.take(np.flatnonzero(~np.array([name in excluded for name in log.raters])[log.rater]))
        for log in logs
    ]
    if not any(map(len, kept)):
        raise InputError("every rater is excluded")
    notify(f"judgements by excluded raters, left out: {sum(map(len, logs)) - sum(map(len, kept)):,}")
    return [log for log in kept if len(log)]
