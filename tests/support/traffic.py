"""Keeps events flowing to a deployment, and then checks its outputs against an offline computation."""

import json
import os
import threading
import time
from collections import Counter
from itertools import groupby

import numpy as np
import polars as pl

from reputation.model.admission import decode_batch
from reputation.scoring.offline import gather, score_board
from state.scoreboard.read import read_summaries
from state.scoreboard.tables import read_table
from stream_app.kafka.topics import find_topics
from stream_app.ledger.records import Claim, Events
from stream_app.ledger.replica import Replica
from stream_app.ledger.topic import LedgerTopic
from stream_app.redis_client import open_store
from tests.support.agreement import (
    PUBLISHING_TOLERANCE,
    assert_items_agree,
    assert_live_agrees,
    published_items,
)
from tests.support.boards import STARS
from tests.support.deployment import PATIENCE_SECONDS, eventually_async

RATERS, ITEMS = 40, 12


class Traffic:
    """Ratings, changes, late events, retractions, rankings and a few bad events, with random keys.

    Use it as a context manager. The deployment's default scale must be five stars.
    """

    def __init__(self, deployment, seed=0, boards=20, per_second=500):
        self.deployment, self._boards, self._per_second = deployment, boards, per_second
        self._random = np.random.default_rng(seed)
        # A broker comes back where it was, so the producer need only keep trying.
        patient = {"message.timeout.ms": 0, "metadata.recovery.strategy": "none"}
        self._producer = deployment.producer(**patient)
        self._stop, self._thread = threading.Event(), threading.Thread(target=self._flow)
        self._flowed, self._undelivered = [], []
        self.sent, self.produced = {}, 0
        """Each acknowledged message, by partition and offset."""
        self.confirmed = []
        """The commands that have returned."""

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *error):
        self._stop.set()
        self._thread.join()
        assert self._producer.flush(PATIENCE_SECONDS) == 0
        self.send(self._undelivered)
        on_topic = {
            (each.partition(), each.offset()): each.value() for each in self.deployment.messages("events")
        }
        assert on_topic.items() >= self.sent.items() and set(on_topic.values()) == set(self._flowed)
        self.sent = on_topic  # With any copies whose acknowledgement was lost.

    def send(self, events, **producer_config):
        """Send these now, through a producer of their own."""
        messages = [json.dumps(each).encode() if isinstance(each, dict) else each for each in events]
        self.sent |= zip(self.deployment.produce(messages, **producer_config), messages, strict=True)

    def _flow(self):
        while not self._stop.wait(0.02):
            for _ in range(self._per_second // 50):
                self._flowed.append(message := json.dumps(self.next_event()).encode())
                self._producer.produce(
                    self.deployment.settings.topic("events"),
                    message,
                    os.urandom(4),
                    on_delivery=self.note_delivery,
                )
            self._producer.poll(0)

    def note_delivery(self, error, message):
        if error is None:
            self.sent[message.partition(), message.offset()] = message.value()
        else:
            print(f"the traffic's producer gave up on an event, which is sent again at the end: {error}")
            self._undelivered.append(message.value())

    def next_event(self):
        self.produced += 1
        board, rater, item, roll, delay = self._random.integers(
            [self._boards, RATERS, ITEMS, 100, 2000]
        ).tolist()
        event = {
            "board": f"b{board}",
            "rater": rater,
            "time": self.produced - delay + 1 / (self.produced + 2),
        }
        if roll < 2:
            return event | {"item": item, "value": [None, 9][roll]}
        if roll < 12:
            return event | {"type": "retraction", "item": item}
        if roll < 15:
            return event | {"type": "ranking", "board": "jury", "order": sorted({item, roll, board % 7})}
        return event | {"item": item, "value": min(5, 1 + item % 4 + delay % 3)}

    async def assert_counted_once(self):
        """Wait until Redis and both compacted topics hold what the events that were sent amount to."""
        await eventually_async(self._assert_all_in_ledger)
        entries = await self._ledger_order()
        places = [entry for entry in entries if isinstance(entry, tuple)]
        assert Counter(map(repr, self.confirmed)) <= Counter(map(repr, entries))
        engine, off_scale = self._apply_offline(entries)
        names = engine.boards.names(np.arange(1, engine.boards.size))
        names = [name for name in names if engine.boards.definition(name)]
        scores = gather([score_board(engine, name) for name in names])

        async def agree():
            async with open_store(self.deployment.settings) as store:
                replaced = {summary.board: summary.replaced for summary in await read_summaries(store)}
                assert replaced == {name: engine.replaced(name) for name in names}
                tables = [await read_table(store, name, "item") for name in names]
            assert_items_agree(pl.concat(tables, how="diagonal_relaxed"), scores.items, width=4)
            published = self.deployment.compacted("scores")
            assert_items_agree(published_items(published), scores.items, width=4, slack=PUBLISHING_TOLERANCE)
            raters = {
                (board, "rater", rater): count
                for board, rater, count in scores.raters["board", "rater", "count"].rows()
            }
            assert {key: value["count"] for key, value in published.items() if key[1] == "rater"} == raters
            assert_live_agrees(self.deployment.compacted("live"), engine)
            assert self.deployment.rejected().keys() == off_scale | (self.sent.keys() - set(places))

        await eventually_async(agree)

    def _apply_offline(self, entries):
        """The engine that they lead to, and the places of the events that it rejects."""
        replica, off_scale = Replica(), set()
        for kind, run in groupby(entries, key=type):
            if kind is tuple:
                places = list(run)
                messages = [self.sent[each] for each in places]
                batch, rows, malformed = decode_batch(messages, np.zeros(len(places)), time.time())
                off_scale |= {places[rows[each.row]] for each in replica.engine.apply(batch, STARS)}
                assert not malformed
            else:
                for command in run:
                    replica.apply_command(0, command)
        return replica.engine, off_scale

    async def _assert_all_in_ledger(self):
        assert {entry for entry in await self._ledger_order() if isinstance(entry, tuple)} == {
            place for place, sent in self.sent.items() if b"null" not in sent
        }

    async def _ledger_order(self):
        """The commands, and where each event came from, in the order of their first appearance."""
        settings, entries, seen = self.deployment.settings, [], set()
        ledger = LedgerTopic(settings, (await find_topics(settings, "ledger")).ledger)
        for partition, end in (await ledger.verify({})).items():
            async for _, record in ledger.read_until(partition, end):
                if isinstance(record, Events):
                    places = list(
                        zip(record.batch.source.tolist(), record.batch.offset.tolist(), strict=True)
                    )
                    entries += [place for place in dict.fromkeys(places) if place not in seen]
                    seen.update(places)
                elif not isinstance(record, Claim):
                    entries.append(record)
        return entries
