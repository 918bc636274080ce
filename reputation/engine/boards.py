"""The boards: their definitions, and which events fit them."""

import math

import msgspec
import numpy as np

from reputation.engine import mizzaro
from reputation.engine.rows import BOARD, NOTHING
from reputation.engine.tables import RecordTable, ValueTable
from reputation.errors import InputError
from reputation.events.rejection import Rejection
from reputation.kernels.arrays import Ints, Mask
from reputation.model.admission import implied_definition, misfit
from reputation.model.batch import Batch
from reputation.model.definition import Definition
from reputation.model.kinds import CODE_OF, KINDS, Action
from reputation.model.scale import Scale, on_scale

UNKNOWN = 0
"""The row that stands for every board that was never declared, so that stray names cost no memory."""


class Declaration(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    definition: Definition | None
    """None once the board is deleted."""


class Boards(RecordTable):
    def __init__(self) -> None:
        super().__init__(BOARD)
        self.declarations: ValueTable[Declaration] = ValueTable(Declaration)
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
        else:
            board["holds"] = KINDS[definition.kind].code
        if definition and (scale := definition.scale):
            board["low"], board["high"], board["step"] = scale.low, scale.high, scale.step or math.inf
            board["newcomer"] = mizzaro.PAPER_NEWCOMER if definition.paper else mizzaro.SAFE_NEWCOMER
            board["floor"] = mizzaro.PAPER_FLOOR if definition.paper else mizzaro.SAFE_FLOOR
        self.unsaved.add(np.array([row]))
        self.declarations.unsaved.add(np.array([row]))

    def admit(self, batch: Batch, default_scale: Scale | None) -> tuple[Ints, Mask, list[Rejection]]:
        """Each event's board, whether the event fits it, and why the others do not.

        This is `misfit` for a whole batch at once.
        """
        row = self._rows_of(batch)
        if len(strays := (self.rows["holds"][row] == NOTHING).nonzero()[0]):
            first = self._declare_by_first_event(batch, strays, default_scale)
            row = np.where(np.arange(len(batch)) < first[batch.board.number], UNKNOWN, self._rows_of(batch))
        board = self.rows.take(row)
        in_range = on_scale(batch.value, board["low"], board["high"], board["step"])
        unvalued = batch.action != int(Action.RATE)  # NumPy is slow to take an enum for a number.
        fits = (board["holds"] == CODE_OF.take(batch.action)) & (in_range | unvalued)
        misfits = (~fits).nonzero()[0].tolist()
        return row, fits, [self._reject(batch, event, row[event]) for event in misfits]

    def reindex(self) -> None:
        self._by_name = {declared.name: row for row, declared in enumerate(self.declarations.rows)}

    def _rows_of(self, batch: Batch) -> Ints:
        rows = [self._by_name.get(name, UNKNOWN) for name in batch.board.names]
        return np.array(rows, np.int32)[batch.board.number]

    def _declare_by_first_event(self, batch: Batch, events: Ints, default_scale: Scale | None) -> Ints:
        """Returns, for each of the batch's boards, the event from which on it exists."""
        implied = [implied_definition(action, default_scale) for action in Action]
        able = events[np.array(list(map(bool, implied)))[batch.action[events]]]
        first = np.zeros(len(batch.board.names), int)
        for event in np.sort(able[np.unique(batch.board.number[able], return_index=True)[1]]):
            self.declare(batch.board[event], implied[batch.action[event]])
            first[batch.board.number[event]] = event
        return first

    def _reject(self, batch: Batch, event: int, board: int) -> Rejection:
        definition, action = self.declarations.rows[board].definition, Action(batch.action[event])
        why = misfit(batch.board[event], definition, action, batch.value.item(event))
        assert why is not None
        return Rejection(event, *why)
