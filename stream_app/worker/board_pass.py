"""One board's batch pass: take a snapshot, run the methods, publish what moved, and store the scores."""

import asyncio
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from reputation.arrays import Ints, portions
from reputation.definition import Definition
from reputation.engine.roster import Roster
from reputation.passes import Verdict, run_pass
from reputation.snapshot import Rankings, Ratings
from state.journal import Journal
from state.scoreboard import write
from state.scoreboard.layout import Subject, Summary
from stream_app.ledger.replica import Replica
from stream_app.worker.outlet import Outlet
from stream_app.worker.published import Published, item_updates, known_ranges, rater_updates

ROWS_PER_SEND = 250
IDS_AT_ONCE = 10_000
"""Both are small, because the live path waits while either is made into Python objects."""

_NONE = np.zeros(0, int)


class Frozen(NamedTuple):
    snapshot: Callable[[], Ratings | Rankings]
    summary: Summary
    """Its counts and notes are filled in by the pass."""


class _Changes(NamedTuple):
    subject: Subject
    keys: Ints
    moved: Ints
    gone: Ints


class BoardPass:
    """Remembers, from one pass to the next, what has been published."""

    def __init__(self, board: str, replica: Replica, journal: Journal, outlet: Outlet) -> None:
        self._board, self._replica, self._journal, self._outlet = board, replica, journal, outlet
        self._rosters: dict[Subject, Roster] = {"item": replica.engine.items, "rater": replica.engine.raters}
        self._definition: Definition | None = None
        self._published: dict[Subject, Published] = {}
        self.afresh = True
        """Whether the next pass publishes everything whether or not it has moved."""

    def freeze(self) -> Frozen | None:
        """Call this while the engine is at rest. A deleted board gives None."""
        engine, board = self._replica.engine, self._board
        definition = engine.boards.definition(board)
        if self.afresh or definition != self._definition:
            row = engine.boards.find(board) or 0
            self._published = {
                name: Published(roster.on_board(row)) for name, roster in self._rosters.items()
            }
            self._definition, self.afresh = definition, False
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
        return Frozen(engine.freeze(board), summary)

    async def run(self, frozen: Frozen | None) -> None:
        """Kafka comes first, so that whoever sees the scores in Redis can rely on the topic too."""
        store, epoch = self._journal.store, self._journal.epoch
        if frozen is None:
            for subject, published in self._published.items():
                await self._bury(subject, published.advance(_NONE, {}, {})[1])
            await write.remove(store, self._journal.partition, epoch, self._board)
            return
        verdict, sections, changes = await asyncio.to_thread(self._compute, *frozen)
        for each in changes:
            await self._announce(each, verdict)
            await self._bury(each.subject, each.gone)
        frozen.summary.seconds = time.time() - frozen.summary.time
        await write.replace(store, epoch, frozen.summary, sections)

    def _compute(
        self, finish_snapshot: Callable[[], Ratings | Rankings], summary: Summary
    ) -> tuple[Verdict, write.Sections, list[_Changes]]:
        """The part that runs off the event loop. Of the engine it reads only ids, which never change."""
        snapshot = finish_snapshot()
        verdict = run_pass(snapshot, summary.definition)
        summary.count, summary.items, summary.raters = (
            len(snapshot.rater),
            snapshot.n_items,
            snapshot.n_raters,
        )
        summary.method, summary.notes = verdict.method, verdict.notes

        items, raters = snapshot.item_key, snapshot.rater_key
        sections = write.pack(self._ids("item", items), self._ids("rater", raters), verdict, snapshot)
        item_ranges, rater_ranges = known_ranges(summary.definition, verdict)
        changes = [
            _Changes("item", items, *self._published["item"].advance(items, verdict.items, item_ranges)),
            _Changes(
                "rater", raters, *self._published["rater"].advance(raters, verdict.raters, rater_ranges)
            ),
        ]
        return verdict, sections, changes

    def _ids(self, subject: Subject, keys: Ints) -> pl.Series:
        ids = pl.Series(dtype=pl.String)
        for some in portions(keys, IDS_AT_ONCE):
            ids.append(pl.Series(self._rosters[subject].ids(some), dtype=pl.String))
        return ids

    async def _announce(self, changes: _Changes, verdict: Verdict) -> None:
        make: Callable[..., list[Any]] = item_updates if changes.subject == "item" else rater_updates
        for rows in portions(changes.moved, ROWS_PER_SEND):
            ids, version = (
                self._rosters[changes.subject].ids(changes.keys.take(rows)),
                self._outlet.next_version(),
            )
            keys = [(self._board, changes.subject, each) for each in ids]
            await self._outlet.publish(version, keys, make(self._board, ids, rows, verdict, version))

    async def _bury(self, subject: Subject, gone: Ints) -> None:
        for some in portions(gone, ROWS_PER_SEND):
            keys = [(self._board, subject, each) for each in self._rosters[subject].ids(some)]
            await self._outlet.publish(self._outlet.next_version(), keys, [None] * len(keys))
