from types import SimpleNamespace

import pytest

from stream_app.worker.runtime import pacer as module
from stream_app.worker.runtime.pacer import BEHIND_SECONDS, LONGEST_PAUSE, UPDATES_PER_SECOND, Pacer
from tests.support.publishing import Clock


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(module, "time", clock := Clock())
    return clock


@pytest.fixture
def pauses(monkeypatch, clock):
    async def sleep(seconds):
        slept.append(seconds)

    monkeypatch.setattr(module, "asyncio", SimpleNamespace(sleep=sleep))
    return (slept := [])


async def test_a_trickle_never_waits(pauses, clock):
    pacer = Pacer()
    for _ in range(1000):
        await pacer.rest(2)
        clock.now += 0.001
    assert pauses == []


async def test_shards_share_one_rate_and_no_pause_passes_the_longest(pauses):
    pacer = Pacer()
    for updates in UPDATES_PER_SECOND // 10, UPDATES_PER_SECOND // 10, 100 * UPDATES_PER_SECOND:
        await pacer.rest(updates)
    assert pauses == pytest.approx([0.1, 0.2, LONGEST_PAUSE])


async def test_idle_time_is_not_saved_up(pauses, clock):
    pacer = Pacer()
    clock.now += 3600
    await pacer.rest(UPDATES_PER_SECOND // 2)
    assert pauses == pytest.approx([0.5])


async def test_a_backlog_holds_live_updates_back_until_it_is_over(pauses, clock):
    pacer = Pacer()
    pacer.note_backlog()
    await pacer.rest(0)
    assert pacer.behind and pauses == []
    await pacer.rest(2)
    clock.now += BEHIND_SECONDS
    await pacer.rest(2)
    assert not pacer.behind and pauses == pytest.approx([BEHIND_SECONDS])


async def test_a_backlog_that_goes_on_holds_them_back_for_no_more_than_the_longest_pause(monkeypatch, clock):
    async def sleep(seconds):
        clock.now += seconds
        pacer.note_backlog()

    monkeypatch.setattr(module, "asyncio", SimpleNamespace(sleep=sleep))
    pacer, began = Pacer(), clock.now
    pacer.note_backlog()
    await pacer.rest(2)
    assert clock.now - began == pytest.approx(LONGEST_PAUSE)


async def test_the_time_that_sending_took_counts_as_rest(pauses):
    pacer = Pacer()
    await pacer.rest(100 * UPDATES_PER_SECOND, took=LONGEST_PAUSE)
    await pacer.rest(UPDATES_PER_SECOND // 2, took=0.2)
    assert pauses == pytest.approx([0.3])
