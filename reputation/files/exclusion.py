"""Leaving raters out of a log, as a ban leaves them out of a board."""

from collections.abc import Sequence

import numpy as np

from reputation.errors import InputError
from reputation.events.types import Id
from reputation.files.sheet import Notify, listed
from reputation.model.logs import Log


def without_raters(logs: Sequence[Log], raters: Id | Sequence[Id], notify: Notify) -> list[Log]:
    """As `unexcluded`, and says what that did."""
    if not (names := _names(raters)):
        return list(logs)
    known = set().union(*(log.raters for log in logs))
    if unknown := [name for name in names if name not in known]:
        notify(f"there is no rater to exclude named {listed(unknown)}")
    if not (kept := unexcluded(logs, raters)):
        raise InputError("every rater is excluded")
    notify(f"judgements by excluded raters, left out: {sum(map(len, logs)) - sum(map(len, kept)):,}")
    return kept


def unexcluded(logs: Sequence[Log], raters: Id | Sequence[Id]) -> list[Log]:
    """A board that is left with nothing is left out."""
    if not (names := _names(raters)):
        return list(logs)
    stays = (np.array([name not in names for name in log.raters])[log.rater] for log in logs)
    return [log.take(np.flatnonzero(own)) for log, own in zip(logs, stays, strict=True) if own.any()]


def _names(raters: Id | Sequence[Id]) -> dict[str, None]:
    return dict.fromkeys(map(str, [raters] if isinstance(raters, str | int) else raters))
