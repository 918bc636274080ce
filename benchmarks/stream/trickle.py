"""A large board that gets a few ratings a second: what following them costs, and how soon HTTP shows them."""

import asyncio
import time
from collections import Counter
from dataclasses import dataclass

import aiohttp
import numpy as np

from benchmarks.stream.contenders import OURS, Contender, running
from benchmarks.stream.feeding import Feeder, feeding
from benchmarks.stream.workloads import Workload, workload
from state.scoreboard.read import read_summary
from state.store import Store
from stream_app.admin.control import open_control
from stream_app.ledger.records import Refresh
from stream_app.redis_client import open_store
from stream_app.stack import servers
from stream_app.stack.local import Stack
from stream_app.stack.process import free_port
from stream_app.worker.publishing.refresher import LONGEST_DEFERRAL

BOARD, RATE = "board-0", 10
POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Trickle:
    seconds: float
    cpu_seconds: float
    redis_bytes: float
    ages: list[float]

    def __str__(self) -> str:
        cpu, megabytes = self.cpu_seconds / self.seconds, self.redis_bytes / self.seconds / 1e6
        ages = "p50 {:.1f} s, p99 {:.1f} s, at most {:.1f} s".format(*np.percentile(self.ages, [50, 99, 100]))
        return f"over {self.seconds:.0f} s: {cpu:.1%} of a core, {megabytes:.2f} MB/s to Redis, age {ages}"


async def follow_trickle(stack: Stack, size: int) -> Trickle:
    """From one pass until the next is stored, so that a pass counts in full."""
    spare = 2 * RATE * LONGEST_DEFERRAL
    events, port = workload(size + spare).events, free_port()
    async with (
        running(stack, OURS) as contender,
        feeding(contender) as feeder,
        open_store(contender.settings) as store,
        aiohttp.ClientSession(f"http://127.0.0.1:{port}") as http,
    ):
        await _load(feeder, store, Workload(events[:size]))
        web = servers.web(stack.folder / "web.log", contender.process.environment, port)
        await web.start()
        try:
            return await _measure(feeder, store, http, Workload(events[size:]))
        finally:
            web.kill()


async def _load(feeder: Feeder, store: Store, events: Workload) -> None:
    with feeder.contender.paused():
        await feeder.send(events)
    while not (summary := await read_summary(store, BOARD)) or summary.count < len(events):
        await asyncio.sleep(1)
    async with open_control(feeder.contender.settings) as control:
        await control.give(Refresh(BOARD))
    await feeder.idle()


async def _measure(feeder: Feeder, store: Store, http: aiohttp.ClientSession, events: Workload) -> Trickle:
    """The web server's requests count towards Redis's CPU time and traffic too."""
    items, first_pass = events.events["item"].cast(str).to_list(), (await read_summary(store, BOARD)).offset
    counts, unseen, ages = await _counts(http, items), [], []
    watching = asyncio.create_task(_watch(http, unseen, ages))
    started, before = time.monotonic(), await _used(feeder.contender, store)
    for number, item in enumerate(items):
        await asyncio.sleep((due := started + number / RATE) - time.monotonic())
        counts[item] += 1
        unseen.append((item, counts[item], due))
        await feeder.send(Workload(events.events[number : number + 1]))
        if number % RATE == 0 and (await read_summary(store, BOARD)).offset > first_pass:
            break
    seconds, used = time.monotonic() - started, await _used(feeder.contender, store) - before
    while unseen and not watching.done():
        await asyncio.sleep(POLL_SECONDS)
    watching.cancel()
    return Trickle(seconds, *used, ages)


async def _watch(
    http: aiohttp.ClientSession, unseen: list[tuple[str, int, float]], ages: list[float]
) -> None:
    """A rating shows once its item has its count. Until the oldest does, the others are not asked for."""
    while True:
        await asyncio.sleep(POLL_SECONDS)
        while unseen and (await _counts(http, [unseen[0][0]]))[unseen[0][0]] >= unseen[0][1]:
            counts, now = await _counts(http, [item for item, *_ in unseen]), time.monotonic()
            ages += [now - due for item, count, due in unseen if counts[item] >= count]
            unseen[:] = [(item, count, due) for item, count, due in unseen if counts[item] < count]


async def _counts(http: aiohttp.ClientSession, items: list[str]) -> Counter[str]:
    counts = Counter()
    for start in range(0, len(items), 100):
        query = [("board", BOARD), *(("item", item) for item in set(items[start : start + 100]))]
        async with http.get("/api/items", params=query, raise_for_status=True) as answer:
            counts |= {row["item"]: row["count"] for row in (await answer.json())["rows"]}
    return counts


async def _used(contender: Contender, store: Store) -> np.ndarray:
    return np.array([contender.cpu_seconds(), (await store.redis.info("stats"))["total_net_input_bytes"]])
