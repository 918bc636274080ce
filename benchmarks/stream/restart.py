"""A large board: its memory in the worker and in Redis, how fast it comes back, and failing over."""

import asyncio
import time

from benchmarks.stream.backlog import drain
from benchmarks.stream.contenders import OURS, running
from benchmarks.stream.workloads import PARTITIONS, workload
from state.activity import read_reports
from stream_app.redis_client import open_store
from stream_app.settings import Settings
from stream_app.stack import servers
from stream_app.stack.local import Stack


async def restart(stack: Stack, size: int, per_rater: int) -> None:
    events = workload(size, per_rater=per_rater)
    async with running(stack, OURS) as contender, open_store(contender.settings) as store:
        worker, empty = contender.process, contender.memory("VmRSS")
        ingested = await drain(contender, events, until_scored=True)
        print(f"  {per_rater} ratings a rater, until scored  {ingested}")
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


async def takeover(stack: Stack) -> float:
    """Seconds from killing one of two workers until the other is ready with every partition."""
    default = Settings.model_fields["session_seconds"].default
    async with (
        running(stack, OURS, session_seconds=default) as contender,
        open_store(contender.settings) as store,
    ):

        async def owners() -> list[str]:
            return [report.worker for report in await read_reports(store, range(PARTITIONS))]

        other = servers.worker(stack.folder / "other.log", contender.process.environment)
        await other.start()
        while len(set(await owners())) < 2:
            await asyncio.sleep(0.1)
        other.kill()
        killed = time.monotonic()
        while not (
            len(now := await owners()) == PARTITIONS
            and len(set(now)) == 1
            and await contender.process.answers()
        ):
            await asyncio.sleep(0.1)
        return time.monotonic() - killed
