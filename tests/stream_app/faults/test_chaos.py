"""A few faults of each kind, on one broker and one Redis."""

import pytest

from tests.support import amending_worker
from tests.support.chaos import endure
from tests.support.faults import Faults

ROUNDS = {
    "workers": (["kill_worker", "pause_worker", "kill_worker", "kill_worker"], 20),
    "scaling": (["join_or_leave"] * 3, 1000),
    "redis": (["exhaust_redis", "kill_redis", "flush_redis", "restore_older_redis"], 20),
    "kafka": (["restart_broker"], 20),
}


@pytest.mark.parametrize(("names", "boards"), ROUNDS.values(), ids=ROUNDS)
async def test_every_event_counts_once(deployment, names, boards):
    traffic = await endure(deployment, Faults, names, boards, seed=len(names) + boards, longest_gap=7)
    assert traffic.produced > 100


async def test_every_event_counts_once_on_boards_that_are_amended(deployment):
    deployment.worker_script = amending_worker
    names = ["kill_worker", "flush_redis", "pause_worker", "restore_older_redis"]
    traffic = await endure(deployment, Faults, names, boards=6, seed=0, longest_gap=7)
    assert traffic.produced > 100
