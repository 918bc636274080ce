"""Starts the worker or a peer on fresh topics, and reads what its processes have used."""

import os
import shutil
import signal
import subprocess
import sys
import uuid
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from redis.asyncio import Redis

from stream_app.kafka import clients
from stream_app.kafka.topics import ensure_topics
from stream_app.settings import Settings
from stream_app.stack import programs, servers
from stream_app.stack.local import Stack
from stream_app.stack.process import Process

PEERS = Path(__file__).parent / "peers"
BUILD = Path(__file__).parents[2] / ".venv" / "peers"

OURS, QUIX, BYTEWAX, KAFKA_STREAMS = "reputation-stream", "Quix Streams", "Bytewax", "Kafka Streams"
FAUST_TABLES, FAUST_DECODING = "Faust with Tables", "Faust, decoding only"
PYTHON_PEERS = {
    QUIX: ("quix", ["quixstreams==3.28.1"]),
    BYTEWAX: ("bytewax_mean", ["bytewax[kafka]==0.21.1", "msgspec==0.23.0"]),
}
"""Each one's script, and its packages."""


@dataclass(frozen=True)
class Contender:
    name: str
    settings: Settings
    process: Process
    others: list[Process]
    """Servers whose CPU time counts against it."""

    def cpu_seconds(self) -> float:
        stats = (
            Path(f"/proc/{each.pid}/stat").read_text().rpartition(")")[2].split()
            for each in (self.process, *self.others)
        )
        return sum(int(ticks) for stat in stats for ticks in stat[11:15]) / os.sysconf("SC_CLK_TCK")

    def memory(self, field: str = "VmHWM") -> int:
        """Bytes: by default the peak, of the contender's own process."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return 1024 * int(status.partition(f"{field}:")[2].split()[0])

    @contextmanager
    def paused(self) -> Iterator[None]:
        self.process.signal(signal.SIGSTOP)
        yield
        self.process.signal(signal.SIGCONT)


@asynccontextmanager
async def running(
    stack: Stack, name: str, linger_ms: int = 50, **settings: object
) -> AsyncIterator[Contender]:
    """`linger_ms` is for Quix Streams, and `settings` are for the worker."""
    prefix, kafka = f"bench-{uuid.uuid4().hex[:8]}", stack.overrides["kafka"]
    patient = {"prefix": prefix, "default_scale": "1:5:1", "session_seconds": 300, "stall_seconds": 3600}
    own = Settings(**stack.overrides, **patient | settings)
    await ensure_topics(own)
    (folder := stack.folder / prefix).mkdir()
    if name == OURS:
        environment = {f"REPUTATION_{key.upper()}": str(value) for key, value in (patient | settings).items()}
        process = servers.worker(folder / "log", stack.environment | environment)
    else:
        command = ["env", "-C", folder, *_peer(name), kafka, prefix]
        command += {QUIX: [str(linger_ms)], FAUST_TABLES: ["tables"], FAUST_DECODING: ["decode"]}.get(
            name, []
        )
        process = Process(name, command, folder / "log", _at_once)
    await process.start()
    try:
        yield Contender(name, own, process, [stack.redis] if name == OURS else [])
    finally:
        process.kill()
        await _clear(own)


async def _at_once() -> bool:
    return True


async def _clear(settings: Settings) -> None:
    async with clients.admin(settings) as admin:
        await admin.delete_topics(
            [topic for topic in await admin.list_topics() if topic.startswith(settings.prefix)]
        )
    async with Redis.from_url(settings.redis.get_secret_value()) as redis:
        await redis.flushall()


@cache
def _peer(name: str) -> list[str | Path]:
    """The command for a peer. Each is installed apart from the product, on first use."""
    if name in PYTHON_PEERS:
        script, packages = PYTHON_PEERS[name]
        if not (venv := BUILD / script).exists():
            subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        pip = [venv / "bin/pip", "install", "--quiet", "--disable-pip-version-check"]
        subprocess.run([*pip, *packages], check=True)
        return [venv / "bin/python", PEERS / f"{script}.py"]
    if name == KAFKA_STREAMS:
        folder = shutil.copytree(PEERS / "kafka_streams", BUILD / "kafka_streams", dirs_exist_ok=True)
        programs.copy_jars(folder)
        return [programs.java(), "-cp", f"{folder}/jars/*", folder / "RunningMean.java"]
    return [sys.executable, PEERS / "plain_faust.py"]
