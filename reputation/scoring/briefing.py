"""What `score` and `replay` are told beside the log: trusted raters, known values and a half-life."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self, TypeAlias

import msgspec

from reputation.files import ANY_BOARD, check_log
from reputation.files.knowledge import KnownValues, Raters, given_ids, read_known
from reputation.files.sheet import Notify, listed
from reputation.model.definition import Definition
from reputation.model.half_life import HalfLife, parse_half_life
from reputation.model.knowledge import Knowledge, check_known
from reputation.model.logs import Log

Boards: TypeAlias = Sequence[tuple[Log, Definition]]


@dataclass(frozen=True)
class Briefing:
    trusted: Sequence[str] = ()
    known: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """By board and item."""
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
            () if trusted is None else given_ids(trusted, "rater", notify, encoding),
            {} if known is None else read_known(known, notify, encoding),
            None if half_life is None else parse_half_life(half_life),
        )

    def applied(self, boards: Boards, notify: Notify) -> list[tuple[Log, Definition]]:
        """It adds to what each log knows already. Ids that no log has get a note."""
        briefed = [
            (self._informed(log, definition), self._fading(log, definition)) for log, definition in boards
        ]
        raters = set().union(*(log.raters for log, _ in boards if self.trusted))
        if unknown := [rater for rater in self.trusted if rater not in raters]:
            notify(f"trusted raters that the log does not have: {len(unknown):,} ({listed(unknown)})")
        used = {
            (on, item) for log, _ in briefed for item in log.knowledge.known for on in (log.board, ANY_BOARD)
        }
        if unknown := [item for on, items in self.known.items() for item in items if (on, item) not in used]:
            notify(f"known items that the log does not have: {len(unknown):,} ({listed(unknown)})")
        return briefed

    def _informed(self, log: Log, definition: Definition) -> Log:
        if not (self.trusted or self.known):
            return log
        anywhere, here = self.known.get(ANY_BOARD, {}), self.known.get(log.board, {})
        known = {item: each[item] for each in (anywhere, here) if each for item in log.items if item in each}
        if known:
            check_known(log.board, definition, known)
        trusted = log.knowledge.trusted | frozenset(self.trusted).intersection(log.raters)
        return replace(log, knowledge=Knowledge(trusted, {**log.knowledge.known, **known}))

    def _fading(self, log: Log, definition: Definition) -> Definition:
        if self.half_life is None:
            return definition
        if self.half_life:  # One mistyped year would make everything else ancient.
            check_log(log, definition)
        return msgspec.structs.replace(definition, half_life=self.half_life or None)
