"""Events at a steady rate: how soon they show, and the highest rate that a contender holds."""

import asyncio
import time
from collections import defaultdict

import msgspec
import numpy as np

from benchmarks.stream.contenders import running
from benchmarks.stream.feeding import Feeder, feeding
from benchmarks.stream.workloads import Workload, markers, workload
from stream_app.kafka import clients
from stream_app.stack.local import Stack

BOARD_SIZE = 200_000
"""Ratings that are there beforehand, so that the worker's passes have work to do."""
HELD_WITHIN_SECONDS = 2
STEP_SECONDS = 0.02


class Update(msgspec.Struct):
    count: int
    item: str = ""


async def latency(stack: Stack, name: str, rate: int, seconds: float) -> np.ndarray:
    """For each event, the seconds from when it was due to the arrival of an update that includes it."""
    async with running(stack, name, linger_ms=0) as contender, feeding(contender) as feeder:
        await feeder.warm_up(BOARD_SIZE)
        events = workload(int(rate * seconds))
        start = time.monotonic() + 0.5
        due = start + np.arange(len(events)) / rate
        _, shown = await asyncio.gather(_send_when_due(feeder, events, due), _watch(feeder, events))
    return shown - due


async def _send_when_due(feeder: Feeder, events: Workload, due: np.ndarray) -> None:
    topic = feeder.partitions("events")[0].topic
    for (item, partition, message), at in zip(events.events.rows(), due.tolist(), strict=True):
        if at > time.monotonic():
            await asyncio.sleep(max(at - time.monotonic(), 0.001))
        await feeder.producer.send(topic, message, item, partition)


async def _watch(feeder: Feeder, events: Workload) -> np.ndarray:
    """An item's events arrive in order, so an update's count says which of them it includes."""
    rows, seen, shown = defaultdict(list), defaultdict(int), np.zeros(len(events))
    for row, item in enumerate(events.events["item"].cast(str)):
        rows[item].append(row)
    decode, missing = msgspec.json.Decoder(Update).decode, len(events)
    while missing:
        fetched, now = await feeder.output.getmany(timeout_ms=500), time.monotonic()
        for update in (decode(record.value) for records in fetched.values() for record in records):
            for row in rows[update.item][seen[update.item] : update.count]:
                shown[row], missing = now, missing - 1
            seen[update.item] = update.count
    return shown


async def highest_rate(stack: Stack, name: str, start: float, seconds: float) -> int:
    """Step down by a fifth at a time until the last update is out within two seconds of the last event."""
    rate = int(round(start, -3))
    while not await _holds(stack, name, rate, seconds):
        rate = int(round(0.8 * rate, -2))
    return rate


async def _holds(stack: Stack, name: str, rate: int, seconds: float) -> bool:
    async with running(stack, name) as contender, feeding(contender) as feeder:
        await feeder.warm_up(20_000)
        slices = workload(int(rate * seconds)).events.iter_slices(int(rate * STEP_SECONDS))
        steps = [_encode(feeder, rows) for rows in slices]
        finished, start = asyncio.create_task(feeder.finished("end")), time.monotonic()
        topic = feeder.partitions("events")[0].topic
        for step, batches in enumerate(steps):
            await asyncio.sleep(start + step * STEP_SECONDS - time.monotonic())
            for partition, batch in batches.items():
                await feeder.producer.send_batch(batch, topic, partition=partition)
        await feeder.send(markers("end"))
        return await finished - start <= seconds + HELD_WITHIN_SECONDS


def _encode(feeder: Feeder, rows) -> dict:
    batches = defaultdict(feeder.producer.create_batch)
    for item, partition, message in rows.iter_rows():
        assert batches[partition].append(timestamp=None, key=item, value=message, headers=clients.NO_HEADERS)
    return batches
