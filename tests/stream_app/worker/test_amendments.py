"""A large board between its passes, on real Redis, with the clock and Kafka stood in for."""

import asyncio
from types import SimpleNamespace

import numpy as np
import pytest
from redis.exceptions import RedisError

from reputation.events.types import Rating, Retraction
from reputation.live import scores as live_scores
from reputation.methods import METHODS
from reputation.model.batch import Batch
from reputation.model.definition import Definition
from reputation.scoring.passes import ranks
from reputation.scoring.rows import item_rows
from state.journal import journal_key
from state.scoreboard import amending, queries, rebuild
from state.scoreboard.read import read, read_summary
from state.scoreboard.tables import read_table
from stream_app.ledger.replica import Replica
from stream_app.worker.publishing import amendment, board_pass
from stream_app.worker.publishing import refresher as module
from stream_app.worker.publishing.live import LivePublisher
from stream_app.worker.publishing.refresher import LONGEST_DEFERRAL, Refresher
from tests.support.boards import STARS, engine_with, random_ratings, verdict_by_id
from tests.support.publishing import Clock, RecordedOutput

INTERVAL, BOARD = 5, "default"
RATINGS = [Rating(*each, time=1) for each in random_ratings(0, raters=60, items=40, count=600)]
RATINGS += [Rating(f"r{number}", f"lone{number}", 3, time=1) for number in range(6)]


class Bench:
    def __init__(self, store, clock, method):
        self.store, self.clock, self.output, self.topic = store, clock, RecordedOutput(), {}
        self.engine, lock = engine_with(RATINGS, Definition(STARS, method)), asyncio.Lock()
        self.live = LivePublisher(self.engine, lock, RecordedOutput(), None)
        self.live.start()
        journal = SimpleNamespace(store=store, partition=0, epoch=1)
        self.refresher = Refresher(INTERVAL, journal, Replica(self.engine), lock, self.output, self.live)

    def apply(self, *events):
        assert self.engine.apply(Batch.of(events, arrival=self.clock.now)) == []
        self.live.scores.read(self.engine.items.moved.take())
        self.refresher.mark([BOARD])

    async def tick(self, after=INTERVAL, behind=False):
        """Returns what was done."""
        self.clock.now += after
        due = list(self.refresher.take_due(behind))
        for each in due:
            await (self.refresher.amend if each.amend else self.refresher.refresh)(BOARD)
        self.sent = self.output.take()
        self.topic |= self.sent
        return ["amendment" if each.amend else "pass" for each in due]

    async def ask(self, query, *arguments):
        return await read(self.store, BOARD, lambda reader: query(reader, *arguments))

    async def page(self, by, start, size):
        return item_rows(*await self.ask(lambda reader: reader.page("item", by, start, size)))

    async def assert_consistent(self):
        """Every way of reading the items gives the same, and the counts and means are the engine's."""
        table, (exact, _) = await read_table(self.store, BOARD, "item"), verdict_by_id(self.engine)
        ids, summary = table["item"].to_list(), await read_summary(self.store, BOARD)
        assert dict(zip(ids, table["count"], strict=True)) == exact["count"]
        assert dict(zip(ids, table["mean"], strict=True)) == pytest.approx(exact["mean"])
        assert (summary.items, summary.count) == (len(ids), table["count"].sum())
        assert table["rank"].to_list() == ranks(table["score"].to_numpy()).tolist()
        rows = {id_: await self.ask(queries.item, id_) for id_ in ids}
        assert [(row.rank, row.score) for row in rows.values()] == table.select("rank", "score").rows()
        for by in ("score", *METHODS["ratings"]):
            order = table.sort(by, "item", descending=[True, False], nulls_last=True)["item"]
            pages = [row for start in range(0, len(ids) + 7, 7) for row in await self.page(by, start, 7)]
            assert pages == [rows[each] for each in order]
        on_topic = {id_: each for (subject, id_), each in self.topic.items() if subject == "item" and each}
        assert {id_: each.count for id_, each in on_topic.items()} == exact["count"]
        assert all(abs(each.score - rows[id_].score) <= 0.004 for id_, each in on_topic.items())
        for text in ("lone", "new", "EW"):
            found = await self.ask(queries.search, "item", text, 100)
            assert sorted(found.ids) == sorted(each for each in ids if text.lower() in each)
        for id_, row in rows.items():
            found = await self.ask(queries.explanation, id_)
            assert found.item == row and sum(bar.count for bar in found.spread) == row.count
            assert found.mean + sum(each.effect for each in found.reasons) == pytest.approx(
                row.score, abs=0.02
            )


@pytest.fixture
async def bench(store, monkeypatch, request):
    """Just after the first pass of a board that counts as large, however much changes."""
    monkeypatch.setattr(module, "time", clock := Clock())
    monkeypatch.setattr(board_pass, "LARGE_ROWS", 100)
    monkeypatch.setattr(module, "ROWS_PER_SECOND_DEFERRED", 0.1)
    monkeypatch.setattr(live_scores, "MOST_CHANGED", 10)
    monkeypatch.setattr(amending, "ITEMS_PER_ENTRY", 4)
    await store.redis.hset(journal_key(store, 0), "epoch", 1)
    await rebuild.finish(store, 0, 1, 1, await store.server_id())
    bench = Bench(store, clock, getattr(request, "param", None))
    bench.refresher.republish()
    assert await bench.tick() == ["pass"]
    return bench


@pytest.mark.parametrize("bench", ["calibrated", "mean", "mizzaro"], indirect=True)
async def test_every_reader_sees_the_same_items_as_they_change_come_and_go(bench):
    random = np.random.default_rng(1)
    items = [f"{kind}{number}" for kind in ("i", "lone", "new") for number in range(6)]
    for _ in range(4):
        for item in random.choice(items, 10).tolist():
            rater = f"r{item[-1]}"
            gone = random.random() < 0.4
            bench.apply(Retraction(rater, item) if gone else Rating(rater, item, int(random.integers(2, 5))))
        assert await bench.tick() == ["amendment"]
        await bench.assert_consistent()
    assert await bench.tick(after=LONGEST_DEFERRAL) == ["pass"]
    await bench.assert_consistent()
    assert len(await bench.store.redis.keys(bench.store.key("scores", "*"))) == 1


async def test_only_the_changed_item_is_written_once_an_interval_and_then_nothing_waits(bench):
    bench.apply(Rating("new", "i3", 5))
    assert await bench.tick(after=0) == ["amendment"] and bench.sent.keys() == {("item", "i3")}
    assert bench.refresher.waiting() == {} and await bench.tick(after=1) == []
    bench.apply(Rating("new", "i4", 5))
    assert await bench.tick(after=1) == [] and BOARD in bench.refresher.waiting()
    assert await bench.tick(after=INTERVAL - 2) == ["amendment"] and bench.sent.keys() == {("item", "i4")}


async def test_a_pass_comes_on_a_command_or_once_enough_has_changed(bench, monkeypatch):
    bench.apply(Rating("new", "i3", 5))
    await bench.tick()
    bench.refresher.hurry(BOARD)
    assert await bench.tick(after=0) == ["pass"]
    assert (await bench.ask(queries.item, "i3")).score == verdict_by_id(bench.engine)[0]["score"]["i3"]
    monkeypatch.setattr(live_scores, "MOST_CHANGED", 0.01)
    bench.apply(*(Rating("newer", f"i{item}", 3) for item in range(7)))
    assert await bench.tick() == ["pass"] and await bench.tick(after=LONGEST_DEFERRAL) == []


async def test_a_raid_brings_a_pass_forward_but_not_again_and_again(bench):
    (worst, other), done = await bench.page("mean", 30, 2), []
    for row in (worst, other):
        bench.apply(*(Rating(f"{row.item}-{number}", row.item, 5) for number in range(40)))
        done += await bench.tick()
    assert done == ["pass", "amendment"]
    assert (await bench.ask(queries.item, other.item)).score < other.score + 0.3
    assert await bench.tick() == ["pass"]


async def test_a_backlog_delays_an_amendment_by_no_more_than_it_would_a_pass(bench):
    bench.apply(Rating("new", "i3", 5))
    assert await bench.tick(behind=True) == []
    assert await bench.tick(after=module.BACKLOG_INTERVALS * INTERVAL, behind=True) == ["amendment"]


async def test_the_first_rating_of_the_only_known_item_shows_it_as_known(bench):
    bench.engine.know(BOARD, {"gold": 1.5})
    bench.apply(Rating("new", "gold", 5))
    assert (await bench.tick() + await bench.tick(after=0))[-1] == "pass"
    assert [step.cause for step in (await bench.ask(queries.explanation, "gold")).reasons] == ["known"]


async def test_an_item_that_changes_during_a_pass_does_not_step_back(bench, monkeypatch):
    def run_pass(*arguments, run=board_pass.run_pass):
        asyncio.run_coroutine_threadsafe(change(), loop).result()
        return run(*arguments)

    async def change():
        bench.apply(Rating("new", "i3", 5), Rating("new", "new", 2), Retraction("r0", "lone0"))
        await bench.refresher.amend(BOARD)
        amended.append(await bench.ask(queries.item, "i3"))

    loop, amended = asyncio.get_running_loop(), []
    monkeypatch.setattr(board_pass, "run_pass", run_pass)
    bench.refresher.hurry(BOARD)
    await bench.refresher.refresh(next(bench.refresher.take_due(False)).board)
    counts = {send["item", "i3"].count for send in bench.output.sends if ("item", "i3") in send}
    assert counts == {amended[0].count}
    bench.topic |= bench.output.take()
    await bench.assert_consistent()


@pytest.mark.parametrize("cause", ["a criterion", "too many", "Redis lost them"])
async def test_a_pass_takes_over_when_amending_will_not_do(bench, monkeypatch, cause):
    bench.apply(Rating("new", "i1", 5))
    await bench.tick()
    if cause == "too many":
        monkeypatch.setattr(amendment, "MOST_AMENDED", 1)
    if cause == "Redis lost them":
        await bench.store.redis.delete(max(await bench.store.redis.keys(bench.store.key("scores", "*"))))
    bench.apply(Rating("new", "i2", 5, "plot" if cause == "a criterion" else None))
    done = await bench.tick()
    assert isinstance(bench.refresher.unstored.get(BOARD), RedisError) == (cause == "Redis lost them")
    assert (done + await bench.tick(after=0))[-1] == "pass" and bench.refresher.failures == {}
    assert (await bench.ask(queries.item, "i2")).score == verdict_by_id(bench.engine)[0]["score"]["i2"]
