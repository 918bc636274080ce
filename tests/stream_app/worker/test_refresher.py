"""When boards get their passes, which are real, with the clock, Kafka and Redis stood in for."""

import asyncio
from types import SimpleNamespace
from unittest.mock import AsyncMock, Mock

import pytest
from aiokafka.errors import KafkaError
from redis.exceptions import RedisError

from reputation.events.types import Rating
from state.scoreboard import write
from stream_app.ledger.replica import Replica
from stream_app.worker.publishing import board_pass
from stream_app.worker.publishing import refresher as module
from stream_app.worker.publishing.live import LivePublisher
from stream_app.worker.publishing.refresher import BACKLOG_INTERVALS, Due, Refresher
from tests.support.boards import engine_with
from tests.support.publishing import Clock, RecordedOutput

INTERVAL, BOARD = 5, "default"
QUICK, SLOW = [(BOARD, False)], [(BOARD, True)]
EVERY_KEY = {("item", "alien"), ("rater", "ann"), ("rater", "bo")}


class Bench:
    def __init__(self, monkeypatch):
        self.clock, self.output, self.store = Clock(), RecordedOutput(), AsyncMock()
        monkeypatch.setattr(module, "time", self.clock)
        monkeypatch.setattr(write, "replace", self.store.replace)
        monkeypatch.setattr(write, "remove", self.store.remove)
        self.engine = engine_with([Rating("ann", "alien", 5), Rating("bo", "alien", 2)])
        journal = SimpleNamespace(store=None, partition=0, epoch=1)
        lock = asyncio.Lock()
        (live := LivePublisher(self.engine, lock, RecordedOutput(), None)).start()
        self.refresher = Refresher(INTERVAL, journal, Replica(self.engine), lock, self.output, live)

    async def tick(self, after=0, behind=False):
        """What the periodic agent and a pass agent do. Returns what was due."""
        self.clock.now += after
        due = [(board, is_slow) for board, is_slow, *_ in self.refresher.take_due(behind)]
        for board, _ in due:
            await self.refresher.refresh(board)
        return due


@pytest.fixture
async def bench(monkeypatch):
    """Just after the board's first pass."""
    bench = Bench(monkeypatch)
    bench.refresher.republish()
    assert await bench.tick() == QUICK and bench.output.take().keys() == EVERY_KEY
    return bench


async def test_nothing_is_due_before_the_shard_has_caught_up(monkeypatch):
    bench = Bench(monkeypatch)
    bench.refresher.hurry(BOARD)
    assert await bench.tick(after=60) == []


async def test_a_board_is_due_once_it_has_changed_and_the_interval_is_over(bench):
    bench.refresher.mark([BOARD, "undeclared"])
    assert await bench.tick(after=INTERVAL - 1) == []
    bench.refresher.mark([BOARD])
    assert bench.refresher.waiting() == {BOARD: bench.clock.now - (INTERVAL - 1)}
    assert await bench.tick(after=1) == QUICK
    assert await bench.tick(after=60) == [] and bench.refresher.waiting() == {}


async def test_a_backlog_delays_a_pass_but_not_for_ever(bench):
    bench.refresher.mark([BOARD])
    assert await bench.tick(after=BACKLOG_INTERVALS * INTERVAL, behind=True) == []
    assert await bench.tick(after=1, behind=True) == QUICK


async def test_a_command_waits_for_neither_the_interval_nor_a_backlog(bench):
    bench.refresher.hurry(BOARD)
    assert await bench.tick(behind=True) == QUICK
    bench.refresher.mark([BOARD])
    assert await bench.tick() == []


async def test_a_command_takes_a_board_out_of_its_place_in_the_queue(bench):
    bench.refresher.mark([BOARD])
    bench.clock.now += INTERVAL
    assert list(bench.refresher.take_due(False)) == [Due(BOARD, False, False)]
    bench.refresher.hurry(BOARD)
    assert list(bench.refresher.take_due(False)) == [Due(BOARD, False, True)]
    for _ in range(2):
        await bench.refresher.refresh(BOARD)
    assert bench.store.replace.call_count == 2 and bench.refresher.waiting() == {}


async def test_a_change_during_a_pass_gets_a_pass_of_its_own_afterwards(bench):
    def change(*arguments):
        bench.refresher.hurry(BOARD)
        during.append(list(bench.refresher.take_due(False)))

    during, bench.store.replace.side_effect = [], change
    bench.refresher.hurry(BOARD)
    assert [await bench.tick(), await bench.tick()] == [QUICK, QUICK] and during == [[], []]


async def test_a_slow_board_rests_as_long_as_it_ran_and_queues_apart(bench):
    def take_a_minute(*arguments):
        bench.clock.now += 60

    bench.store.replace.side_effect = take_a_minute
    bench.refresher.hurry(BOARD)
    await bench.tick()
    bench.refresher.mark([BOARD])
    assert [await bench.tick(after=59), await bench.tick(after=1)] == [[], SLOW]


async def test_a_large_board_queues_apart_from_the_start(bench, monkeypatch):
    monkeypatch.setattr(module, "LARGE_ROWS", 1)
    bench.refresher.hurry(BOARD)
    assert await bench.tick() == SLOW


async def test_a_pass_that_fails_is_shown_and_tried_again_afresh(bench, monkeypatch):
    changed_at = bench.clock.now
    with monkeypatch.context() as patch:
        patch.setattr(board_pass, "run_pass", Mock(side_effect=ArithmeticError("a method broke")))
        bench.refresher.mark([BOARD])
        await bench.tick(after=INTERVAL)
    assert bench.refresher.failures == {BOARD: "ArithmeticError: a method broke"}
    assert bench.refresher.waiting() == {BOARD: changed_at} and bench.store.replace.call_count == 1
    assert [await bench.tick(), await bench.tick(after=INTERVAL)] == [[], QUICK]
    assert bench.refresher.failures == {} and bench.output.take().keys() == EVERY_KEY


async def test_redis_being_away_is_shown_and_retried_but_an_error_from_kafka_stops_the_worker(bench):
    bench.store.replace.side_effect = RedisError
    bench.refresher.hurry(BOARD)
    await bench.tick()
    assert bench.refresher.failures.keys() == bench.refresher.unstored.keys() == {BOARD}
    assert BOARD in bench.refresher.waiting()
    bench.output.publish = AsyncMock(side_effect=KafkaError)
    bench.refresher.republish()
    with pytest.raises(KafkaError):
        await bench.tick(after=INTERVAL)


async def test_scores_that_have_not_moved_go_out_again_only_when_asked(bench):
    bench.refresher.hurry(BOARD)
    assert await bench.tick() == QUICK and bench.output.take() == {}
    bench.refresher.republish()
    assert await bench.tick(after=INTERVAL) == QUICK and bench.output.take().keys() == EVERY_KEY


async def test_a_deleted_board_gets_tombstones_before_its_scoreboard_goes(bench):
    sent_before = []
    bench.store.remove.side_effect = lambda *arguments: sent_before.append(bench.output.take())
    bench.engine.delete_board(BOARD)
    bench.refresher.hurry(BOARD)
    await bench.tick()
    assert sent_before == [dict.fromkeys(EVERY_KEY)]
