"""Scoring whole logs, with no services."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias, TypeVar, get_args

import numpy as np
import polars as pl

from reputation.engine import Engine
from reputation.errors import InputError, ReputationError
from reputation.files.scales import check_scale, infer_scale
from reputation.files.sheet import Notify
from reputation.kernels.arrays import Floats, Ints, pick
from reputation.methods import check_method, needs_engine
from reputation.model.definition import Definition
from reputation.model.kinds import KINDS
from reputation.model.logs import Log
from reputation.model.scale import Scale
from reputation.model.snapshot import Rankings, Ratings
from reputation.scoring.briefing import Briefing
from reputation.scoring.pairs import Matchups
from reputation.scoring.passes import Verdict, by_note, failure_note, run_pass
from reputation.scoring.ranking_shortcut import final_rankings
from reputation.scoring.shortcut import final_ratings
from reputation.scoring.tables import case_table, criterion_table, item_table, rater_table

By: TypeAlias = Literal["item", "criterion"]

Board = TypeVar("Board")


@dataclass(frozen=True)
class BoardScores:
    board: str
    definition: Definition
    item_ids: Sequence[str]
    rater_ids: Sequence[str]
    snapshot: Ratings | Rankings
    verdict: Verdict
    replaced: int

    @property
    def notes(self) -> list[str]:
        replaced = f"{self.definition.kind} replaced by a later one: {self.replaced:,}"
        return [replaced] * bool(self.replaced) + self.verdict.notes

    @cached_property
    def matchups(self) -> Matchups:
        return Matchups.of(self.board, self.item_ids, self.verdict)

    def by_method(self) -> Floats:
        """A row of scores for each method, as if it were the one that decides."""
        for method, error in self.verdict.failures.items():
            raise ReputationError(f"the methods cannot be compared, as {method} {failure_note(error)}")
        return np.array(
            [fit.estimate if fit.score is None else fit.score for fit in self.verdict.fits.values()]
        )


@dataclass(frozen=True, repr=False)
class Scores:
    """`items`, `raters` and `criteria` are Polars tables, best first. So is `cases`, by effect."""

    boards: list[BoardScores]
    notes: list[str]
    """What a user should know, such as the scale that was inferred."""
    by: By = "item"
    """With "criterion", `items` is the table `criteria`."""

    def __post_init__(self) -> None:
        if self.by not in get_args(By):
            raise InputError(f"scores are by item or by criterion, not by {self.by!r}")

    @cached_property
    def criteria(self) -> pl.DataFrame:
        """Of the boards that have any."""
        boards = [each for each in self.boards if each.verdict.criteria] or self.boards
        return _stack([criterion_table(each.board, each.item_ids, each.verdict.criteria) for each in boards])

    @cached_property
    def items(self) -> pl.DataFrame:
        if self.by == "criterion":
            return self.criteria
        return _stack([item_table(each.board, each.item_ids, each.verdict.items) for each in self.boards])

    @cached_property
    def raters(self) -> pl.DataFrame:
        return _stack([rater_table(each.board, each.rater_ids, each.verdict.raters) for each in self.boards])

    @cached_property
    def cases(self) -> pl.DataFrame:
        tables = []
        for each in self.boards:
            if each.item_ids and each.verdict.cases is None:
                default = KINDS[each.definition.kind].default_method
                raise InputError(f"only the method {default} finds cases: add it to the methods")
            tables.append(case_table(each.board, each.item_ids, each.rater_ids, each.verdict.cases or []))
        return _stack(tables)

    @cached_property
    def pairs(self) -> pl.DataFrame:
        """For rankings: the `chance` that `item` would beat `other` in a vote, and that of a `draw`."""
        return _stack([each.matchups.table() for each in self.boards])

    def beats(self, item: str | int, other: str | int, board: str | None = None) -> float:
        """The chance that `item` would beat `other` in a vote. `board` is needed if there are several."""
        return one_board({each.board: each for each in self.boards}, board).matchups.beats(item, other)

    def __repr__(self) -> str:
        return "\n".join([*self.notes, f"items: {self.items}", f"raters: {self.raters}"])


def one_board(boards: Mapping[str, Board], name: str | None) -> Board:
    """The name may be left out if there is only one."""
    if name is None and len(boards) == 1:
        [name] = boards
    if name is None or name not in boards:
        raise InputError(f"name one of the boards: {', '.join(boards)}")
    return boards[name]


def define(log: Log, scale: Scale | None, paper: bool = False, beta: float = 1.0) -> Definition:
    """The definition of a log's board. Without a scale, one is inferred."""
    if log.kind == "rankings":
        return Definition(kind=log.kind, paper=paper, beta=beta)
    if scale:
        check_scale(log, scale)
    return Definition(scale or infer_scale(log), paper=paper, beta=beta)


def define_boards(
    logs: Sequence[Log], scale: Scale | None, paper: bool, beta: float, briefing: Briefing, notify: Notify
) -> list[tuple[Log, Definition]]:
    if scale and not any(KINDS[log.kind].has_scale for log in logs):
        raise InputError("rankings have no scale: leave it out")
    boards = [(log, define(log, scale, paper, beta)) for log in logs]
    inferred = {log.board: [inference_note(each.scale)] for log, each in boards if each.scale and not scale}
    for note in merge_notes(inferred):
        notify(note)
    return briefing.applied(boards, notify)


def inference_note(scale: Scale) -> str:
    return f"inferred the scale {scale}"


def score_board(engine: Engine, board: str, methods: Sequence[str] = ()) -> BoardScores:
    definition, snapshot = engine.boards.definition(board), engine.snapshot(board)
    assert definition is not None
    verdict = run_pass(snapshot, definition, methods)
    return BoardScores(board, definition, *engine.ids(snapshot), snapshot, verdict, engine.replaced(board))


def score_log(log: Log, definition: Definition, methods: Sequence[str] = ()) -> BoardScores:
    for method in methods:
        check_method(definition.kind, method)
    snapshot: Ratings | Rankings
    if log.kind == "rankings":
        snapshot, items, raters, replaced = final_rankings(log)
    elif definition.scale and not needs_engine(log.kind, methods):
        snapshot, replaced = final_ratings(log, definition.scale)
        items, raters = _named(log.items, snapshot.item_key), _named(log.raters, snapshot.rater_key)
    else:
        return score_board(Engine.of(log, definition), log.board, methods)
    if attributes := log.knowledge.attributes(items, raters):
        snapshot = replace(snapshot, **attributes)
    verdict = run_pass(snapshot, definition, methods)
    return BoardScores(log.board, definition, items, raters, snapshot, verdict, replaced)


def score_logs(
    logs: Sequence[Log],
    scale: Scale | None = None,
    methods: Sequence[str] = (),
    paper: bool = False,
    beta: float = 1.0,
    notes: Sequence[str] = (),
    briefing: Briefing | None = None,
) -> Scores:
    """`notes` are those made so far, in reading the logs."""
    notes = list(notes)
    boards = define_boards(logs, scale, paper, beta, briefing or Briefing(), notes.append)
    return gather([score_log(log, definition, methods) for log, definition in boards], notes)


def gather(boards: list[BoardScores], notes: Sequence[str] = ()) -> Scores:
    return Scores(boards, [*notes, *merge_notes({each.board: each.notes for each in boards})])


def merge_notes(by_board: Mapping[str, Sequence[str]]) -> list[str]:
    """A note that several boards share is given once, and names them unless all do."""
    noted = by_note(by_board)
    return [("" if len(on) == len(by_board) else f"{some_of(on)}: ") + note for note, on in noted.items()]


def some_of(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")


def _named(names: Sequence[str], keys: Ints) -> Sequence[str]:
    return names if len(keys) == len(names) else pick(names, keys)


def _stack(tables: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(tables, how="diagonal_relaxed")
