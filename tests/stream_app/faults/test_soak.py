"""What `make soak` runs: two hundred faults, on three brokers and a Redis that fails over."""

import asyncio
import random
import time
from types import SimpleNamespace

import pytest

from tests.support import amending_worker
from tests.support.chaos import endure
from tests.support.cluster import PRIMARY, ReplicatedRedis
from tests.support.deployment import eventually
from tests.support.faults import EVERY_FAULT, ClusterFaults, frozen

pytestmark = pytest.mark.soak


@pytest.fixture
async def stack(brokers, tmp_path):
    redis = ReplicatedRedis(tmp_path)
    try:
        await asyncio.gather(brokers.heal(), redis.heal())
        overrides = {
            "kafka": brokers.address,
            "redis": f"redis+sentinel://{redis.sentinel_address}/{PRIMARY}",
        }
        yield SimpleNamespace(brokers=brokers, redis=redis, overrides=overrides)
    finally:
        redis.kill()


@pytest.mark.parametrize("soak_round", range(10))
async def test_soak(deployment, soak_round):
    """Each kind of fault twice, in any order, often before the last has healed."""
    deployment.worker_script = amending_worker if soak_round % 2 else None
    names, started = random.Random(soak_round).sample(EVERY_FAULT * 2, 2 * len(EVERY_FAULT)), time.monotonic()
    traffic = await endure(deployment, ClusterFaults, names, boards=30, seed=soak_round, longest_gap=2.5)
    sizes = f"{len(names)} faults, {traffic.produced:,} events, {len(traffic.confirmed)} commands"
    print(f"\n{sizes} in {time.monotonic() - started:.0f} s")
    assert traffic.confirmed


async def test_ratings_flow_within_thirty_seconds_of_an_election(deployment, brokers):
    """With the default session, and with each broker frozen in turn."""
    worker = await deployment.start_worker(default_scale="1:5:1", session_seconds=10)
    for number, broker in enumerate(brokers.each):
        others = {0, 1, 2} - {number}
        with frozen(broker):
            brokers.wait_for(others)
            elected, ratings = time.monotonic(), deployment.rate_every_partition(f"item {number}")
            eventually(lambda ratings=ratings: deployment.assert_live(ratings))
            print(f"\nbroker {number}: live updates {(seconds := time.monotonic() - elected):.1f} s after")
        assert seconds < 30 and worker.running
        await brokers.heal()
