"""One board's replay."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from reputation.engine import Engine
from reputation.evaluation import measures
from reputation.evaluation.measures import Measure
from reputation.evaluation.replay.trials import Trial, listed_pairs, thinned
from reputation.files import Truth
from reputation.kernels.arrays import Floats, Ints
from reputation.methods import needs_engine
from reputation.model.definition import Definition
from reputation.model.kinds import KINDS
from reputation.model.logs import Log
from reputation.model.ranking_log import RankingLog
from reputation.model.snapshot import UNDATED
from reputation.sampling.loading import load_rankings
from reputation.scoring.offline import BoardScores, score_board, score_log
from reputation.scoring.passes import ranks


@dataclass(frozen=True)
class BoardReplay:
    log: Log
    truth: Truth | None
    scores: BoardScores
    """At the end of the log."""
    history: list[dict[str, Any]]
    """A row for each checkpoint and method."""
    trials: dict[Measure, Trial]
    """Against the truth at the end, and on unseen events throughout."""


def unfold(
    log: Log,
    definition: Definition,
    methods: Sequence[str],
    truth: Truth | None,
    checkpoints: int,
    advance: Callable[[int], None],
) -> BoardReplay:
    """Each pass starts cold, so the last gives what `score` gives for the whole log."""
    engine, examiner = Engine(), _Examiner(log, truth)
    engine.define(log.board, definition)
    ends = [-(-len(log) * step // checkpoints) for step in range(checkpoints + 1)]
    history, forecasts = [], []
    for step in range(1, checkpoints + 1):
        if not needs_engine(log.kind, methods):
            scores = score_log(log[: ends[step]], definition, methods)
        else:
            engine.load(log[ends[step - 1] : ends[step]])
            scores = score_board(engine, log.board, methods)
        examiner.observe(scores)
        forecasts.append(examiner.forecast(ends[step], ends[min(step + 1, checkpoints)]))
        trials = examiner.against_truth() | forecasts[-1]
        values = {measure.name: trial.measure(measure).tolist() for measure, trial in trials.items()}
        values[measures.STABILITY.name] = examiner.stability()
        when = {"board": log.board, "checkpoint": step, "events": ends[step], "time": _time(log, ends[step])}
        for place, method in enumerate(methods):
            history.append(when | {"method": method} | {name: each[place] for name, each in values.items()})
        advance(1)
    throughout = {measure: Trial.join([each[measure] for each in forecasts]) for measure in forecasts[0]}
    return BoardReplay(log, truth, scores, history, examiner.against_truth() | throughout)


class _Examiner:
    """Holds every method's latest scores, for all the items that the log will ever name, and sets trials."""

    def __init__(self, log: Log, truth: Truth | None) -> None:
        self._log, self._truth = log, truth
        self._place = {name: place for place, name in enumerate(log.items)}
        self._items = np.arange(len(self._place))
        self._merit = np.array([truth.merit.get(name, np.nan) for name in self._place] if truth else [])
        self._scores: list[Floats] = []
        if log.kind == "ratings":
            self._is_new = pl.Series(log.keys()).is_first_distinct().to_numpy()

    def observe(self, board: BoardScores) -> None:
        score = np.full((len(board.verdict.fits), len(self._place)), np.nan)
        score[:, self._places(board.item_ids)] = board.by_method()
        self._scores = [self._scores[-1] if self._scores else np.full_like(score, np.nan), score]

    def against_truth(self) -> dict[Measure, Trial]:
        if self._truth is None:
            return {}
        comparable = KINDS[self._log.kind].has_scale and not self._truth.ranked
        apt = [measures.DELTA_Q] * comparable + [measures.TAU, measures.TOP_AUC]
        return dict.fromkeys(apt, Trial.of(self._scores[-1], self._merit, self._items))

    def stability(self) -> list[float]:
        before, now = self._scores
        both = ~np.isnan(before[0] + now[0])
        orders = zip(now[:, both], before[:, both], strict=True)
        return [measures.STABILITY.of(new, -ranks(old).astype(float)) for new, old in orders]

    def forecast(self, start: int, end: int) -> dict[Measure, Trial]:
        """The events up to the next checkpoint, but for changes of mind about a rating already seen."""
        log, score = self._log, self._scores[-1]
        if log.kind == "rankings":
            return {measures.PAIRS_WRONG: self._forecast_rankings(log[start:end], start)}
        rows = thinned(start + np.flatnonzero(self._is_new[start:end]))
        trial = Trial.of(score[:, log.item[rows]], log.value[rows], log.item[rows])
        return dict.fromkeys([measures.FORECAST_ERROR, measures.FORECAST_TAU], trial)

    def _forecast_rankings(self, log: RankingLog, start: int) -> Trial:
        (lists, item_ids, _), score = load_rankings(log), self._scores[-1]
        item = self._places(item_ids)[lists.item]
        winner, loser, owner = listed_pairs(lists, max(len(self._place), 1), item)
        rows = thinned(np.arange(len(owner)))
        lead = np.round(score[:, winner[rows]] - score[:, loser[rows]], 10)
        return Trial.of(lead, np.ones(len(rows)), start + owner[rows])

    def _places(self, names: Sequence[str]) -> Ints:
        return np.array([self._place[name] for name in names], int)


def _time(log: Log, end: int) -> float | None:
    return None if log.time[end - 1] == UNDATED else float(log.time[end - 1])
