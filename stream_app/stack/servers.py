"""The processes of the local stack, each on loopback."""

import asyncio
import base64
import subprocess
import sys
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import aiohttp
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import KafkaError
from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import AuthenticationError, RedisError

from reputation.errors import ReputationError
from stream_app.stack import programs
from stream_app.stack.process import LOOPBACK, Process, free_port


def redis(folder: Path, port: int, options: Sequence[str] = ()) -> Process:
    async def answers() -> bool:
        try:
            async with Redis(host=LOOPBACK, port=port, retry=Retry(NoBackoff(), 0)) as client:
                return bool(await client.ping())
        except RedisError as error:
            return isinstance(error, AuthenticationError)

    (data := folder / "redis").mkdir(exist_ok=True)
    settings = ["--bind", LOOPBACK, "--port", str(port)]
    settings += ["--dir", str(data), "--appendonly", "yes", "--save", ""]
    return Process("Redis", [programs.redis_server(), *settings, *options], folder / "redis.log", answers)


def new_cluster_id() -> str:
    return base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")


def kafka(folder: Path, port: int, overrides: Mapping[str, str] | None = None, cluster: str = "") -> Process:
    """A node that is both broker and controller. By default it is a new cluster's only one."""

    async def answers() -> bool:
        try:
            (await asyncio.open_connection(LOOPBACK, port))[1].close()
        except OSError:
            return False
        client = AIOKafkaAdminClient(bootstrap_servers=f"{LOOPBACK}:{port}")
        try:
            await client.start()
            return bool((await client.describe_cluster())["brokers"])
        except KafkaError:
            return False
        finally:
            await client.close()

    data, config = folder / "kafka", folder / "kafka.properties"
    properties = _kafka_properties(data, port) | dict(overrides or {})
    voters = dict(voter.split("@") for voter in properties["controller.quorum.voters"].split(","))
    properties["listeners"] += f",CONTROLLER://{voters[properties['node.id']]}"
    config.write_text("".join(f"{name}={_escaped(value)}\n" for name, value in properties.items()))
    classes = f"{programs.kafka_jars()}/*"
    java = [str(programs.java()), "-cp", classes, "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"]
    if not (data / "meta.properties").exists():
        cluster = cluster or new_cluster_id()
        tool = ["kafka.tools.StorageTool", "format", f"--cluster-id={cluster}", f"--config={config}"]
        done = subprocess.run([*java, "-XX:TieredStopAtLevel=1", *tool], capture_output=True, text=True)
        if done.returncode:
            cause = (done.stderr or done.stdout).strip().partition("\n")[0]
            raise ReputationError(f"Kafka could not format {data}: {cause}")
    return Process("Kafka", [*java, "-Xmx1g", "kafka.Kafka", config], folder / "kafka.log", answers)


def command(name: str, log: Path, environment: Mapping[str, str], url: str) -> Process:
    """One of our own commands, which is ready once `url` answers with anything but a server error."""

    async def answers() -> bool:
        try:
            async with aiohttp.request("GET", url, timeout=aiohttp.ClientTimeout(5)) as response:
                return response.status < 500
        except (aiohttp.ClientError, TimeoutError):
            return False

    return Process(f"the {name}", [sys.executable, "-P", "-m", "stream_app", name], log, answers, environment)


def worker(log: Path, environment: Mapping[str, str], metrics_port: int = 0) -> Process:
    port = free_port(metrics_port, "REPUTATION_METRICS_PORT")
    metrics = {"REPUTATION_METRICS_HOST": LOOPBACK, "REPUTATION_METRICS_PORT": str(port)}
    return command("worker", log, {**environment, **metrics}, f"http://{LOOPBACK}:{port}/readyz")


def web(log: Path, environment: Mapping[str, str], port: int) -> Process:
    address = {"REPUTATION_HTTP_HOST": LOOPBACK, "REPUTATION_HTTP_PORT": str(port)}
    process = command("web", log, {**environment, **address}, f"http://{LOOPBACK}:{port}/healthz")
    return replace(process, name="the web server")


def _kafka_properties(data: Path, port: int) -> dict[str, str]:
    return {
        "process.roles": "broker,controller",
        "node.id": "1",
        "log.dirs": str(data),
        "listeners": f"PLAINTEXT://{LOOPBACK}:{port}",
        "controller.listener.names": "CONTROLLER",
        "controller.quorum.voters": f"1@{LOOPBACK}:{free_port()}",
        "offsets.topic.replication.factor": "1",
        "offsets.topic.num.partitions": "1",
        "transaction.state.log.replication.factor": "1",
        "transaction.state.log.num.partitions": "1",
        "transaction.state.log.min.isr": "1",
        "group.initial.rebalance.delay.ms": "0",
        "group.min.session.timeout.ms": "1000",
    }


def _escaped(value: str) -> str:
    """Java reads a properties file as Latin-1, with backslash escapes."""
    units = memoryview(value.encode("utf-16")).cast("H")[1:]
    return "".join(
        chr(unit) if 32 <= unit < 127 and unit != ord("\\") else f"\\u{unit:04x}" for unit in units
    )
