"""Things that go wrong, done to real processes."""

import asyncio
import os
import shutil
import signal


def freeze(process):
    """Returns once every thread has stopped. Until then, a process that has had SIGSTOP may still answer."""
    process.signal(signal.SIGSTOP)
    os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)


class Faults:
    """Each public method is one fault. It returns once the fault is over, whether or not all has healed."""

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
        self._stack.redis.kill()
        await asyncio.sleep(self._random.uniform(0, 2))
        await self._stack.redis.start()

    async def restore_older_redis(self):
        data, backup = self._stack.folder / "redis", self._stack.folder / "backup"
        self._stack.redis.stop()
        shutil.copytree(data, backup)
        await self._stack.redis.start()
        await asyncio.sleep(self._random.uniform(3, 5))
        self._stack.redis.kill()
        shutil.rmtree(data)
        backup.rename(data)
        await self._stack.redis.start()

    async def flush_redis(self):
        self._deployment.redis.flushall()

    async def exhaust_redis(self):
        self._deployment.redis.config_set("maxmemory", 1)
        await asyncio.sleep(self._random.uniform(1, 3))
        self._deployment.redis.config_set("maxmemory", 0)

    async def restart_kafka(self):
        await asyncio.to_thread(self._random.choice([self._stack.kafka.stop, self._stack.kafka.kill]))
        await self._stack.kafka.start()


EVERY_FAULT = [name for name in vars(Faults) if not name.startswith("_") and name != "supervise"]
