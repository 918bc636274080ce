"""The boards: their definitions, and which events fit them."""

import math
import shlex

import msgspec
import numpy as np

from reputation.engine import mizzaro
from reputation.engine.rows import BOARD, NOTHING, RANKINGS, RATINGS
from reputation.engine.tables import Column, Table
from reputation.errors import InputError
from reputation.events.rejection import Cause, Rejection
from reputation.kernels.arrays import Ints, Mask
from reputation.model.batch import Action, Batch
from reputation.model.definition import Definition
from reputation.model.scale import Scale, on_scale

UNKNOWN = 0
"""The row that stands for every board that was never declared, so that stray names cost no memory."""


class Declaration(msgspec.Struct, array_like=True):
    name: str
    definition: Definition | None
    """None once the board is deleted."""


class Boards(Table):
    def __init__(self) -> None:
        super().__init__(BOARD)
        self.declarations: Column[Declaration] = Column(Declaration)
        self._by_name: dict[str, int] = {}
        self.declare("", None)

    def definition(self, name: str) -> Definition | None:
        return self.declarations.rows[self._by_name.get(name, UNKNOWN)].definition

    def find(self, name: str) -> int | None:
        """The row of a board, even of a deleted one."""
        return self._by_name.get(name)

    def names(self, rows: Ints) -> list[str]:
        declarations = self.declarations.rows
        return [declarations[row].name for row in rows.tolist()]

    def row(self, name: str) -> int:
        if self.definition(name) is None:
            raise InputError(f"there is no board {name!r}")
        return self._by_name[name]

    def declare(self, name: str, definition: Definition | None) -> None:
        row = self._by_name.setdefault(name, self.size)
        self.grow_to(row + 1)
        self.declarations.grow_to(row + 1)
        self.declarations.rows[row] = Declaration(name, definition)
        board = self.rows[row]
        if definition is None:
            board["holds"], board["replaced"], board["banned"] = NOTHING, 0, 0
        elif (scale := definition.scale) is None:
            board["holds"] = RANKINGS
        else:
            board["holds"] = RATINGS
            board["low"], board["high"], board["step"] = scale.low, scale.high, scale.step or math.inf
            board["newcomer"] = mizzaro.PAPER_NEWCOMER if definition.paper else mizzaro.SAFE_NEWCOMER
            board["floor"] = mizzaro.PAPER_FLOOR if definition.paper else mizzaro.SAFE_FLOOR
        self.unsaved.add(np.array([row]))
        self.declarations.unsaved.add(np.array([row]))

    def admit(self, batch: Batch, default_scale: Scale | None) -> tuple[Ints, Mask, list[Rejection]]:
        """Each event's board, whether the event fits it, and why the others do not."""
        row = self._rows_of(batch)
        if len(strays := (self.rows["holds"][row] == NOTHING).nonzero()[0]):
            first = self._declare_by_first_event(batch, strays, default_scale)
            row = np.where(np.arange(len(batch)) < first[batch.board], UNKNOWN, self._rows_of(batch))
        board = self.rows.take(row)
        needs = np.where(batch.action >= Action.RANK, RANKINGS, RATINGS)
        in_range = on_scale(batch.value, board["low"], board["high"], board["step"])
        fits = (board["holds"] == needs) & (in_range | (batch.action != Action.RATE))
        misfits = (~fits).nonzero()[0].tolist()
        return row, fits, [self._reject(batch, event, row[event]) for event in misfits]

    def reindex(self) -> None:
        self._by_name = {declared.name: row for row, declared in enumerate(self.declarations.rows)}

    def _rows_of(self, batch: Batch) -> Ints:
        return np.array([self._by_name.get(name, UNKNOWN) for name in batch.boards], np.int32)[batch.board]

    def _declare_by_first_event(self, batch: Batch, events: Ints, default_scale: Scale | None) -> Ints:
        """Returns, for each of the batch's boards, the event from which on it exists."""
        action = batch.action[events]
        able = events[(action == Action.RANK) | ((action < Action.RANK) & (default_scale is not None))]
        first = np.zeros(len(batch.boards), int)
        for event in np.sort(able[np.unique(batch.board[able], return_index=True)[1]]):
            scale = None if batch.action[event] == Action.RANK else default_scale
            self.declare(batch.boards[batch.board[event]], Definition(scale))
            first[batch.board[event]] = event
        return first

    def _reject(self, batch: Batch, event: int, board: int) -> Rejection:
        name, definition = batch.boards[batch.board[event]], self.declarations.rows[board].definition
        if definition is None and batch.action[event] == Action.RETRACT_RANKING:
            return Rejection(event, Cause.UNDECLARED, f"there is no board {name!r} to retract a ranking from")
        if definition is None:
            command = f"reputation board {shlex.quote(name)} --scale MIN:MAX[:STEP]"
            return Rejection(
                event, Cause.UNDECLARED, f"board {name!r} has no scale: declare it with `{command}`"
            )
        if definition.scale is None or batch.action[event] != Action.RATE:
            return Rejection(event, Cause.WRONG_KIND, f"board {name!r} holds {definition.kind}")
        reason = f"{batch.value[event]:.15g} is not on the scale {definition.scale} of board {name!r}"
        return Rejection(event, Cause.OFF_SCALE, reason)
