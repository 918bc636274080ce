"""Scoring whole logs, with no services."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from reputation.definition import Definition
from reputation.engine import Engine
from reputation.errors import InputError
from reputation.files.scales import check_scale, infer_scale
from reputation.logs import Log, RankingLog
from reputation.methods import check_method
from reputation.passes import Verdict, run_pass
from reputation.results import item_table, rater_table
from reputation.scale import Scale


@dataclass(frozen=True)
class BoardScores:
    board: str
    definition: Definition
    item_ids: list[str]
    rater_ids: list[str]
    verdict: Verdict
    replaced: int


@dataclass(frozen=True, repr=False)
class Scores:
    """`items` and `raters` are Polars tables, best first within each board."""

    boards: list[BoardScores]
    notes: list[str]
    """What a user should know, such as the scale that was inferred."""

    @cached_property
    def items(self) -> pl.DataFrame:
        return _stack([item_table(each.board, each.item_ids, each.verdict.items) for each in self.boards])

    @cached_property
    def raters(self) -> pl.DataFrame:
        return _stack([rater_table(each.board, each.rater_ids, each.verdict.raters) for each in self.boards])

    def __repr__(self) -> str:
        return "\n".join([*self.notes, f"items: {self.items}", f"raters: {self.raters}"])


def define(log: Log, scale: Scale | None, paper: bool = False, beta: float = 1.0) -> Definition:
    """The definition of a log's board. Without a scale, one is inferred."""
    if isinstance(log, RankingLog):
        return Definition(None, paper=paper, beta=beta)
    if scale:
        check_scale(log, scale)
    return Definition(scale or infer_scale(log), paper=paper, beta=beta)


def engine_for(methods: Sequence[str]) -> Engine:
    """No methods means all of them. Only Mizzaro needs the engine to update with every rating."""
    return Engine(live=not methods or "mizzaro" in methods)


def score_board(engine: Engine, board: str, methods: Sequence[str] = ()) -> BoardScores:
    definition, snapshot = engine.boards.definition(board), engine.snapshot(board)
    assert definition is not None
    verdict = run_pass(snapshot, definition, methods)
    return BoardScores(board, definition, *engine.ids(snapshot), verdict, engine.replaced(board))


def score_logs(
    logs: Sequence[Log],
    scale: Scale | None = None,
    methods: Sequence[str] = (),
    paper: bool = False,
    beta: float = 1.0,
) -> Scores:
    engine = engine_for(methods)
    if scale and all(isinstance(log, RankingLog) for log in logs):
        raise InputError("rankings have no scale: leave it out")
    for log in logs:
        definition = define(log, scale, paper, beta)
        for method in methods:
            check_method(definition.kind, method)
        engine.define(log.board, definition)
        engine.load(log)
    return gather([score_board(engine, log.board, methods) for log in logs], inferred=scale is None)


def gather(boards: list[BoardScores], inferred: bool = False) -> Scores:
    """Put boards together. A note that several of them share is given once."""
    noted: dict[str, list[str]] = {}
    for each in boards:
        scale = each.definition.scale
        notes = [inference_note(scale)] if inferred and scale else []
        if each.replaced:
            notes.append(f"{each.definition.kind} replaced by a later one: {each.replaced:,}")
        for note in notes + each.verdict.notes:
            noted.setdefault(note, []).append(each.board)
    return Scores(boards, [_on(names, len(boards)) + note for note, names in noted.items()])


def inference_note(scale: Scale) -> str:
    return f"inferred the scale {scale}"


def _on(names: list[str], boards: int) -> str:
    if len(names) == boards:
        return ""
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more boards: " if len(names) > 3 else ": ")


def _stack(tables: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(tables, how="diagonal_relaxed")
