"""Things that go wrong, done to real processes."""

import asyncio
import os
import shutil
import signal
from contextlib import contextmanager


def freeze(process):
    """Returns once every thread has stopped. Until then, a process that has had SIGSTOP may still answer."""
    process.signal(signal.SIGSTOP)
    os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)


@contextmanager
def frozen(process):
    freeze(process)
    try:
        yield
    finally:
        process.signal(signal.SIGCONT)


class Faults:
    """Each method with a name in `EVERY_FAULT` returns once its fault is over, though not all has healed."""

    def __init__(self, deployment, random):
        self._deployment, self._stack, self._random = deployment, deployment.stack, random
        self._workers = list(deployment.workers)

    async def supervise(self):
        """Restart workers that exit, as any process manager would."""
        while True:
            for worker in self._workers:
                if not worker.running:
                    worker.launch()
            await asyncio.sleep(0.2)

    async def heal(self):
        """Wait for the servers. A single one is whole as soon as it answers."""

    async def kill_worker(self):
        self._random.choice(self._workers).kill()

    async def pause_worker(self):
        worker = self._random.choice(self._workers)
        worker.signal(signal.SIGSTOP)
        await asyncio.sleep(self._deployment.settings.session_seconds + self._random.uniform(1, 4))
        worker.signal(signal.SIGCONT)

    async def join_or_leave(self):
        if len(self._workers) == 3 or (len(self._workers) == 2 and self._random.random() < 0.5):
            await asyncio.to_thread(self._workers.pop(self._random.randrange(len(self._workers))).stop)
        else:
            self._workers.append(self._deployment.new_worker())

    async def kill_redis(self):
        server, _, start = self._redis()
        server.kill()
        await asyncio.sleep(self._random.uniform(0, 2))
        await start()

    async def restore_older_redis(self):
        server, _, start = self._redis()
        data, backup = server.log.with_name("redis"), server.log.with_name("backup")
        server.stop()
        shutil.copytree(data, backup)
        await start()
        await asyncio.sleep(self._random.uniform(3, 5))
        server.kill()
        shutil.rmtree(data)
        backup.rename(data)
        await start()

    async def flush_redis(self):
        _, client, _ = self._redis()
        client.flushall()

    async def exhaust_redis(self):
        _, client, _ = self._redis()
        client.config_set("maxmemory", 1)
        await asyncio.sleep(self._random.uniform(1, 3))
        client.config_set("maxmemory", 0)

    async def restart_broker(self):
        broker = self._broker()
        await asyncio.to_thread(self._random.choice([broker.stop, broker.kill]))
        await broker.start()

    def _broker(self):
        return self._stack.kafka

    def _redis(self):
        """The primary's process, a client of it, and a function that starts it again."""
        return self._stack.redis, self._deployment.redis, self._stack.redis.start


class ClusterFaults(Faults):
    """For a stack of `Brokers` and a `ReplicatedRedis`."""

    async def heal(self):
        await asyncio.gather(self._stack.brokers.heal(), self._stack.redis.heal())

    async def freeze_broker(self):
        """Mostly for long enough that the others replace it, and it wakes believing that it still leads."""
        with frozen(self._broker()):
            await asyncio.sleep(self._random.uniform(4, 12))

    async def fail_over_redis(self):
        await self._stack.redis.fail_over(crash=self._random.random() < 0.7)

    def _broker(self):
        return self._random.choice(self._stack.brokers.each)

    def _redis(self):
        redis, port = self._stack.redis, self._stack.redis.primary_port
        return redis.servers[port], redis.client(port), lambda: redis.start(port)


EVERY_FAULT = [
    *("kill_worker", "pause_worker", "join_or_leave", "restart_broker", "freeze_broker"),
    *("kill_redis", "restore_older_redis", "flush_redis", "exhaust_redis", "fail_over_redis"),
]
