"""What `score` and `replay` are told beside the log: trusted raters, known values and a half-life."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeAlias

import msgspec

from reputation.files import ANY_BOARD, check_log
from reputation.files.knowledge import ByBoard, KnownValues, Raters, on_board, read_known, read_listed
from reputation.files.sheet import Notify, listed
from reputation.model.definition import Definition
from reputation.model.half_life import HalfLife, parse_half_life
from reputation.model.knowledge import Knowledge, check_known
from reputation.model.logs import Log

Boards: TypeAlias = Sequence[tuple[Log, Definition]]


@dataclass(frozen=True)
class Briefing:
    trusted: ByBoard[None] = field(default_factory=dict)
    known: ByBoard[float] = field(default_factory=dict)
    half_life: float | None = None

    @classmethod
    def read(
        cls,
        trusted: Raters | None,
        known: KnownValues | None,
        half_life: HalfLife | None,
        notify: Notify,
        encoding: str | None = None,
    ) -> Self:
        return cls(
            {} if trusted is None else read_listed(trusted, "rater", notify, encoding),
            {} if known is None else read_known(known, notify, encoding),
            None if half_life is None else parse_half_life(half_life),
        )

    def applied(self, boards: Boards, notify: Notify) -> list[tuple[Log, Definition]]:
        """It adds to what each log knows already. Ids that no log has get a note."""
        briefed = [
            (self._informed(log, definition), self._fading(log, definition)) for log, definition in boards
        ]
        trusted, known = (
            {log.board: getattr(log.knowledge, name) for log, _ in briefed} for name in ("trusted", "known")
        )
        _point_out("trusted raters", self.trusted, trusted, notify)
        _point_out("known items", self.known, known, notify)
        return briefed

    def _informed(self, log: Log, definition: Definition) -> Log:
        if not (self.trusted or self.known):
            return log
        trusted, values = on_board(log.board, self.trusted), on_board(log.board, self.known)
        if known := {item: values[item] for item in log.items if item in values}:
            check_known(log.board, definition, known)
        added = {rater for rater in log.raters if rater in trusted}
        return replace(
            log, knowledge=Knowledge(log.knowledge.trusted | added, {**log.knowledge.known, **known})
        )

    def _fading(self, log: Log, definition: Definition) -> Definition:
        if self.half_life is None:
            return definition
        if self.half_life:  # One mistyped year would make everything else ancient.
            check_log(log, definition)
        return msgspec.structs.replace(definition, half_life=self.half_life or None)


def _point_out(what: str, given: ByBoard[Any], found: Mapping[str, Collection[str]], notify: Notify) -> None:
    found = {**found, ANY_BOARD: set().union(*found.values())}
    if unknown := [id_ for board, ids in given.items() for id_ in ids if id_ not in found.get(board, ())]:
        notify(f"{what} that the log does not have: {len(unknown):,} ({listed(unknown)})")
