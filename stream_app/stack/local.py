"""The local stack as a whole: started in order, kept running, and stopped in reverse."""

import asyncio
import fcntl
import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from reputation.errors import ReputationError
from stream_app.kafka.topics import ensure_topics
from stream_app.settings import Settings
from stream_app.stack import servers
from stream_app.stack.process import LOOPBACK, Process, free_port

log = logging.getLogger(__name__)

_UNSECURED = {"kafka_tls": False} | dict.fromkeys(
    ["kafka_ca_file", "kafka_cert_file", "kafka_key_file", "kafka_sasl"]
)


@dataclass
class Stack:
    folder: Path
    overrides: dict[str, str]
    """The settings that point at it, whatever the environment says."""
    kafka: Process
    redis: Process
    apps: list[Process] = field(default_factory=list)

    @property
    def settings(self) -> Settings:
        return Settings(**_UNSECURED, **self.overrides)

    @property
    def environment(self) -> dict[str, str]:
        unset = {f"REPUTATION_{name.upper()}": "" for name in _UNSECURED}
        return unset | {f"REPUTATION_{name.upper()}": value for name, value in self.overrides.items()}

    async def start(self, app: Process) -> None:
        log.info("starting %s", app.name)
        self.apps.append(app)
        await app.start()

    async def start_worker(self) -> None:
        port = self.settings.metrics_port or 0
        await self.start(servers.worker(self.folder / "worker.log", self.environment, port))

    async def start_web(self, port: int) -> None:
        await self.start(servers.web(self.folder / "web.log", self.environment, port))

    async def keep_running(self) -> None:
        """Restart a worker or web server that exits. Raises if Kafka or Redis does."""
        while self.kafka.running and self.redis.running:
            for app in self.apps:
                if not app.running:
                    log.warning("restarting %s, which stopped after: %s", app.name, app.last_words())
                    app.launch()
            await asyncio.sleep(1)
        ended = self.redis if self.kafka.running else self.kafka
        raise ReputationError(f"{ended.name} has stopped: see {ended.log}")


@asynccontextmanager
async def local_stack(
    folder: Path, kafka_port: int = 0, redis_port: int = 0, throwaway: bool = False
) -> AsyncIterator[Stack]:
    """Kafka and Redis, with their data in `folder`. A port of 0 means any free one."""
    with _locked(folder) as folder:
        kafka_port, redis_port = free_port(kafka_port, "--kafka-port"), free_port(redis_port, "--redis-port")
        overrides = {"kafka": f"{LOOPBACK}:{kafka_port}", "redis": f"redis://{LOOPBACK}:{redis_port}"}
        stack = Stack(folder, overrides, servers.kafka(folder, kafka_port), servers.redis(folder, redis_port))
        try:
            log.info("starting Kafka and Redis")
            await asyncio.gather(stack.kafka.start(), stack.redis.start())
            await ensure_topics(stack.settings)
            yield stack
        finally:
            for process in (*reversed(stack.apps), stack.redis, stack.kafka):
                process.kill() if throwaway else process.stop()


@contextmanager
def _locked(folder: Path) -> Iterator[Path]:
    try:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        lock = (folder / "lock").open("w")
    except OSError as error:
        raise ReputationError(f"cannot keep data in {folder}: {error.strerror}") from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ReputationError(
                f"another stack is using {folder}: stop it, or choose another with --dir"
            ) from None
        yield folder.resolve()
