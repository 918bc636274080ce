"""A replay of every board in a log, and which method did best."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from reputation.errors import InputError
from reputation.evaluation.measures import STABILITY, Measure
from reputation.evaluation.replay.half_lives import HALF_LIFE_COLUMNS, HalfLives
from reputation.evaluation.replay.resistance import resist
from reputation.evaluation.replay.trials import STANDARD_ERRORS
from reputation.evaluation.replay.unfolding import BoardReplay, unfold
from reputation.files import ANY_BOARD, Truth
from reputation.methods import METHODS, check_method
from reputation.model.definition import Definition
from reputation.model.kinds import KINDS, Kind
from reputation.model.logs import Log
from reputation.scoring.offline import merge_notes, one_board, some_of
from reputation.simulation import Attack

MOST_CHECKPOINTS = 1000


@dataclass(frozen=True, repr=False)
class Replay:
    boards: list[BoardReplay]
    measure: Measure
    """The one that picks the best method."""
    summary: pl.DataFrame
    """A row per method, best first, averaged over the boards. `behind` is the gap to the best in
    `measure`, and `noise` is how large a gap chance could make."""
    history: pl.DataFrame
    """A row per board, checkpoint and method."""
    attacks: list[Attack]
    notes: list[str]
    fading: dict[str, HalfLives]
    """For each board whose log has a long enough history."""

    @property
    def kind(self) -> Kind:
        return self.boards[0].scores.definition.kind

    @property
    def baseline(self) -> str:
        return KINDS[self.kind].baseline

    @property
    def best(self) -> str | None:
        """None if the log is too short to compare the methods."""
        return None if self.summary[self.measure.name][0] is None else str(self.summary["method"][0])

    @property
    def within_noise(self) -> list[str]:
        """The other methods that may be as good as the best."""
        return (
            self.summary[1:]
            .filter(~(pl.col("behind") > pl.col("noise")).fill_null(False))["method"]
            .to_list()
        )

    @property
    def half_lives(self) -> pl.DataFrame:
        """A row for each board and each half-life that was tried on it."""
        return pl.concat(
            [each.table for each in self.fading.values()] or [pl.DataFrame(schema=HALF_LIFE_COLUMNS)]
        )

    def half_life(self, board: str | None = None) -> str:
        """The one to give the board, such as "90d" or "off". Its name is needed if there are several."""
        tried = one_board({each.log.board: self.fading.get(each.log.board) for each in self.boards}, board)
        return tried.picked if tried else "off"

    @property
    def half_life_conclusion(self) -> str:
        """Empty if none could be tried."""
        if len(self.boards) == 1 or not self.fading:
            return "".join(each.conclusion for each in self.fading.values())
        picks = [f"{each.picked} on {board}" for board, each in self.fading.items() if each.picked != "off"]
        if not picks:
            return "On no board does a half-life predict better than none, beyond noise. Leave it off."
        return f"A half-life predicts better than none, beyond noise: {some_of(picks)}."

    @property
    def conclusion(self) -> str:
        if self.best is None:
            return "The log is too short to compare the methods."
        value = dict(self.summary.select("method", self.measure.name).rows())
        against = f", against {value[self.baseline]:.4g} for {self.baseline}" * (self.best != self.baseline)
        lead = f"{self.best} does best: its {self.measure.title} is {value[self.best]:.4g}{against}."
        if self.within_noise:
            *others, last = self.within_noise
            return f"{lead} Its lead over {', '.join(others)}{' and ' * bool(others)}{last} is within noise."
        return lead + " Its lead over every other method is beyond noise." * (len(value) > 1)

    def __repr__(self) -> str:
        return "\n".join([*self.notes, str(self.summary), self.conclusion, self.half_life_conclusion]).strip()


def replay_logs(
    boards: Sequence[tuple[Log, Definition]],
    truths: Mapping[str, Truth] | None = None,
    *,
    methods: Sequence[str] = (),
    checkpoints: int = 10,
    attacks: Sequence[Attack] = (),
    seed: int = 0,
    advance: Callable[[int], None] = lambda steps: None,
) -> Replay:
    """The plain mean, or Borda for rankings, always runs. Each checkpoint and attack calls `advance`."""
    kind, attacks = _check(boards, methods, checkpoints, attacks), list(dict.fromkeys(attacks))
    methods = list(dict.fromkeys([KINDS[kind].baseline, *(methods or METHODS[kind])]))
    known, notes = match_truth(boards, truths) if truths else ({}, [])
    replays, tables = [], []
    for log, definition in boards:
        if not truths or log.board in known:
            replays.append(unfold(log, definition, methods, known.get(log.board), checkpoints, advance))
            tables.append(_board_table(replays[-1], attacks, seed, advance))
    measure = next(iter(replays[0].trials))
    summary = _compare(replays, tables, measure)
    rows = [row for each in replays for row in each.history]
    history = pl.DataFrame(rows, schema_overrides={"time": pl.Float64}).fill_nan(None)
    notes += merge_notes({each.log.board: each.scores.notes for each in replays})
    fading = {each.log.board: tried for each in replays if (tried := HalfLives.of(each.scores))}
    return Replay(replays, measure, summary, history, attacks, notes, fading)


def _check(
    boards: Sequence[tuple[Log, Definition]],
    methods: Sequence[str],
    checkpoints: int,
    attacks: Sequence[Attack],
) -> Kind:
    kind, *others = {definition.kind for _, definition in boards}
    if others:
        raise InputError("the log has boards of ratings and of rankings: replay each kind from its own file")
    if attacks and kind == "rankings":
        raise InputError("attacks can be added to ratings only")
    if not 2 <= checkpoints <= MOST_CHECKPOINTS:
        raise InputError(f"a replay has 2 to {MOST_CHECKPOINTS:,} checkpoints, not {checkpoints:,}")
    for log, _ in boards:
        if not len(log):
            raise InputError(f"board {log.board!r} has nothing to replay")
    for method in methods:
        check_method(kind, method)
    return kind


def match_truth(
    boards: Sequence[tuple[Log, Definition]], truths: Mapping[str, Truth]
) -> tuple[dict[str, Truth], list[str]]:
    """The truth for each board that has any, and what the user should know of the match."""
    known, notes, used, off_scale, given = {}, [], set(), False, 0
    for log, definition in boards:
        under = log.board if log.board in truths else ANY_BOARD
        merit = truths[under].merit if under in truths else {}
        given += sum(name in merit for name in log.knowledge.known)
        used |= {(under, name) for name in log.items if name in merit}
        if shared := {
            name: merit[name] for name in log.items if name in merit and name not in log.knowledge.known
        }:
            known[log.board] = Truth(shared, truths[under].ranked)
            if (scale := definition.scale) and not truths[under].ranked:
                gap = np.abs(np.array(list(shared.values())) - (scale.low + scale.high) / 2)
                off_scale |= bool(gap.max() > scale.width)
    if not known:
        raise InputError(
            "the truth file names none of the log's items, on the same board"
            + ", but for known ones" * bool(given)
        )
    if given:
        notes.append(f"items left out of the truth, as their values are known to the scores: {given:,}")
    if missing := [log.board for log, _ in boards if log.board not in known]:
        notes.append(f"left out the boards that have no truth: {some_of(missing)}")
    if unused := sum(len(truth.merit) for truth in truths.values()) - len(used):
        notes.append(f"items in the truth file that the log does not have: {unused:,}")
    if off_scale:
        notes.append("the true values lie far off the ratings' scale, so only their order is used")
        known = {board: replace(truth, ranked=True) for board, truth in known.items()}
    return known, notes


def _board_table(
    replay: BoardReplay, attacks: Sequence[Attack], seed: int, advance: Callable[[int], None]
) -> pl.DataFrame:
    history = pl.DataFrame(replay.history, schema_overrides={"time": pl.Float64}).fill_nan(None)
    stability = history.group_by("method", maintain_order=True).agg(pl.col(STABILITY.name).mean())
    columns = {measure.name: trial.measure(measure).tolist() for measure, trial in replay.trials.items()}
    columns[STABILITY.name] = stability[STABILITY.name].to_list()
    for attack in attacks:
        assert replay.log.kind == "ratings"
        columns |= resist(replay.log, replay.scores, attack, seed)
        advance(1)
    return pl.DataFrame(columns).cast(pl.Float64).fill_nan(None).insert_column(0, stability["method"])


def _compare(replays: list[BoardReplay], tables: list[pl.DataFrame], measure: Measure) -> pl.DataFrame:
    """Average the boards, which count equally, and set each method against the best."""
    summary = pl.concat(tables).group_by("method", maintain_order=True).mean()
    merit = summary[measure.name].to_numpy() * (1 if measure.higher_is_better else -1)
    best = int(merit.argmax())
    measured = [each for each, table in zip(replays, tables, strict=True) if table[measure.name].count()]
    variance = np.zeros(len(summary))
    for each in measured:
        variance += each.trials[measure].gap_variance(measure)[best] / len(measured) ** 2
    noise = np.where(np.isfinite(variance + merit), STANDARD_ERRORS * np.sqrt(variance), np.nan)
    gaps = pl.DataFrame({"behind": merit[best] - merit, "noise": noise}, nan_to_null=True)
    order = ["method", measure.name, "behind", "noise"]
    return summary.hstack(gaps).select(*order, pl.exclude(order)).sort("behind", maintain_order=True)
