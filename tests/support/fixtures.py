"""Real Apache Kafka and Redis, from the local stack. If they cannot start, the tests fail."""

import asyncio

import pytest

from stream_app.redis_client import open_store
from stream_app.stack.local import local_stack
from tests.support.cluster import Brokers
from tests.support.deployment import Deployment


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    running = local_stack(tmp_path_factory.mktemp("stack"), throwaway=True)
    loop = asyncio.new_event_loop()
    yield loop.run_until_complete(running.__aenter__())
    loop.run_until_complete(running.__aexit__(None, None, None))
    loop.close()


@pytest.fixture(scope="module")
def brokers(tmp_path_factory):
    """Three, shared by a module's tests. One that needs them all starts with `heal`."""
    cluster = Brokers(tmp_path_factory.mktemp("cluster"))
    try:
        loop = asyncio.new_event_loop()
        loop.run_until_complete(cluster.start())
        loop.close()
        yield cluster
    finally:
        cluster.kill()


@pytest.fixture
def deployment(stack, tmp_path):
    """A prefix of its own, with no worker yet."""
    fresh = Deployment(stack, tmp_path)
    yield fresh
    fresh.close()


@pytest.fixture
async def store(deployment):
    async with open_store(deployment.settings) as opened:
        yield opened


@pytest.fixture(scope="module")
def service(stack, tmp_path_factory):
    """A deployment with a worker, shared by a module's tests. Each uses boards of its own."""
    shared = Deployment(stack, tmp_path_factory.mktemp("service"))
    loop = asyncio.new_event_loop()
    loop.run_until_complete(shared.start_worker())
    loop.close()
    yield shared
    shared.close()
