"""One board's batch pass: take a snapshot, run the methods, publish what moved, and store the scores.

A large board's scores are then amended with the items that change, even while its next pass runs.
"""

import asyncio
import logging
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from reputation.kernels.arrays import Ints, portions
from reputation.live.basis import Basis, basis_of
from reputation.model.definition import Definition
from reputation.model.snapshot import Rankings, Ratings
from reputation.scoring.passes import Columns, Verdict, run_pass
from state.journal import Journal
from state.scoreboard import write
from state.scoreboard.amending import Amender
from state.scoreboard.layout import Scoreboard, Subject, Summary
from stream_app.ledger.replica import Replica
from stream_app.worker.publishing.amendment import Amendment, amendment_of, can_amend
from stream_app.worker.publishing.board_scores import BoardScores, Change
from stream_app.worker.publishing.live import LivePublisher
from stream_app.worker.publishing.output_partition import OutputPartition
from stream_app.worker.publishing.published import known_ranges
from stream_app.worker.publishing.recall import Recalled
from stream_app.worker.runtime import metrics

log = logging.getLogger(__name__)

LARGE_ROWS = 50_000
"""A pass over fewer takes under a tenth of a second, so such a board has one every time."""
FEW_IDS, IDS_AT_ONCE = 1000, 10_000
"""The live path waits while so many are made into Python objects."""


class FrozenBoard(NamedTuple):
    snapshot: Callable[[], Ratings | Rankings]
    summary: Summary
    """Its counts and notes are filled in by the pass."""


class _Outcome(NamedTuple):
    item_keys: Ints
    items: Columns
    item_ranges: dict[str, float]
    raters: Change
    sections: write.Sections
    amender: Amender | None


class BoardPass:
    """Remembers, from one pass to the next, what has been published."""

    def __init__(
        self, board: str, replica: Replica, lock: asyncio.Lock, journal: Journal, output: OutputPartition,
        live: LivePublisher,
    ) -> None:  # fmt: skip
        self._board, self._replica, self._engine, self._lock = board, replica, replica.engine, lock
        self._journal, self._live, self._topic = journal, live, BoardScores(board, replica.engine, output)
        self._definition: Definition | None = None
        self._stored: tuple[Scoreboard, Amender] | None = None
        self._writing = asyncio.Lock()
        """A pass and an amendment take turns with the board's items."""
        self.is_large = False
        """Whether its latest pass has found it worth amending."""
        self.afresh = True
        """Whether the next pass publishes everything whether or not it has moved."""

    @property
    def can_amend(self) -> bool:
        stored = None if self.afresh else self._stored
        return stored is not None and can_amend(self._engine, self._live.scores, stored[0].summary)

    @property
    def is_writing(self) -> bool:
        return self._writing.locked()

    def stop_amending(self) -> None:
        self._stored = None

    def start_from(self, recalled: Recalled | None) -> None:
        self._topic.start_from(recalled)
        self._definition, self._stored, self.afresh = self._engine.boards.definition(self._board), None, False

    def freeze(self) -> FrozenBoard | None:
        """Call this while the engine is at rest. A deleted board gives None."""
        engine, board = self._engine, self._board
        definition = engine.boards.definition(board)
        if self.afresh or definition != self._definition:
            self.start_from(None)
        if definition is None:
            return None
        summary = Summary(
            board=board,
            definition=definition,
            count=0,
            items=0,
            raters=0,
            replaced=engine.replaced(board),
            banned=len(engine.banned(board)),
            partition=self._journal.partition,
            offset=self._replica.position.offset,
            time=time.time(),
        )
        self._live.scores.freeze(board)
        return FrozenBoard(engine.freeze(board), summary)

    async def run(self, frozen: FrozenBoard | None) -> None:
        """Kafka comes first, so that whoever sees the scores in Redis can rely on the topic too."""
        if frozen is None:
            await self._remove()
            return
        outcome = await self._score(frozen)
        self.is_large = outcome.amender is not None
        if self.is_large:  # There may be millions, and amendments need not wait for them.
            await self._topic.send(outcome.raters)
        async with self._writing:
            self._stored = None
            await self._store(frozen.summary, outcome, *([] if self.is_large else [outcome.raters]))

    async def amend(self) -> None:
        """If only a pass will do, `can_amend` is then false. After an error, call `stop_amending`."""
        async with self._writing:
            if not (stored := self._stored):
                return
            scoreboard, amender = stored
            amendment = await self._amendment(scoreboard.summary, amender, since_pass=False)
            amended = amendment and (await self._add(amendment, scoreboard), amender)
            self._stored = amended if self._stored else None  # A pass may have started afresh meanwhile.

    async def _score(self, frozen: FrozenBoard) -> _Outcome:
        """The live scores go on from the pass at once, whatever becomes of Kafka and Redis."""
        try:
            outcome, basis = await asyncio.to_thread(self._compute, *frozen)
            if basis:
                async with self._lock:
                    self._live.adopt(self._board, basis)
        finally:
            self._live.scores.abandon(self._board)
        return outcome

    async def _store(self, summary: Summary, outcome: _Outcome, *unsent: Change) -> None:
        """Items that have changed since the snapshot go out as they are now, so that none steps back."""
        keys, amender, published = outcome.item_keys, outcome.amender, self._topic.published["item"]
        amendment = await self._amendment(summary, amender, since_pass=True) if amender else None
        moved, gone = published.advance(keys, outcome.items, outcome.item_ranges)
        if amendment:
            newer = amendment.change.keys
            moved, gone = moved[~np.isin(keys[moved], newer)], np.setdiff1d(gone, newer)
        await self._topic.send(Change("item", keys, outcome.items, moved, gone), *unsent)
        seconds = time.time() - summary.time
        if amendment:
            await self._send(amendment)
            summary = amendment.summary
        summary.seconds, entries = seconds, amendment.entries if amendment else []
        scoreboard = await write.replace(
            self._journal.store, self._journal.epoch, summary, outcome.sections, entries
        )
        self._stored = (scoreboard, amender) if amendment and amender else None

    async def _amendment(self, summary: Summary, amender: Amender, since_pass: bool) -> Amendment | None:
        async with self._lock:
            return amendment_of(self._engine, self._live.scores, summary, amender, since_pass)

    async def _send(self, amendment: Amendment) -> None:
        self._topic.published["item"].amend(amendment.change.keys, amendment.change.columns)
        await self._topic.send(amendment.change)

    async def _add(self, amendment: Amendment, scoreboard: Scoreboard) -> Scoreboard:
        if not amendment.entries:
            return scoreboard
        await self._send(amendment)
        store, epoch = self._journal.store, self._journal.epoch
        return await write.amend(store, epoch, scoreboard, amendment.summary, amendment.entries)

    async def _remove(self) -> None:
        nothing = np.zeros(0, int)
        async with self._writing:
            for subject, published in self._topic.published.items():
                await self._topic.send(Change(subject, nothing, {}, *published.advance(nothing, {}, {})))
            await write.remove(self._journal.store, self._journal.partition, self._journal.epoch, self._board)

    def _compute(
        self, finish_snapshot: Callable[[], Ratings | Rankings], summary: Summary
    ) -> tuple[_Outcome, Basis | None]:
        """The part that runs off the event loop. Of the engine it reads only ids, which never change."""
        snapshot = finish_snapshot()
        verdict = run_pass(snapshot, summary.definition)
        self._report(verdict)
        items, raters = snapshot.item_key, snapshot.rater_key
        summary.count, summary.items, summary.raters = len(snapshot.unmerged.rater), len(items), len(raters)
        summary.method, summary.notes = verdict.method, verdict.notes
        item_ids = self._ids("item", items)
        sections = write.pack(item_ids, self._ids("rater", raters), verdict, snapshot)
        item_ranges, rater_ranges = known_ranges(summary.definition, verdict)
        rater_changes = self._topic.published["rater"].advance(raters, verdict.raters, rater_ranges)
        basis = amender = None
        if snapshot.kind == "ratings":
            basis = basis_of(snapshot, verdict)
            amender = Amender(sections, item_ids, snapshot.scale) if summary.count > LARGE_ROWS else None
        change = Change("rater", raters, verdict.raters, *rater_changes)
        return _Outcome(items, verdict.items, item_ranges, change, sections, amender), basis

    def _report(self, verdict: Verdict) -> None:
        for method, error in verdict.failures.items():
            log.error("the method %s failed on board %r", method, self._board, exc_info=error)
            metrics.PASS_FAILURES.inc()

    def _ids(self, subject: Subject, keys: Ints) -> write.Ids:
        if len(keys) <= FEW_IDS:
            return self._topic.rosters[subject].ids(keys)
        ids = pl.Series(dtype=pl.String)
        for some in portions(keys, IDS_AT_ONCE):
            ids.append(pl.Series(self._topic.rosters[subject].ids(some), dtype=pl.String))
        return ids
