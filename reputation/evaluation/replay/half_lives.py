"""Which half-life best predicts a board's next judgement of an item, from the earlier ones.

The predictor is each item's running Bayesian average, which fades as the default method's evidence does.
It can be renewed at every event, where a pass cannot, so it looks ahead no further than a live score must.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from reputation.evaluation.measures import FORECAST_ERROR
from reputation.evaluation.replay.trials import MOST_CASES, STANDARD_ERRORS, Trial
from reputation.files.boards import in_time_order
from reputation.kernels.arrays import Floats, Ints
from reputation.kernels.compiled import compiled
from reputation.methods.fit import Flag
from reputation.methods.rankings.tiers import levels, unlisted
from reputation.methods.weights import Weights
from reputation.model.half_life import half_life_text, parse_half_life
from reputation.model.snapshot import UNDATED, Rankings
from reputation.model.table import Table
from reputation.scoring.offline import BoardScores

LADDER = (
    "1h",
    "3h",
    "6h",
    "12h",
    "1d",
    "3d",
    "7d",
    "14d",
    "30d",
    "60d",
    "90d",
    "180d",
    "365d",
    "730d",
    "1825d",
)
SHORTEST, UNSEEN = 1 / 150, 1 / 500
"""Of the time that the log spans: the shortest half-life to try, and how long before a judgement its
prediction is made. Otherwise one sitting's ratings would predict each other."""
STRENGTHS = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0)
"""How many judgements the board's mean may count for. Each half-life gets its best, or one could win merely
by drawing the averages further in."""
FEWEST_CASES = 50
HALF_LIFE_COLUMNS = pl.Schema(
    {"board": str, "half_life": str, FORECAST_ERROR.name: float, "gain": float, "noise": float}
)


@dataclass(frozen=True)
class HalfLives:
    table: pl.DataFrame
    """A row for each that was tried, and "off" first. `gain` is how far its `forecast_error` is below that
    one's, and `noise` is how large a gain chance could make."""
    judgements: str

    @classmethod
    def of(cls, scores: BoardScores) -> Self | None:
        """None if the board has too little history to try any."""
        rows = _judgements(scores)
        if rows.weight.sum() < FEWEST_CASES:
            return None
        span = rows.time[-1] - np.quantile(rows.time, 0.01)
        tried = [each for each in map(parse_half_life, LADDER) if SHORTEST * span <= each <= span]
        if not tried:
            return None
        # Evenly through the log, and in proportion to weight.
        passed = np.floor(np.cumsum(weight := rows.weight.clip(max=1)) * min(MOST_CASES / weight.sum(), 1))
        cases = np.flatnonzero(np.diff(passed, prepend=0))
        guesses = [_forecast(rows, cases, UNSEEN * span, each) for each in [math.inf, *tried]]
        trial = Trial(np.array(guesses), rows.value[cases], rows.item[cases])
        error, noise = trial.measure(FORECAST_ERROR), np.sqrt(trial.gap_variance(FORECAST_ERROR)[0])
        names = [half_life_text(each) for each in [None, *tried]]
        noise = np.where(np.isfinite(noise), STANDARD_ERRORS * noise, np.nan)
        columns = [[scores.board] * len(names), names, error, error[0] - error, noise]
        return cls(
            pl.DataFrame(columns, HALF_LIFE_COLUMNS, orient="col").fill_nan(None), scores.definition.kind
        )

    @property
    def picked(self) -> str:
        """The best, if it beats having none by more than noise, and else "off"."""
        _, half_life, _, gain, noise = self._best
        return str(half_life) if noise is not None and gain > noise else "off"

    @property
    def conclusion(self) -> str:
        (_, best, error, _, _), tried = self._best, self.table["half_life"][1:]
        if self.picked == "off":
            none = f"No half-life from {tried[0]} to {tried[-1]} predicts better than none"
            return f"{none}{': what any gains is within noise' * (best != 'off')}. Leave it off."
        return (
            f"A half-life of {best} predicts best: its error on the next {self.judgements} is {error:.4g}, "
            f"against {self.table[FORECAST_ERROR.name][0]:.4g} with none. That is beyond noise, "
            f"so give --half-life {best}."
        )

    @property
    def _best(self) -> tuple[str, str, float, float, float | None]:
        return self.table.row(int(self.table["gain"].to_numpy().argmax()))


def _judgements(scores: BoardScores) -> Table:
    """Those with times, in order. A raid would predict itself, so accounts in a case weigh nothing."""
    snapshot, raters = scores.snapshot, scores.verdict.raters
    if snapshot.kind == "rankings":
        rows = _places(snapshot)
    else:
        ratings = snapshot.unmerged
        given = Weights.of(ratings, None).given if len(ratings) else None
        columns = {name: ratings.columns[name] for name in ("rater", "item", "value", "time")}
        rows = Table(
            columns=columns | {"weight": np.ones(len(ratings)) if given is None else given.astype(float)}
        )
    counts = np.flatnonzero(
        (rows.time > UNDATED) & (raters["flags"] & int(Flag.COORDINATED) == 0)[rows.rater]
    )
    return rows.take(counts[in_time_order(rows.time[counts])])


def _places(lists: Rankings) -> Table:
    """Each entry's level. For each item that it names, a top-k list also puts a random other one last."""
    length, rest = np.diff(lists.start), unlisted(lists)
    owner = np.arange(len(length)).repeat(length)
    beaten = owner[rest[owner] > 0]
    other = np.random.default_rng(0).integers(max(lists.n_items, 1), size=len(beaten))
    free = ~np.isin(beaten * lists.n_items + other, owner * lists.n_items + lists.item)
    last = (rest[beaten[free]] - 1) / 2 / max(lists.n_items - 1, 1)  # The middle of their tie.
    owner = np.append(owner, beaten[free])
    columns = {
        "item": np.append(lists.item, other[free]).astype(np.int32),
        "value": np.append(levels(lists), last),
    }
    return Table(
        columns=columns
        | {"rater": lists.rater[owner], "time": lists.time[owner], "weight": np.ones(len(owner))}
    )


def _forecast(rows: Table, cases: Ints, unseen: float, half_life: float) -> Floats:
    centre = np.average(rows.value, weights=rows.weight)
    count, total = _faded_sums(
        rows.item, rows.value - centre, rows.weight, rows.time, cases, unseen, half_life
    )
    guesses: list[Floats] = [centre + total / (count + strength) for strength in STRENGTHS]
    return min(guesses, key=lambda guess: FORECAST_ERROR.of(guess, rows.value[cases]))


@compiled
def _faded_sums(
    item: Ints, value: Floats, weight: Floats, time: Floats, cases: Ints, unseen: float, half_life: float
) -> tuple[Floats, Floats]:
    """For each case: the weight of its item's earlier rows as it then stood, and their weighted sum."""
    (count, total), latest = np.zeros((2, item.max() + 1)), np.full(item.max() + 1, time[0])
    (case_count, case_total), row = np.empty((2, len(cases))), 0
    for place, case in enumerate(cases):
        while time[row] < time[case] - unseen:
            own, left = item[row], 2 ** ((latest[item[row]] - time[row]) / half_life)
            count[own], total[own] = (
                left * count[own] + weight[row],
                left * total[own] + weight[row] * value[row],
            )
            latest[own] = time[row]
            row += 1
        left = 2 ** ((latest[item[case]] - time[case]) / half_life)
        case_count[place], case_total[place] = left * count[item[case]], left * total[item[case]]
    return case_count, case_total
