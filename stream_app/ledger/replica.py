"""The state that one ledger partition describes. It is a function of the records alone."""

from dataclasses import dataclass, field
from typing import Any

import msgspec
import numpy as np

from reputation.engine import Engine
from reputation.errors import InputError
from reputation.events.rejection import Rejection
from reputation.methods import METHODS
from reputation.model.definition import Definition
from reputation.model.half_life import OFF
from state.position import Position
from stream_app.ledger.records import Ban, Command, Define, Delete, Events, Know, Trust

REFUSALS_KEPT = 100


@dataclass
class Replica:
    engine: Engine = field(default_factory=Engine)
    position: Position = field(default_factory=Position)

    def apply_events(self, events: Events) -> tuple[Events, list[Rejection]]:
        """Returns the events that were new, and those of them that do not fit their boards."""
        events = self._without_repeats(events)
        return events, self.engine.apply(events.batch, events.round.default_scale)

    def apply_command(self, offset: int, command: Command) -> bool:
        """Returns whether it took effect. If not, the position says why."""
        try:
            match command:
                case Define():
                    self._define(command)
                case Ban(board, rater, banned):
                    self.engine.ban(board, rater, banned)
                case Trust(board, raters, trusted):
                    self.engine.trust(board, raters, trusted)
                case Know(board, values):
                    self.engine.know(board, values)
                case Delete(board, str(item)):
                    self.engine.delete_item(board, item)
                case Delete(board):
                    self.engine.delete_board(board)
                case _:
                    self.engine.boards.row(command.board)
        except InputError as refusal:
            refusals = self.position.refusals
            refusals[offset] = str(refusal)
            if len(refusals) > REFUSALS_KEPT:
                del refusals[min(refusals)]
            return False
        return True

    def _without_repeats(self, events: Events) -> Events:
        """An intake that restarts sends some rows again, cut into other batches. So compare row by row."""
        position, new = self.position, np.ones(len(events.batch), bool)
        for partition, read in events.round.last_read.items():
            source, rows = (events.round.generation, partition), events.batch.source == partition
            position.last_read[source] = max(read, position.last_read.get(source, read))
            if len(offsets := events.batch.offset[rows]):
                highest = np.maximum.accumulate(
                    np.concatenate([[position.watermarks.get(source, -1)], offsets])
                )
                new[rows], position.watermarks[source] = offsets > highest[:-1], highest.item(-1)
        return events.take(new.nonzero()[0])

    def _define(self, command: Define) -> None:
        board, old = command.board, self.engine.boards.definition(command.board)
        kind = "ratings" if command.scale else command.kind
        if old and kind and old.kind != kind:
            raise InputError(f"board {board!r} holds {old.kind}, not {kind}")
        if old and command.only_if_new:
            return
        only_for_rankings = command.method in METHODS["rankings"].keys() - METHODS["ratings"].keys()
        if not (old or command.scale or kind == "rankings" or only_for_rankings):
            raise InputError(f"board {board!r} is new: give it a scale, or say that it holds rankings")
        given = {name: getattr(command, name) for name in Definition.__struct_fields__} | {"kind": kind}
        changes: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
        if command.half_life == OFF:
            changes["half_life"] = None
        self.engine.define(board, Definition(**msgspec.structs.asdict(old or Definition()) | changes))
