"""One board's batch pass: take a snapshot, run the methods, publish what moved, and store the scores."""

import asyncio
import logging
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from reputation.engine.roster import Roster
from reputation.kernels.arrays import Ints, portions
from reputation.model.definition import Definition
from reputation.model.snapshot import Rankings, Ratings
from reputation.scoring.passes import Verdict, run_pass
from state.journal import Journal
from state.scoreboard import write
from state.scoreboard.layout import Subject, Summary
from stream_app.ledger.replica import Replica
from stream_app.worker.publishing.output_partition import OutputPartition
from stream_app.worker.publishing.published import Published, known_ranges, score_updates
from stream_app.worker.runtime import metrics

log = logging.getLogger(__name__)

ROWS_PER_SEND = 250
IDS_AT_ONCE = 10_000
"""Both are small, because the live path waits while either is made into Python objects."""


class FrozenBoard(NamedTuple):
    snapshot: Callable[[], Ratings | Rankings]
    summary: Summary
    """Its counts and notes are filled in by the pass."""


class BoardPass:
    """Remembers, from one pass to the next, what has been published."""

    def __init__(self, board: str, replica: Replica, journal: Journal, output: OutputPartition) -> None:
        self._board, self._replica, self._journal, self._output = board, replica, journal, output
        self._rosters: dict[Subject, Roster] = {"item": replica.engine.items, "rater": replica.engine.raters}
        self._definition: Definition | None = None
        self._published: dict[Subject, Published] = {}
        self.afresh = True
        """Whether the next pass publishes everything whether or not it has moved."""

    def freeze(self) -> FrozenBoard | None:
        """Call this while the engine is at rest. A deleted board gives None."""
        engine, board = self._replica.engine, self._board
        definition = engine.boards.definition(board)
        if self.afresh or definition != self._definition:
            row = engine.boards.find(board) or 0
            self._published = {name: Published(each.on_board(row)) for name, each in self._rosters.items()}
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
        return FrozenBoard(engine.freeze(board), summary)

    async def run(self, frozen: FrozenBoard | None) -> None:
        """Kafka comes first, so that whoever sees the scores in Redis can rely on the topic too."""
        store, epoch = self._journal.store, self._journal.epoch
        if frozen is None:
            for subject, published in self._published.items():
                await self._send_tombstones(subject, published.advance(np.zeros(0, int), {}, {})[1])
            await write.remove(store, self._journal.partition, epoch, self._board)
            return
        verdict, sections, changes = await asyncio.to_thread(self._compute, *frozen)
        for subject, (moved, gone) in changes.items():
            await self._send_updates(subject, moved, verdict)
            await self._send_tombstones(subject, gone)
        frozen.summary.seconds = time.time() - frozen.summary.time
        await write.replace(store, epoch, frozen.summary, sections)

    def _compute(
        self, finish_snapshot: Callable[[], Ratings | Rankings], summary: Summary
    ) -> tuple[Verdict, write.Sections, dict[Subject, tuple[Ints, Ints]]]:
        """The part that runs off the event loop. Of the engine it reads only ids, which never change."""
        snapshot = finish_snapshot()
        verdict = run_pass(snapshot, summary.definition)
        for method, error in verdict.failures.items():
            log.error("the method %s failed on board %r", method, self._board, exc_info=error)
            metrics.PASS_FAILURES.inc()
        items, raters = snapshot.item_key, snapshot.rater_key
        summary.count, summary.items, summary.raters = len(snapshot.unmerged.rater), len(items), len(raters)
        summary.method, summary.notes = verdict.method, verdict.notes
        sections = write.pack(self._ids("item", items), self._ids("rater", raters), verdict, snapshot)
        item_ranges, rater_ranges = known_ranges(summary.definition, verdict)
        item_changes = self._published["item"].advance(items, verdict.items, item_ranges)
        rater_changes = self._published["rater"].advance(raters, verdict.raters, rater_ranges)
        return verdict, sections, {"item": item_changes, "rater": rater_changes}

    def _ids(self, subject: Subject, keys: Ints) -> pl.Series:
        ids = pl.Series(dtype=pl.String)
        for some in portions(keys, IDS_AT_ONCE):
            ids.append(pl.Series(self._rosters[subject].ids(some), dtype=pl.String))
        return ids

    async def _send_updates(self, subject: Subject, moved: Ints, verdict: Verdict) -> None:
        for rows in portions(moved, ROWS_PER_SEND):
            ids = self._rosters[subject].ids(self._published[subject].keys.take(rows))
            keys, version = [(self._board, subject, each) for each in ids], self._output.next_version()
            updates = score_updates(self._board, subject, ids, rows, verdict, version)
            await self._output.publish(version, keys, updates)

    async def _send_tombstones(self, subject: Subject, gone: Ints) -> None:
        for some in portions(gone, ROWS_PER_SEND):
            keys = [(self._board, subject, each) for each in self._rosters[subject].ids(some)]
            await self._output.publish(self._output.next_version(), keys, [None] * len(keys))
