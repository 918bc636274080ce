"""Faults at random moments, with traffic flowing. Afterwards every event must count exactly once."""

import asyncio
import random
import time
from collections import Counter

import pytest

from tests.support.faults import EVERY_FAULT, Faults
from tests.support.traffic import Traffic

ROUNDS = {
    "workers": (["kill_worker", "pause_worker", "kill_worker", "kill_worker"], 20),
    "scaling": (["join_or_leave"] * 3, 1000),
    "redis": (["exhaust_redis", "kill_redis", "flush_redis", "restore_older_redis"], 20),
    "kafka": (["restart_kafka"], 20),
}


async def endure(deployment, names, boards, seed):
    deployment.overrides |= {"default_scale": "1:5:1", "refresh_seconds": 5 if boards > 100 else 1}
    await asyncio.gather(deployment.start_worker(), deployment.start_worker())
    chance = random.Random(seed)
    faults = Faults(deployment, chance)
    supervising = asyncio.create_task(faults.supervise())
    try:
        with Traffic(deployment, seed, boards) as traffic:
            for name in names:
                await asyncio.sleep(chance.uniform(1, 7))
                await getattr(faults, name)()
            await asyncio.sleep(chance.uniform(0, 1))
        await traffic.assert_counted_once()
    finally:
        supervising.cancel()
    assert not [worker.log for worker in deployment.workers if "Traceback" in worker.log.read_text()]
    return traffic


@pytest.mark.parametrize(("names", "boards"), ROUNDS.values(), ids=ROUNDS)
async def test_every_event_counts_once(deployment, names, boards):
    traffic = await endure(deployment, names, boards, seed=len(names) + boards)
    assert traffic.produced > 100


@pytest.mark.soak
@pytest.mark.parametrize("soak_round", range(12))
async def test_soak(deployment, soak_round):
    """Ten faults of any kind, often before the last has healed."""
    names, started = random.Random(soak_round).choices(EVERY_FAULT, k=10), time.monotonic()
    traffic = await endure(deployment, names, boards=100, seed=soak_round)
    print(
        f"\n{traffic.produced:,} events in {time.monotonic() - started:.0f} s through {dict(Counter(names))}"
    )
    assert traffic.produced > 100
