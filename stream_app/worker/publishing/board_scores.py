"""One board's keys on the scores topic."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from reputation.engine import Engine
from reputation.engine.roster import Roster
from reputation.kernels.arrays import Ints, portions
from reputation.scoring.passes import Columns
from state.scoreboard.layout import Subject
from stream_app.worker.publishing.output_partition import OutputPartition
from stream_app.worker.publishing.published import Published, score_updates
from stream_app.worker.publishing.recall import Recalled

ROWS_PER_SEND = 250
"""It is small, because the live path waits while they are made into Python objects."""


class Change(NamedTuple):
    """What is to be sent of a board's items, or of its raters."""

    subject: Subject
    keys: Ints
    columns: Columns
    moved: Ints
    """Places among `keys` and `columns`."""
    gone: Ints
    """Keys."""


class BoardScores:
    def __init__(self, board: str, engine: Engine, output: OutputPartition) -> None:
        self._board, self._engine, self._output = board, engine, output
        self.rosters: dict[Subject, Roster] = {"item": engine.items, "rater": engine.raters}
        self.published: dict[Subject, Published] = {}

    def start_from(self, recalled: Recalled | None) -> None:
        """With nothing recalled, any of the board's keys may be on the topic, with any value."""
        for subject, roster in self.rosters.items():
            keys = roster.on_board(self._engine.boards.find(self._board) or 0)
            if recalled:
                keys = recalled[subject].among(keys)
            self.published[subject] = Published(keys, recalled[subject].columns(keys) if recalled else {})

    async def send(self, *changes: Change) -> None:
        """A small board's changes all go in one request."""
        messages = chain.from_iterable(chain.from_iterable(map(self._messages, changes)))
        while some := list(islice(messages, ROWS_PER_SEND)):
            (keys, updates), version = zip(*some, strict=True), self._output.next_version()
            for update in filter(None, updates):
                update.version = version
            await self._output.publish(version, keys, updates)

    def _messages(self, change: Change) -> Iterator[Iterator[tuple[Any, Any]]]:
        board, subject, roster = self._board, change.subject, self.rosters[change.subject]
        for rows in portions(change.moved, ROWS_PER_SEND):
            ids = roster.ids(change.keys.take(rows))
            updates = score_updates(
                board, subject, ids, {name: each.take(rows) for name, each in change.columns.items()}
            )
            yield zip([(board, subject, each) for each in ids], updates, strict=True)
        for keys in portions(change.gone, ROWS_PER_SEND):
            yield (((board, subject, each), None) for each in roster.ids(keys))
