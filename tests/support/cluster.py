"""Servers that can lose one of their number: three Kafka brokers, and two Redis servers under Sentinel."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import confluent_kafka
import redis
from confluent_kafka.admin import AdminClient

from stream_app.kafka import clients
from stream_app.kafka.errors import retry
from stream_app.settings import Settings
from stream_app.stack import programs, servers
from stream_app.stack.process import LOOPBACK, Process
from tests.support.deployment import eventually, free_ports

LEAN_JAVA = {"JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xms128m"}
LEAN_KAFKA = {"num.network.threads": "1", "num.io.threads": "2", "log.cleaner.dedupe.buffer.size": "2097152"}
PRIMARY = "scores"
"""Its name among the Sentinels."""


def lean_kafka(folder, port, overrides, cluster=""):
    broker = servers.kafka(folder, port, LEAN_KAFKA | overrides, cluster)
    broker.environment = LEAN_JAVA
    return broker


def _made(folder):
    folder.mkdir()
    return folder


class Brokers:
    """Each is a controller too, so the one that fails may be the quorum's leader."""

    def __init__(self, folder):
        ports, cluster = free_ports(6), servers.new_cluster_id()
        shared = {
            "controller.quorum.voters": ",".join(f"{n}@{LOOPBACK}:{ports[3 + n]}" for n in range(3)),
            "offsets.topic.replication.factor": "3",
            "broker.heartbeat.interval.ms": "500",
            "broker.session.timeout.ms": "5000",
        }

        def formatted(n):
            return lean_kafka(_made(folder / f"broker-{n}"), ports[n], shared | {"node.id": str(n)}, cluster)

        with ThreadPoolExecutor() as threads:
            self.each = list(threads.map(formatted, range(3)))
        self._addresses = [f"{LOOPBACK}:{port}" for port in ports[:3]]
        self.address = ",".join(self._addresses)

    async def start(self):
        """Kafka makes the topic for groups' offsets when it is first needed, and only with all three up."""
        await self.heal()
        async with clients.admin(Settings(kafka=self.address)) as admin:
            await retry(lambda: admin.find_coordinator("any"))

    async def heal(self):
        """Start any that is not running, and wait until every replica is in sync."""
        await asyncio.gather(*(broker.start() for broker in self.each if not broker.running))
        await asyncio.to_thread(self.wait_for, {0, 1, 2})

    def wait_for(self, members):
        """Until each of these brokers says that they alone make up the cluster, and lead all partitions."""

        def agrees(admin):
            try:
                cluster = admin.list_topics(timeout=2)
            except confluent_kafka.KafkaException as error:
                raise AssertionError(error) from None
            assert cluster.brokers.keys() == members
            for topic in cluster.topics.values():
                for partition in topic.partitions.values():
                    assert partition.leader in members
                    assert set(partition.isrs) == members & set(partition.replicas)

        for member in members:
            config = {"bootstrap.servers": self._addresses[member], "log_level": 0}
            eventually(lambda config=config: agrees(AdminClient(config)))

    def kill(self):
        for broker in self.each:
            broker.kill()


class ReplicatedRedis:
    def __init__(self, folder, password=None):
        """The Sentinel and the servers each get the password."""
        *ports, self._sentinel_port = free_ports(3)
        self._password, self._primary_port = password, ports[0]
        secured = ["--requirepass", password, "--masterauth", password] if password else []
        self.servers = {
            port: servers.redis(
                _made(folder / f"redis-{port}"), port, ["--repl-diskless-sync-delay", "0", *secured]
            )
            for port in ports
        }
        self._commands = {port: server.command for port, server in self.servers.items()}
        (config := folder / "sentinel.conf").write_text(
            f"bind {LOOPBACK}\nport {self._sentinel_port}\n"
            f"sentinel monitor {PRIMARY} {LOOPBACK} {ports[0]} 1\n"
            f"sentinel down-after-milliseconds {PRIMARY} 4000\nsentinel failover-timeout {PRIMARY} 5000\n"
            + (f"requirepass {password}\nsentinel auth-pass {PRIMARY} {password}\n" if password else "")
        )
        command = [programs.redis_server(), config, "--sentinel"]
        self.sentinel = Process("Sentinel", command, folder / "sentinel.log", self._sentinel_answers)
        self.sentinel_address = f"{LOOPBACK}:{self._sentinel_port}"

    def client(self, port):
        return redis.Redis(LOOPBACK, port, password=self._password, protocol=2)

    @property
    def primary_port(self):
        if self.sentinel.running:
            asked = self.client(self._sentinel_port).sentinel_master(PRIMARY, return_responses=True)
            self._primary_port = asked["port"]
        return self._primary_port

    async def start(self, port):
        """As a replica, unless it is still the primary."""
        role = [] if port == self.primary_port else ["--replicaof", LOOPBACK, str(self._primary_port)]
        self.servers[port].command = [*self._commands[port], *role]
        await self.servers[port].start()

    async def heal(self):
        """Start whatever is not running, and wait until there is a replica that could take over."""

        def replicating():
            (port,) = self.servers.keys() - {self.primary_port}
            assert self.client(port).info().get("master_link_status") == "up"

        def known():
            replicas = self.client(self._sentinel_port).sentinel_slaves(PRIMARY)
            assert [each["flags"] for each in replicas] == ["slave"]

        for port, server in self.servers.items():
            if not server.running:
                await self.start(port)
        await asyncio.to_thread(eventually, replicating)
        if not self.sentinel.running:  # Only now, since it looks for new replicas just every ten seconds.
            await self.sentinel.start()
        await asyncio.to_thread(eventually, known)

    async def fail_over(self, crash):
        """Without a crash, the former primary goes on taking writes until Sentinel gets round to it."""

        def replaced():
            if not crash and self.primary_port == former:
                with suppress(redis.ResponseError):  # One is under way, or the replica is not ready.
                    self.client(self._sentinel_port).execute_command("SENTINEL", "FAILOVER", PRIMARY)
            assert self.primary_port != former

        await self.heal()
        former = self.primary_port
        if crash:
            self.servers[former].kill()
        await asyncio.to_thread(eventually, replaced)
        if crash:
            await self.start(former)

    def kill(self):
        for process in self.sentinel, *self.servers.values():
            process.kill()

    async def _sentinel_answers(self):
        with suppress(redis.RedisError):
            return self.client(self._sentinel_port).ping()
        return False
