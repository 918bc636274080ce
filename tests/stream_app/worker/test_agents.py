"""The Faust app in this process, on real Kafka and Redis."""

import asyncio
import importlib
import os
import weakref
from contextlib import asynccontextmanager, suppress
from unittest.mock import patch

import pytest

import stream_app.app
from reputation.engine import Engine
from state.journal import Journal, read_head
from state.position import Fingerprint
from stream_app.admin.control import open_control
from stream_app.ledger.records import Ban, Delete
from stream_app.worker.process import STOP_SECONDS
from stream_app.worker.publishing.board_pass import BoardPass
from stream_app.worker.runtime.channels import BatchChannel, DueBoard, LedgerEntries
from tests.support.deployment import PATIENCE_SECONDS

RATING = {"rater": "ann", "item": "alien", "value": 4}


@pytest.fixture
def deployment(deployment):
    deployment.overrides |= {
        "default_scale": "1:5:1",
        "partitions": 1,
        "metrics_port": 0,
        "session_seconds": 60,
    }
    return deployment


@asynccontextmanager
async def agents(deployment):
    """Yields the owner, and a queue of the errors that would stop the process."""

    async def report_crash():
        await app.wait_until_stopped()
        errors.put_nowait(app.crash_reason)

    with patch.dict(os.environ, deployment.environment()):
        app, errors = importlib.reload(stream_app.app).app, asyncio.Queue()
    async with asyncio.timeout(PATIENCE_SECONDS), app:
        app.add_future(report_crash())
        yield app.owner, errors


async def rate(deployment, *events):
    places = await asyncio.to_thread(deployment.produce, events)
    async with open_control(deployment.settings) as control:
        await control.settle({"default": dict(places)})


async def test_only_scores_that_moved_are_published_again(deployment):
    crowd = [{"rater": rater, "item": item, "value": 4} for rater in range(200) for item in "ab"]
    async with agents(deployment) as (_, errors):
        await rate(deployment, *crowd)
        before = len(deployment.messages("scores"))
        await rate(deployment, crowd[0])
        assert len(deployment.messages("scores")) == before
        await rate(deployment, {"rater": "new", "item": "a", "value": 4})
        keys = {message.key() for message in deployment.messages("scores")[before:]}
        assert errors.empty()
    assert {b'["default","item","a"]', b'["default","rater","new"]'} <= keys
    assert b'["default","item","b"]' not in keys


async def test_a_command_does_not_wait_for_the_passes_that_were_due_before_it(deployment, monkeypatch):
    """The other boards' passes get one turn in all, and then never end."""
    run, turns, queued, last = BoardPass.run, asyncio.Semaphore(0), asyncio.Queue(), None

    async def run_in_turn(board_pass, frozen):
        if frozen.summary.board != last:
            await turns.acquire()
        await run(board_pass, frozen)

    async def put_and_tell(channel, message, put=BatchChannel.put):
        await put(channel, message)
        if isinstance(message, DueBoard):
            queued.put_nowait(message.board)

    monkeypatch.setattr(BoardPass, "run", run_in_turn)
    monkeypatch.setattr(BatchChannel, "put", put_and_tell)
    async with agents(deployment), open_control(deployment.settings) as control:
        deployment.produce([RATING | {"board": f"b{number}"} for number in range(50)])
        *_, last = [await queued.get() for _ in range(50)]
        ban = asyncio.create_task(control.give(Ban(last, "ann")))
        assert await queued.get() == last
        turns.release()
        assert (await ban).count == 0


async def test_an_error_in_the_board_agent_stops_the_worker_and_commits_nothing(
    deployment, store, monkeypatch
):
    apply = Engine.apply

    def apply_and_fail(*arguments):
        apply(*arguments)
        raise MemoryError

    async with agents(deployment) as (_, errors):
        await rate(deployment, RATING)
        before = (await read_head(store, 0)).position.watermarks
        monkeypatch.setattr(Engine, "apply", apply_and_fail)
        deployment.produce([RATING | {"rater": "bo"}])
        assert isinstance(await errors.get(), MemoryError)
        await asyncio.sleep(1)
    engine, position = await Journal(store, 0, epoch=99).open()
    assert (engine.ratings.size, position.watermarks) == (1, before)


async def test_a_partition_is_given_up_even_if_a_library_swallows_the_cancellation(deployment, monkeypatch):
    open_journal, loading = Journal.open, asyncio.Event()

    async def deaf_to_cancellation(journal):
        loading.set()
        with suppress(asyncio.CancelledError):
            await asyncio.Future()
        return await open_journal(journal)

    monkeypatch.setattr(Journal, "open", deaf_to_cancellation)
    async with agents(deployment) as (owner, _):
        await loading.wait()
        monkeypatch.setattr(Journal, "open", open_journal)
        owner.own(set())
        await asyncio.sleep(2)
        assert not owner.shards
        owner.own({0})
        await rate(deployment, RATING)


async def test_a_partition_that_is_given_up_frees_its_memory(deployment):
    async with agents(deployment) as (owner, _):
        await rate(deployment, RATING)
        engine = weakref.ref(owner.shards[0].replica.engine)
        owner.own(set())
        await asyncio.sleep(3)
        assert engine() is None


async def test_a_message_that_outlives_its_lease_is_not_applied(deployment):
    async with agents(deployment) as (owner, errors):
        await rate(deployment, RATING)
        lease = owner.shards[0].lease
        owner.own(set())
        await asyncio.sleep(1)
        owner.own({0})
        await rate(deployment, RATING)
        late = LedgerEntries(lease, [(Fingerprint(99, 0), Delete("default"))], asyncio.Event())
        await stream_app.app.app.ledger.put(late)
        await late.applied.wait()
        assert owner.shards[0].replica.engine.size("default") == 1 and errors.empty()


@pytest.mark.parametrize("started", [True, False])
async def test_sigterm_stops_a_worker_cleanly_and_at_once(deployment, started):
    (worker := deployment.new_worker()).launch()
    while ("ready at" if started else "metrics at") not in worker.log.read_text():
        assert worker.running
        await asyncio.sleep(0.02)
    worker.stop(patience=STOP_SECONDS - 1)
    assert worker.exit_code == 0
    assert all(" INFO " in line for line in worker.log.read_text().splitlines())
