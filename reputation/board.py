"""A board in memory, for a program that wants the engine and not the service."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Unpack

import numpy as np

from reputation.api import as_names, as_scale
from reputation.engine import Engine
from reputation.errors import InputError
from reputation.events.times import unix_seconds
from reputation.events.types import (
    DEFAULT_BOARD,
    Event,
    Id,
    Order,
    Rating,
    Retraction,
    Time,
    Unlisted,
)
from reputation.files import Reading, check_log, read_logs
from reputation.files.knowledge import KnownValues, ids_of, known_changes
from reputation.files.reading import Readable, ignore
from reputation.live.scores import LiveScores
from reputation.model.admission import encode_event, event_misfit
from reputation.model.batch import Batch
from reputation.model.definition import Definition
from reputation.model.half_life import HalfLife, parse_half_life
from reputation.model.scale import Scale
from reputation.model.snapshot import UNDATED
from reputation.scoring.offline import By, Scores, gather, score_board

EVENTS_AT_ONCE = 4096


class _Tally(NamedTuple):
    ratings: int
    mean: float
    mizzaro: float
    steadiness: float


class LiveItem(_Tally):
    """It unpacks into four. `score`, `low` and `high` are by name only, and None if the method has none."""

    score: float | None = None
    low: float | None = None
    high: float | None = None

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, score={self.score}, low={self.low}, high={self.high})"


class Board:
    """Ratings on a scale or, with no scale, rankings. The stream's rules apply: the latest time wins.

    An event with no time takes the latest that the board has seen, so it follows all before it.
    A call that raises `InputError` has changed nothing. One thread at a time may use a board.

    >>> board = Board("1:5:1", method="mean")
    >>> board.rate("ann", "alien", 5)
    >>> board.apply([{"rater": "bo", "item": "alien", "value": 4}])
    >>> board.scores().items.select("item", "score").rows()
    [('alien', 4.5)]
    """

    def __init__(
        self,
        scale: Scale | str | Sequence[float] | None = None,
        *,
        method: str | None = None,
        paper: bool = False,
        beta: float = 1.0,
        half_life: HalfLife | None = None,
        name: str = DEFAULT_BOARD,
    ) -> None:
        seconds = None if half_life is None else parse_half_life(half_life) or None
        self.name, self.definition = name, Definition(as_scale(scale), method, paper, beta, half_life=seconds)
        self._engine, self._clock = Engine(), UNDATED
        self._engine.define(name, self.definition)
        self._live: LiveScores | None = None
        self._waiting: list[Event] = []  # Checked already. The engine is far quicker with many at once.

    def rate(
        self,
        rater: Id,
        item: Id,
        value: float,
        time: Time = None,
        criterion: Id | None = None,
        weight: float = 1.0,
    ) -> None:
        self._queue([self._checked(Rating(rater, item, value, criterion, weight, time=time))])

    def rank(
        self,
        rater: Id,
        order: Order,
        list_id: Id | None = None,
        unlisted: Unlisted = "unseen",
        time: Time = None,
    ) -> None:
        """`order` is best first, and an inner list is a tie."""
        event = {"rater": rater, "order": order, "list": list_id, "unlisted": unlisted, "time": time}
        self._queue([self._checked({"type": "ranking"} | event)])

    def retract(
        self,
        rater: Id,
        item: Id | None = None,
        list_id: Id | None = None,
        time: Time = None,
        criterion: Id | None = None,
    ) -> None:
        """Withdraw a rating or, with no item, a ranking."""
        self._queue([self._checked(Retraction(rater, item, list_id, criterion, time=time))])

    def apply(self, events: Iterable[Mapping[str, Any] | Event]) -> None:
        """Take events in the stream's own form, in order."""
        checked = []
        for number, event in enumerate(events, 1):
            try:
                checked.append(self._checked(event))
            except InputError as error:
                raise InputError(f"event {number}: {error}") from None
        self._queue(checked)

    def load(self, source: Readable, **reading: Unpack[Reading]) -> None:
        """Take a file or a pandas, Polars or Arrow table, in time order."""
        reading["board"] = self.name
        log, *others = read_logs(source, **reading)
        for stray in {each.board for each in (log, *others)} - {self.name}:
            raise InputError(f"some rows are for the board {stray!r}, and this is {self.name!r}")
        check_log(log, self.definition)
        self._current().load(log.with_time(np.where(log.time == UNDATED, self._clock, log.time)))
        self._clock = max(self._clock, float(log.time[-1]))

    def ban(self, rater: Id) -> None:
        """Take a rater's past and future events out of the scores."""
        self._commanded().ban(self.name, str(rater))

    def unban(self, rater: Id) -> None:
        self._commanded().ban(self.name, str(rater), banned=False)

    def trust(self, *raters: Id | Iterable[Id]) -> None:
        """Vouch for raters. They anchor the scores and the others' reputations, and are never flagged."""
        self._commanded().trust(self.name, ids_of("rater", *raters))

    def untrust(self, *raters: Id | Iterable[Id]) -> None:
        self._commanded().trust(self.name, ids_of("rater", *raters), trusted=False)

    def known(self, values: KnownValues | Iterable[Id], *, forget: bool = False) -> None:
        """Give items their true values, from a mapping, a file or a table. To `forget`, their ids will do."""
        self._commanded().know(self.name, known_changes(self.name, values, forget, ignore))

    def live(self, item: Id) -> LiveItem | None:
        """What every rating keeps current. None for an item with no ratings."""
        engine = self._current()
        row = engine.items.find(engine.boards.row(self.name), str(item))
        if row is None or not (live := engine.items.rows[row])["count"]:
            return None
        count, total, score, steadiness = (
            live[each].item() for each in ("count", "total", "score", "steadiness")
        )
        found, scores = LiveItem(count, total / count, score, steadiness), self._live_scores(row)
        found.score, found.low, found.high = (None if math.isnan(each) else each for each in scores)
        return found

    def scores(self, methods: str | Sequence[str] = (), by: By = "item") -> Scores:
        """Run a batch pass. With `methods`, only they run, and the first decides."""
        scores = score_board(self._current(), self.name, as_names(methods))
        if self._live and not methods:
            self._live.renew(self.name, scores.verdict)
        return replace(gather([scores]), by=by)

    def _live_scores(self, row: int) -> list[float]:
        """The deciding method runs whenever enough has changed, which on average costs a constant time."""
        if self._live is None:
            self._live = LiveScores(self._engine)
            self._live.start()
        self._live.catch_up()
        if self._live.is_stale(self.name):
            self._live.renew(self.name)
        scores: list[float] = self._live.read(np.array([row]))[:, 0].tolist()
        return scores

    def _checked(self, given: Mapping[str, Any] | Event) -> Event:
        """By way of JSON, so that exactly what the stream takes is taken."""
        _, event = encode_event(given)
        if str(event.board) not in (self.name, DEFAULT_BOARD):
            raise InputError(f"it is for the board {event.board!r}, and this is {self.name!r}")
        if why := event_misfit(self.name, self.definition, event):
            hint = ": give it a scale, such as Board('1:5:1'), for ratings" * (not self.definition.scale)
            raise InputError(why.reason + hint)
        return event

    def _queue(self, events: list[Event]) -> None:
        for event in events:
            event.board, event.time = (
                self.name,
                self._clock if event.time is None else unix_seconds(event.time),
            )
            self._clock = max(self._clock, event.time)
        self._waiting += events
        if len(self._waiting) >= EVENTS_AT_ONCE:
            self._current()

    def _commanded(self) -> Engine:
        """As on the stream, the live score needs a pass after a command."""
        self._live = None
        return self._current()

    def _current(self) -> Engine:
        if self._waiting:
            self._engine.apply(Batch.of(self._waiting, UNDATED))
            self._waiting = []
        return self._engine
