"""Three brokers, of which one is frozen or dead."""

import asyncio
from functools import partial
from types import SimpleNamespace

import pytest
from aiokafka.protocol.coordination import FindCoordinatorRequest

from reputation.errors import ReputationError
from stream_app.admin import control
from stream_app.admin.backfill import send_logs
from stream_app.kafka import clients
from stream_app.kafka.errors import retry
from stream_app.kafka.offsets import committed_offsets
from stream_app.kafka.topics import ensure_topics, repair_topics
from stream_app.ledger.records import Ban
from tests.support.deployment import PATIENCE_SECONDS, Deployment, eventually
from tests.support.faults import frozen
from tests.support.scoreboards import log_of
from tests.support.workers import assert_unready, get


@pytest.fixture
def deployment(brokers, stack, tmp_path):
    servers = SimpleNamespace(overrides=stack.overrides | {"kafka": brokers.address})
    fresh = Deployment(servers, tmp_path, default_scale="1:5:1", replication=3)
    yield fresh
    fresh.close()


async def coordinator_of(settings):
    async with clients.admin(settings) as admin:
        return await retry(lambda: admin.find_coordinator(settings.prefix))


async def assert_service_goes_on(deployment, item):
    """Through a rebalance, for which a new worker must start, and with a command."""
    ratings = deployment.rate_every_partition(item)
    await asyncio.to_thread(eventually, lambda: deployment.assert_live(ratings))
    await deployment.start_worker()
    async with control.open_control(deployment.settings) as commands:
        assert (await commands.give(Ban(ratings[0]["board"], "troll"))).banned == 1
    for worker in deployment.workers:
        await worker.wait_until_ready()  # It raises for one that has exited.


async def test_a_frozen_broker_holds_up_nothing_once_it_has_been_replaced(deployment, brokers):
    await brokers.heal()
    await deployment.start_worker()
    with frozen(brokers.each[number := await coordinator_of(deployment.settings)]):
        brokers.wait_for({0, 1, 2} - {number})
        await assert_service_goes_on(deployment, "alien")


async def test_a_dead_broker_fails_no_request_and_stops_no_worker(deployment, brokers):
    await brokers.heal()
    await deployment.start_worker()
    settings, topics = deployment.settings, await ensure_topics(deployment.settings)
    ratings = deployment.rate_every_partition("alien")

    async def wait_for_commits():
        """A new coordinator shows the last of them only once its own followers have fetched from it."""
        async with asyncio.timeout(PATIENCE_SECONDS), clients.admin(settings) as admin:
            ask = partial(committed_offsets, admin.connections, settings.prefix, topics.events)
            while sum((await ask()).values()) < len(ratings):
                await asyncio.sleep(0.1)

    await wait_for_commits()
    brokers.each[await coordinator_of(settings)].kill()
    for _ in range(10):  # The first of these come while the cluster still lists the dead one.
        assert await repair_topics(settings) == topics
    await wait_for_commits()
    await assert_service_goes_on(deployment, "brazil")


async def test_a_broker_that_is_not_the_coordinator_does_not_pass_for_a_group_with_no_offsets(
    deployment, brokers, monkeypatch
):
    async def misdirect_once(request):
        answer = await ask_any(request)
        if isinstance(request, FindCoordinatorRequest) and not answer.error_code and not misdirected:
            others = {each.nodeId for each in consumer.connections.cluster.brokers()} - {
                answer.coordinator_id
            }
            misdirected.append(answer)
            answer.coordinator_id = others.pop()
        return answer

    settings, misdirected = deployment.settings, []
    partition = (await ensure_topics(settings)).events[0]
    async with clients.consumer(settings, group_id=settings.prefix) as committer:
        committer.assign([partition])
        await committer.commit({partition: 7})
    async with clients.consumer(settings) as consumer:
        ask_any = consumer.connections.ask_any
        monkeypatch.setattr(consumer.connections, "ask_any", misdirect_once)
        assert await committed_offsets(consumer.connections, settings.prefix, [partition]) == {partition: 7}
    assert misdirected


async def test_too_few_replicas_in_sync_show_in_both_checks_and_hang_no_command(
    deployment, brokers, monkeypatch
):
    if all(broker.running for broker in brokers.each):
        brokers.each[0].kill()
    brokers.wait_for({number for number, broker in enumerate(brokers.each) if broker.running})
    worker = await deployment.start_worker(stall_seconds=20)
    deployment.configure("live", {"min.insync.replicas": 3})

    def stalls():
        deployment.rate_every_partition("alien")  # Again, until each broker has the new setting.
        assert_unready(worker, f"Kafka to take a write to {deployment.settings.topic('live')}")

    eventually(stalls)
    assert get(worker, "/metrics")[1].count("\nreputation_ready 0.0\n") == 1
    eventually(lambda: deployment.assert_refused(worker, "Kafka to take a write"))

    deployment.configure("ledger", {"min.insync.replicas": 3})
    monkeypatch.setattr(control, "PATIENCE_SECONDS", 1)
    with pytest.raises(ReputationError, match="Kafka has not confirmed the command"):
        async with control.open_control(deployment.settings) as commands:
            while True:  # Likewise.
                await commands._append(0, Ban("films", "troll"))

    deployment.configure("events", {"min.insync.replicas": 3})
    with pytest.raises(ReputationError, match="Kafka has not confirmed part of the log"):
        async with control.open_control(deployment.settings) as commands:
            while True:
                await send_logs(commands, [log_of("films", [("ann", "alien", 4)])])
