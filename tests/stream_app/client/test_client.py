import asyncio
import math
import signal
import time
from datetime import UTC, datetime
from types import SimpleNamespace

import numpy as np
import pytest

from stream_app.client import (
    InputError,
    ItemScore,
    LiveItem,
    Rating,
    Removal,
    ReputationError,
    Settings,
    UnconfirmedError,
    clock,
    connect,
    outbox,
)
from stream_app.kafka import clients
from stream_app.stack.process import free_port
from tests.support.faults import freeze


@pytest.fixture
async def client(service):
    async with connect(service.settings) as connected:
        yield connected


async def first(updates, kind):
    async with asyncio.timeout(60):
        async for update in updates:
            if isinstance(update, kind):
                return update
    return None


def counts(service, board):
    return dict(service.table("export", board).select("item", "count").iter_rows())


async def test_many_tasks_rate_at_once_and_each_ones_last_word_stands(client, service):
    async def rate(rater):
        for number in range(5000):
            await client.rate("busy", rater, number % 10, 1)
        await client.send(Rating(rater, item, 5, board="busy") for item in range(10))

    assert (await client.declare("busy", "1:5:1", method="mean")).method == "mean"
    await asyncio.gather(*map(rate, range(6)))
    await client.settle()
    assert service.table("export", "busy").select("count", "score").rows() == [(6, 5.0)] * 10
    assert service.table("board", "busy")["replaced"].item() == 6 * 5000


async def test_ranking_and_retracting(client, service):
    await client.rank("jury", "ann", ["a", ["b", "c"]], list="round-1")
    await client.rank("jury", "ann", ("c", "d"), list=2, time=datetime(2020, 1, 1, tzinfo=UTC))
    await client.rank("jury", np.int64(7), np.array(["d", "a"]))
    await client.retract("jury", "ann", list="round-1")
    await client.settle()
    assert counts(service, "jury") == {"a": 1, "c": 1, "d": 2}


async def test_a_bad_event_is_refused_before_it_is_sent(client, service):
    await client.declare("strict", "1:5:0.5")
    mistakes = {
        "scale 1:5:0.5": lambda: client.rate("strict", "ann", "a", 4.2),
        "which 6 is not on": lambda: client.rate("strict", "ann", "a", 6),
        "finite": lambda: client.rate("strict", "ann", "a", math.nan),
        "got `bool`": lambda: client.rate("strict", "ann", "a", True),
        "got `null`": lambda: client.rate("strict", "ann", "a", None),
        "length >= 1": lambda: client.rate("strict", "", "a", 4),
        "surrogates": lambda: client.rate("strict", "\ud800", "a", 4),
        "cannot hold": lambda: client.rate("strict", object(), "a", 4),
        "timezone": lambda: client.rate("strict", "ann", "a", 4, time=datetime(2020, 1, 1)),
        "past or present": lambda: client.rate("strict", "ann", "a", 4, time=time.time() + 3600),
        "not declared": lambda: client.rate("absent", "ann", "a", 4),
        "holds ratings": lambda: client.rank("strict", "ann", ["a", "b"]),
        "more than once": lambda: client.rank("other", "ann", ["a", ["a", "b"]]),
        "not a string": lambda: client.rank("other", "ann", "abc"),
    }
    for cause, mistake in mistakes.items():
        with pytest.raises(InputError, match=cause):
            await mistake()
    service.run("board", "strict", "--scale", "1:6:0.5")
    await client.rate("strict", "ann", "a", np.float32(6))
    await client.settle()
    assert counts(service, "strict") == {"a": 1}
    assert not service.rejected()


async def test_queued_events_are_sent_when_the_block_fails_and_kafka_alone_is_enough(deployment):
    settings = Settings(**deployment.overrides | {"redis": f"redis://127.0.0.1:{free_port()}"})
    async with connect(settings) as client:
        with pytest.raises(ReputationError, match="check_boards=False"):
            await client.rate("b", "ann", "a", 4)
    with pytest.raises(ZeroDivisionError):
        async with connect(settings, check_boards=False) as client:
            await client.rate("b", "ann", "a", 4)
            await client.rate("b", "ann", "b", 1 / 0)
    assert len(deployment.messages("events")) == 1
    with pytest.raises(ReputationError, match="closed"):
        await client.rate("b", "ann", "a", 4)


async def test_a_silent_broker_is_reported_and_does_not_hang_the_caller(deployment, monkeypatch):
    try:
        with pytest.raises(ReputationError, match="not confirmed the last 2 events"):
            async with asyncio.timeout(30), connect(deployment.settings, check_boards=False) as client:
                await client.rate("b", "ann", "a", 4)
                await client.flush()
                monkeypatch.setattr(outbox, "PATIENCE_SECONDS", 0.5)
                freeze(deployment.stack.kafka)
                await client.send([Rating("bo", "a", 4, board="b")] * 2)
    finally:
        deployment.stack.kafka.signal(signal.SIGCONT)


async def test_sending_the_events_in_doubt_again_undoes_no_later_one(client, service, monkeypatch):
    async def send_but_hear_nothing(*arguments):
        await clients.send_all(*arguments)
        raise TimeoutError

    stopped = time.time() - 1
    await client.declare("resent", "1:5:1")
    with monkeypatch.context() as patched, pytest.raises(UnconfirmedError) as raised:
        patched.setattr(outbox, "send_all", send_but_hear_nothing)
        patched.setattr(clock, "time", SimpleNamespace(time=lambda: stopped))
        async with connect(service.settings) as unlucky:
            await unlucky.send(
                Rating(*each, board="resent") for each in [(1, "a", 1), (1, "a", 2), (1, "b", 3)]
            )
    await client.rate("resent", 1, "b", 5)
    await client.send(reversed(raised.value.events))
    await client.settle()
    assert dict(service.table("export", "resent")["item", "mean"].rows()) == {"a": 2, "b": 5}


async def test_a_subscription_starts_from_the_current_state_and_follows(client):
    await client.declare("followed", "1:5:1")
    for rater in "ann", "bo":
        await client.rate("followed", rater, "alien", 4)
        await client.settle()
    scores, live = client.subscribe("followed"), client.subscribe("followed", "live")
    assert (await first(scores, ItemScore)).count == 2
    assert (await first(live, LiveItem)).mean == 4
    await client.rate("followed", "cy", "up", 1)
    assert (await first(live, LiveItem)).item == "up"
    await client.settle()
    await client.retract("followed", "cy", "up")
    removal = await first(scores, Removal)
    assert (removal.board, removal.subject, removal.id) == ("followed", "item", "up")
