"""A large board: its memory in the worker and in Redis, and how fast it comes back."""

import asyncio
import time

from benchmarks.stream.backlog import drain
from benchmarks.stream.contenders import OURS, running
from benchmarks.stream.workloads import workload
from stream_app.redis_client import open_store
from stream_app.stack.local import Stack


async def restart(stack: Stack, size: int) -> None:
    events = workload(size)
    async with running(stack, OURS) as contender, open_store(contender.settings) as store:
        worker, empty = contender.process, contender.memory("VmRSS")
        print(f"  until scored  {await drain(contender, events, until_scored=True)}")
        in_worker = contender.memory("VmRSS") - empty
        in_redis = (await store.redis.info("memory"))["used_memory"]
        in_journal = sum(
            [await store.redis.memory_usage(key, samples=0) for key in await store.redis.keys("*:journal:*")]
        )
        print(f"  bytes a rating, raters and items included: {in_worker / size:.0f} in the worker,")
        print(f"  {in_redis / size:.0f} in Redis, of which {in_journal / size:.0f} are the journal")
        await asyncio.to_thread(worker.stop)
        started = time.monotonic()
        await worker.start()
        print(f"  a new worker process is ready in {time.monotonic() - started:.1f} s")
        print(*(f"  {line}" for line in worker.log.read_text().splitlines() if "loaded" in line), sep="\n")
