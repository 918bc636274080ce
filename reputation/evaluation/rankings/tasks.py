"""A task is one board of rankings: its posterior, each method's order and, if known, the true one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from reputation.errors import InputError
from reputation.evaluation.rankings.distances import rater_votes, share_wrong, votes
from reputation.files import Truth
from reputation.kernels.arrays import Floats
from reputation.model.definition import Definition
from reputation.model.logs import Log
from reputation.sampling.loading import load_rankings
from reputation.sampling.posterior import BoardPosterior
from reputation.sampling.sampler import Settings, sample
from reputation.scoring.passes import ranks, run_pass

MOST_ITEMS, MOST_CELLS = 100, 200_000
"""These analyses draw every item and every rater. Cells are lists times items."""
MOST_SWEEPS = 32_000


@dataclass(frozen=True)
class Task:
    posterior: BoardPosterior
    merit: Floats
    """Each item's true value, higher being better, or NaN."""

    @property
    def board(self) -> str:
        return self.posterior.board

    @cached_property
    def truth(self) -> Floats:
        return votes(self.merit)

    @cached_property
    def pairs(self) -> int:
        """How many the truth orders."""
        return int(np.sum(np.abs(self.truth) > 0))

    @cached_property
    def rater_votes(self) -> Floats:
        return rater_votes(self.posterior.rankings)

    @cached_property
    def method_votes(self) -> dict[str, Floats]:
        fits = run_pass(self.posterior.rankings, Definition(paper=True)).fits
        return {method: votes(-ranks(fit.estimate).astype(float)) for method, fit in fits.items()}

    @cached_property
    def people(self) -> Floats:
        """Each rater's distance from the truth. One who compared few pairs is scaled up to all of them."""
        return self.distance(self.rater_votes)

    @cached_property
    def methods(self) -> dict[str, float]:
        return {method: float(self.distance(vote)) for method, vote in self.method_votes.items()}

    @cached_property
    def correlation(self) -> float:
        """Between the noise that the model infers and each rater's real distance."""
        judged = np.column_stack([self.posterior.noise, self.people])[~np.isnan(self.people)]
        varies = len(judged) > 2 and np.ptp(judged, axis=0).all()
        return float(np.corrcoef(judged[:, 0], judged[:, 1])[0, 1]) if varies else np.nan

    def distance(self, guess: Floats) -> Floats:
        return np.round(self.pairs * share_wrong(guess, self.truth), 9)

    def summary(self) -> dict[str, Any]:
        people = self.people[~np.isnan(self.people)]
        row: dict[str, Any] = {"board": self.board, "items": len(self.merit), "raters": len(people)}
        row |= {"pairs": self.pairs, "people": float(np.median(people)), **self.methods}
        for method, distance in self.methods.items():
            row[f"{method}_beats"] = np.mean(distance < people)
            row[f"{method}_loses"] = np.mean(distance > people)
        return row | {"correlation": self.correlation, "converged": self.posterior.draws.converged}


def make_tasks(
    logs: Sequence[Log],
    truths: Mapping[str, Truth],
    seed: int = 0,
) -> tuple[list[Task], list[str]]:
    """A task for each board that allows one, and notes on the rest. `truths` is by board."""
    tasks, notes = [], []
    for log in logs:
        try:
            tasks.append(_make_task(log, truths.get(log.board, Truth({})), seed))
        except InputError as error:
            notes.append(f"left out {log.board}: {error}")
    unsettled = [task.board for task in tasks if not task.posterior.draws.converged]
    return tasks, notes + [f"the sampler did not converge on {board}" for board in unsettled]


def with_truth(tasks: Sequence[Task]) -> list[Task]:
    return [task for task in tasks if not np.isnan(task.people).all()]


def summarise(tasks: Sequence[Task]) -> pl.DataFrame:
    """A row per task. `people` is the median rater's distance; `_beats` and `_loses` are shares."""
    return pl.DataFrame([task.summary() for task in tasks]).fill_nan(None)


def _make_task(log: Log, truth: Truth, seed: int) -> Task:
    rankings, items, raters = load_rankings(log)
    if len(items) > MOST_ITEMS or len(items) * len(rankings.rater) > MOST_CELLS:
        raise InputError(f"these analyses take {MOST_ITEMS} items, and {MOST_CELLS:,} for lists times items")
    settings = Settings(draws=500, seed=seed, most_sweeps=MOST_SWEEPS * 1000 // max(len(rankings.item), 1000))
    posterior = BoardPosterior(log.board, items, raters, rankings, sample(rankings, settings))
    return Task(posterior, np.array([truth.merit.get(item, np.nan) for item in items]))
