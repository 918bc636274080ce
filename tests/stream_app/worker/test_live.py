import asyncio
from types import SimpleNamespace

import pytest

from reputation.events.types import Rating, Retraction
from reputation.live.basis import basis_of
from reputation.model.batch import Batch
from reputation.scoring.passes import run_pass
from stream_app.worker.publishing import live
from stream_app.worker.publishing.live import LivePublisher
from tests.support.boards import engine_with
from tests.support.publishing import RecordedOutput


class GatedPacer:
    """Rests for as long as its gate is shut."""

    def __init__(self):
        self.gate = asyncio.Event()
        self.gate.set()

    async def rest(self, updates, took):
        await self.gate.wait()


@pytest.fixture
async def shard():
    engine, lock, output, pacer = engine_with([]), asyncio.Lock(), RecordedOutput(), GatedPacer()
    publisher = LivePublisher(engine, lock, output, pacer)
    publisher.start()
    publisher.republish()

    async def apply(*events):
        assert engine.apply(Batch.of(events, arrival=0)) == []
        publisher.wake()
        await until_idle()

    running = asyncio.create_task(publisher.run())
    yield SimpleNamespace(
        apply=apply, engine=engine, lock=lock, output=output, pacer=pacer, publisher=publisher
    )
    assert not running.done()
    running.cancel()


async def until_idle():
    for _ in range(50):
        await asyncio.sleep(0)


async def test_a_rating_publishes_its_item_and_its_rater_and_nothing_else(shard):
    await shard.apply(Rating("ann", "alien", 5), Rating("cy", "dune", 1))
    first = shard.output.take()
    await shard.apply(Rating("bo", "alien", 2))
    sent = shard.output.take()
    assert sent.keys() == {("item", "alien"), ("rater", "bo")}
    assert (sent["item", "alien"].count, sent["item", "alien"].mean) == (2, 3.5)
    assert sent["item", "alien"].version > first["item", "alien"].version


async def test_what_has_no_rating_left_gets_a_tombstone(shard):
    await shard.apply(Rating("ann", "alien", 5, time=1))
    await shard.apply(Retraction("ann", "alien", time=2))
    assert shard.output.take() == {("item", "alien"): None, ("rater", "ann"): None}


async def test_changes_to_one_key_merge_during_a_pause(shard):
    shard.pacer.gate.clear()
    for rater in "abcd":
        await shard.apply(Rating(rater, "alien", 3))
    shard.pacer.gate.set()
    await until_idle()
    assert [send["item", "alien"].count for send in shard.output.sends] == [1, 4]


async def test_nothing_is_read_while_the_engine_is_being_updated(shard):
    async with shard.lock:
        await shard.apply(Rating("ann", "alien", 5))
        assert not shard.output.sends
    await until_idle()
    assert ("item", "alien") in shard.output.take()


async def test_every_key_goes_out_again_in_portions_behind_what_is_new(shard, monkeypatch):
    monkeypatch.setattr(live, "OWED_PER_SEND", 2)
    await shard.apply(*(Rating("ann", item, 3, time=1) for item in "abcde"), Retraction("ann", "e", time=2))
    old = shard.output.take()
    shard.publisher.republish()
    await shard.apply(Rating("bo", "new", 3))
    new, *portions = shard.output.sends
    assert new.keys() == {("item", "new"), ("rater", "bo")} and len(portions) == 3
    again = shard.output.take()
    assert again.keys() == old.keys() | new.keys() and again["item", "e"] is None


async def test_an_item_goes_out_again_once_if_a_pass_moves_its_score(shard, monkeypatch):
    async def run_a_pass():
        shard.publisher.scores.freeze("default")
        snapshot = shard.engine.snapshot("default")
        verdict = run_pass(snapshot, shard.engine.boards.definition("default"))
        shard.publisher.adopt("default", basis_of(snapshot, verdict))
        await until_idle()
        return verdict.items

    monkeypatch.setattr(live, "GATHER_SECONDS", 0)
    await shard.apply(Rating("ann", "alien", 5), Rating("bo", "alien", 4), Rating("bo", "dune", 1))
    before = shard.output.take()
    assert before["item", "dune"].low <= before["item", "dune"].score < before["item", "alien"].score
    items, sent = await run_a_pass(), shard.output.take()
    assert sent.keys() == {("item", "alien"), ("item", "dune")}
    for name in ("score", "low", "high"):
        assert [getattr(sent["item", each], name) for each in ("alien", "dune")] == items[name].tolist()
    await run_a_pass()
    assert shard.output.take() == {}
