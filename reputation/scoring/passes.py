"""A batch pass: run the methods on a snapshot, and gather what they say into named columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from reputation.kernels.arrays import Floats, Ints
from reputation.methods import METHODS, check_method, load_method
from reputation.methods.fit import RATER_COLUMNS, Case, Fit
from reputation.model.definition import Definition
from reputation.model.kinds import KINDS
from reputation.model.snapshot import Rankings, Ratings
from reputation.scoring.anchors import anchor_columns, unused_notes
from reputation.scoring.criteria import CriterionScores, score_criteria

Columns: TypeAlias = dict[str, NDArray[Any]]

EQUAL_WITHIN = 1e-10
"""Scores this close, as a share of the gap from best to worst, differ only by rounding."""


@dataclass(frozen=True)
class Verdict:
    """Rows are in the snapshot's order. NaN means that no method gave a value."""

    method: str
    """The one that decided."""
    fits: dict[str, Fit]
    items: Columns
    """`rank, count, score, low, high`, `win_rate, component, known` where they apply, and one per method."""
    raters: Columns
    """`count, reputation, flags`, one per judging method and, where they apply, `bias, noise, group, trusted,
    known_count, known_error`."""
    notes: list[str]
    failures: dict[str, Exception]
    """What each method raised, if it did. It then has no fit and no column."""
    criteria: CriterionScores | None = None
    """If any rating has a criterion."""
    ease: Floats | float = 0.0
    """Per vote: the share of the scale that the deciding method took off for the ease of its criteria."""
    levelled: Ratings | None = None
    """What the batch methods read, if any rating has a criterion."""

    @property
    def cases(self) -> list[Case] | None:
        """From the method that gave the raters' groups, or None if none that ran looks for coordination."""
        fits = [self.fits[self.method], *reversed(self.fits.values())]
        return next((fit.cases for fit in fits if fit.cases is not None), None)


def run_pass(
    snapshot: Ratings | Rankings,
    definition: Definition,
    methods: Sequence[str] = (),
) -> Verdict:
    """Run the given methods, the first deciding, or else all of them. Raises only if every one does."""
    kind = KINDS[definition.kind]
    chosen = methods[0] if methods else definition.method or kind.default_method
    fits, failures, levelled = {}, {}, _levelled(snapshot)
    for name in dict.fromkeys(methods or METHODS[definition.kind]):
        check_method(definition.kind, name)
        try:
            live = METHODS[definition.kind][name].live
            fits[name] = _fit(name, snapshot if live or levelled is None else levelled, definition)
        except Exception as error:
            failures[name] = error
    if not fits:
        raise failures[chosen]
    deciding = next(name for name in (chosen, kind.default_method, kind.baseline, *fits) if name in fits)
    notes = [f"{name} {failure_note(error)}" for name, error in failures.items()]
    notes += [f"{deciding} decides in place of {chosen}"] * (deciding != chosen) + _notes(fits)
    if snapshot.kind == "rankings":
        notes += _disagreement(fits)
    items, raters = _items(snapshot, fits, deciding), _raters(snapshot, fits, deciding)
    of_items, of_raters = anchor_columns(snapshot, raters["flags"])
    notes += unused_notes(snapshot, definition, deciding)
    verdict = Verdict(deciding, fits, items | of_items, raters | of_raters, notes, failures)
    if levelled is None:
        return verdict
    ease = 0.0 if METHODS[definition.kind][deciding].live else levelled.ease
    return replace(verdict, criteria=score_criteria(levelled, fits[deciding]), ease=ease, levelled=levelled)


def failure_note(error: Exception) -> str:
    return f"failed ({type(error).__name__}: {error})"


def by_note(notes: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """Turns each name's notes into each note's names."""
    noted: dict[str, list[str]] = {}
    for name, own in notes.items():
        for note in own:
            noted.setdefault(note, []).append(name)
    return noted


def ranks(score: Floats, component: Ints | None = None) -> Ints:
    """From 1 for the highest. Equal scores share a rank. Each component's ranks follow the last one's.

    >>> ranks(np.array([3.0, 4.5, 3.0, 1.0])).tolist()
    [2, 1, 2, 4]
    """
    rank = np.ones(len(score), np.int32)
    if len(score):
        order = np.argsort(-score) if component is None else np.lexsort((-score, component))
        rounding = max(EQUAL_WITHIN * np.ptp(score), 16 * np.spacing(np.abs(score).max()))
        drops = -np.diff(score[order]) > rounding
        if component is not None:
            drops |= np.diff(component[order]) > 0
        rank[order[1:]] = np.maximum.accumulate(np.where(drops, np.arange(2, len(score) + 1), 1))
    return rank


def _levelled(snapshot: Ratings | Rankings) -> Ratings | None:
    """What the batch methods read in place of a snapshot with criteria. Only then is its solver loaded."""
    if snapshot.kind == "rankings" or snapshot.by_criterion is None:
        return None
    from reputation.methods.ratings.criteria import level_criteria

    return level_criteria(snapshot)


def _fit(name: str, snapshot: Ratings | Rankings, definition: Definition) -> Fit:
    method = load_method(definition.kind, name)
    fit = method(snapshot, definition) if snapshot.n_items else Fit(np.zeros(0))
    fit.check_lengths(snapshot.n_items, snapshot.n_raters)
    return fit


def _items(snapshot: Ratings | Rankings, fits: dict[str, Fit], deciding: str) -> Columns:
    fit, blank = fits[deciding], np.full(snapshot.n_items, np.nan)
    score = fit.estimate if fit.score is None else fit.score
    columns: Columns = {
        "rank": ranks(score, fit.component),
        "count": snapshot.unmerged.item_count,
        "score": score,
    }
    columns["low"] = blank if fit.low is None else fit.low
    columns["high"] = blank if fit.high is None else fit.high
    if fit.odds is not None:
        columns["win_rate"] = fit.odds.win_rates()
    if fit.component is not None:
        columns["component"] = fit.component
    return columns | {name: fit.estimate for name, fit in fits.items()}


def _raters(snapshot: Ratings | Rankings, fits: dict[str, Fit], deciding: str) -> Columns:
    """Each column comes from the deciding method or, where that has none, the last one that does."""
    columns: Columns = {
        "count": snapshot.unmerged.rater_count,
        "reputation": np.full(snapshot.n_raters, np.nan),
        "flags": np.zeros(snapshot.n_raters, np.uint8),
    }
    for column in RATER_COLUMNS:
        for fit in [*fits.values(), fits[deciding]]:
            if (values := getattr(fit, column)) is not None:
                columns[column] = values
    return columns | {name: fit.weight for name, fit in fits.items() if fit.weight is not None}


def _notes(fits: dict[str, Fit]) -> list[str]:
    """A note that several methods share is given once."""
    noted = by_note({name: fit.notes for name, fit in fits.items()})
    return [f"{', '.join(names)}: {note}" for note, names in noted.items()]


def _disagreement(fits: dict[str, Fit]) -> list[str]:
    backers: dict[frozenset[int], list[str]] = {}
    for name, fit in fits.items():
        winners = np.flatnonzero(ranks(fit.estimate, fit.component) == 1)
        backers.setdefault(frozenset(winners.tolist()), []).append(name)
    if not all(backers) or frozenset.intersection(*backers):
        return []
    sides = " against ".join(" and ".join(names) for names in backers.values())
    return [f"the methods disagree on the winner ({sides}): compare their columns"]
