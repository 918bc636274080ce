"""Redis as it comes: older, limited, nearly full, and failing over. Each test has servers of its own."""

import asyncio
from contextlib import asynccontextmanager, suppress
from types import SimpleNamespace

import pytest

from reputation.model.scale import Scale
from stream_app.client import Rating, connect
from stream_app.stack import programs, servers
from stream_app.stack.process import LOOPBACK, free_port
from tests.support.cluster import PRIMARY, ReplicatedRedis
from tests.support.deployment import Deployment, eventually
from tests.support.faults import frozen
from tests.support.workers import assert_unready, get, metric

SECRET = "hunter2"


@pytest.fixture
def deployment_on(stack, tmp_path):
    made = []

    def deploy(redis):
        overrides = stack.overrides | {"redis": redis}
        made.append(Deployment(SimpleNamespace(overrides=overrides), tmp_path, default_scale=Scale(1, 5, 1)))
        return made[-1]

    yield deploy
    for each in made:
        each.close()


@pytest.fixture
def redis(tmp_path):
    """A server that is yet to be started, with its address."""
    server = servers.redis(tmp_path, port := free_port(), ["--appendonly", "no"])
    yield SimpleNamespace(server=server, url=f"redis://{LOOPBACK}:{port}")
    server.kill()


@pytest.fixture
async def pair(tmp_path, request):
    replicated = ReplicatedRedis(tmp_path, getattr(request, "param", None))
    try:
        await replicated.heal()
        yield replicated
    finally:
        replicated.kill()


async def rate(deployment, item):
    async with connect(deployment.settings) as client:
        await client.rate("films", "ann", item, 4)
        await client.settle()


async def assert_scores_reach(deployment, worker, client, items):
    """Once the worker has moved to this server, its commits and its scores go there."""

    def owns_everything_there():
        servers_used = client.hgetall(f"{deployment.settings.prefix}:rebuilt").values()
        assert list(servers_used).count(client.info()["run_id"].encode()) == deployment.settings.partitions

    await asyncio.to_thread(eventually, owns_everything_there)
    await worker.wait_until_ready()
    await rate(deployment, items[-1])
    assert sorted((await asyncio.to_thread(deployment.table, "export", "films"))["item"]) == items


async def test_redis_6(deployment_on, redis):
    redis.server.command[0] = programs.from_conda_forge("redis-server-6", "redis-server=6.2") / "redis-server"
    await redis.server.start()
    deployment = deployment_on(redis.url)
    worker = await deployment.start_worker()
    assert deployment.redis.info()["redis_version"].startswith("6.2")
    await assert_scores_reach(deployment, worker, deployment.redis, ["alien"])


async def test_a_nearly_full_redis_is_reported_and_not_filled_with_abandoned_scores(deployment_on, redis):
    await redis.server.start()
    deployment = deployment_on(redis.url)
    worker = await deployment.start_worker(refresh_seconds=3600)
    async with connect(deployment.settings) as client:
        await client.send(Rating(n % 50, f"{n:0500}", 4, board="films") for n in range(24_000))
        await client.settle()
    segments = set(deployment.redis.keys("*:scores:*"))
    assert len(segments) >= 12
    # Room for commits and a few segments, but not for a second copy of the scores.
    deployment.redis.config_set("maxmemory", deployment.redis.info()["used_memory"] + (4 << 20))
    assert "maxmemory" in deployment.run("ban", "films", "ann", check=False).stderr
    eventually(lambda: assert_unready(worker, "no scores stored for board 'films'"))
    assert metric(worker, "reputation_pass_failures_total")
    assert set(deployment.redis.keys("*:scores:*")) == segments
    assert "no scores stored for board 'films'" in worker.log.read_text()
    deployment.redis.config_set("maxmemory", 0)
    await rate(deployment, "alien")
    await worker.wait_until_ready()


@pytest.mark.parametrize("pair", [SECRET], indirect=True)
async def test_sentinel_leads_to_the_new_primary_although_one_sentinel_is_down(deployment_on, pair):
    sentinels = f"{LOOPBACK}:{free_port()},{pair.sentinel_address}"
    deployment = deployment_on(f"redis+sentinel://:{SECRET}@{sentinels}/{PRIMARY}?sentinel_password={SECRET}")
    worker = await deployment.start_worker()
    await rate(deployment, "alien")
    await pair.fail_over(crash=True)
    await assert_scores_reach(deployment, worker, pair.client(pair.primary_port), ["alien", "brazil"])
    assert SECRET not in worker.log.read_text()


@asynccontextmanager
async def endpoint(target):
    """Like a managed service's address: new connections go to `target.port`, and old ones stay put."""

    async def copy(reader, writer):
        with suppress(OSError):
            while data := await reader.read(1 << 16):
                writer.write(data)
        writer.close()

    async def serve(reader, writer):
        answers, requests = await asyncio.open_connection(LOOPBACK, target.port)
        await asyncio.gather(copy(reader, requests), copy(answers, writer))

    server = await asyncio.start_server(serve, LOOPBACK, 0)
    yield f"redis://{LOOPBACK}:{server.sockets[0].getsockname()[1]}"
    server.close()


async def test_a_worker_leaves_a_demoted_primary_and_gives_up_on_an_address_that_stays_there(
    deployment_on, pair
):
    def promote(new, old):
        pair.client(new).replicaof("NO", "ONE")
        pair.client(old).replicaof(LOOPBACK, new)

    first, second = pair.servers
    pair.sentinel.kill()  # It would close the clients' connections for them.
    async with endpoint(target := SimpleNamespace(port=first)) as url:
        deployment = deployment_on(url)
        worker = await deployment.start_worker(stall_seconds=15)
        await rate(deployment, "alien")
        promote(second, first)
        target.port = second
        await assert_scores_reach(deployment, worker, pair.client(second), ["alien", "brazil"])
        assert get(worker, "/healthz")[0] == 200
        promote(first, second)
        await asyncio.to_thread(eventually, lambda: deployment.assert_refused(worker, "not a replica"))


async def test_a_frozen_redis_and_a_full_one_are_named(deployment_on, redis):
    await redis.server.start()
    deployment = deployment_on(redis.url)
    worker = await deployment.start_worker()
    with frozen(redis.server):
        eventually(lambda: assert_unready(worker, "for Redis to answer"))
    deployment.redis.config_set("maxmemory", 1)

    def is_named():
        assert "Redis: it has reached its maxmemory" in deployment.run("status").stdout

    eventually(is_named)


async def test_a_restarted_redis_may_be_an_older_copy_and_so_denies_no_board(deployment_on, redis):
    await redis.server.start()
    deployment = deployment_on(redis.url)
    (await deployment.start_worker()).kill()
    assert "so far" not in deployment.run("top", "films", check=False).stderr
    deployment.redis.save()
    redis.server.kill()
    await redis.server.start()
    assert deployment.redis.keys("*:rebuilt")
    assert "still to be filled" in deployment.run("top", "films", check=False).stderr
