"""Draining a backlog: what it costs, and how long it takes."""

import asyncio
import time
from dataclasses import dataclass

from benchmarks.stream.contenders import KAFKA_STREAMS, OURS, Contender, running
from benchmarks.stream.feeding import Feeder, feeding
from benchmarks.stream.workloads import PARTITIONS, Workload, markers
from state.scoreboard.read import read_summaries
from stream_app.redis_client import open_store
from stream_app.stack.local import Stack

NEVER = 86400
"""As a refresh interval, this leaves the live path alone at work."""


@dataclass(frozen=True)
class Drain:
    events: int
    cpu_seconds: float
    seconds: float
    peak_bytes: int

    @property
    def microseconds(self) -> float:
        """Of CPU, for each event."""
        return 1e6 * self.cpu_seconds / self.events

    def __str__(self) -> str:
        rate = f"{self.events / self.seconds:9,.0f} events/s"
        return f"{self.microseconds:6.1f} µs CPU/event {rate} {self.peak_bytes / 1e6:6,.0f} MB peak"


async def live_path(stack: Stack, name: str, events: Workload, boards: int = 1) -> Drain:
    async with running(stack, name, refresh_seconds=NEVER) as contender:
        return await drain(contender, events, boards)


async def whole_job(stack: Stack, events: Workload, boards: int = 1) -> Drain:
    """Until the scores in Redis, and so those on the topic, include every event."""
    async with running(stack, OURS) as contender:
        return await drain(contender, events, boards, until_scored=True)


async def drain(
    contender: Contender, events: Workload, boards: int = 1, until_scored: bool = False, send=Feeder.send
) -> Drain:
    """The contender is warmed up, then paused while the backlog is written."""
    warm_up = 1_000_000 if contender.name == KAFKA_STREAMS else 20_000
    async with feeding(contender) as feeder:
        await feeder.warm_up(warm_up, boards)
        with contender.paused():
            await send(feeder, events)
            await feeder.send(markers("end"))
            cpu_before, started = contender.cpu_seconds(), time.monotonic()
        ended = await feeder.finished("end")
        if until_scored:
            ended = await _scored(contender, warm_up + len(events) + 2 * PARTITIONS)
        await feeder.idle()
    return Drain(len(events), contender.cpu_seconds() - cpu_before, ended - started, contender.memory())


async def _scored(contender: Contender, count: int) -> float:
    async with open_store(contender.settings) as store:
        while sum(summary.count for summary in await read_summaries(store)) < count:
            await asyncio.sleep(0.2)
    return time.monotonic()
