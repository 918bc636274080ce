"""Times the web server on a board of a thousand items and on one of a million, and the client's producer."""

import argparse
import asyncio
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import aiohttp
import confluent_kafka
import msgspec
import numpy as np

from reputation.simulation.crowds import FIVE_STARS, long_tailed_crowd
from stream_app.admin.backfill import declare_boards, send_logs
from stream_app.admin.control import open_control
from stream_app.client import connect
from stream_app.kafka import clients
from stream_app.settings import Settings
from stream_app.stack.local import local_stack
from stream_app.stack.process import LOOPBACK, free_port

SIZES = 1000, 1_000_000
ROUNDS = 300
random = np.random.default_rng(0)


def _ids(size: int, count: int) -> list[str]:
    return [f"i{number + 1}" for number in random.integers(size, size=count)]


REQUESTS: dict[str, tuple[str, Callable[[int], dict]]] = {
    "a page of 50, anywhere": ("/api/leaderboard", lambda size: {"offset": int(random.integers(size - 50))}),
    "one item": ("/api/item", lambda size: {"item": _ids(size, 1)}),
    "100 items": ("/api/items", lambda size: {"item": _ids(size, 100)}),
    "one rater": ("/api/rater", lambda size: {"rater": f"r{random.integers(size // 5) + 1}"}),
    "explain": ("/api/explain", lambda size: {"item": _ids(size, 1)}),
    "search": ("/api/search", lambda size: {"q": _ids(size, 1)}),
    "the dashboard": ("/", lambda size: {}),
}


async def fill(settings: Settings) -> None:
    logs = [long_tailed_crowd(2 * size, size // 5, size, board=str(size)).log for size in SIZES]
    async with open_control(settings) as control:
        await declare_boards(control, logs, FIVE_STARS)
        await control.settle(await send_logs(control, logs))


async def time_requests(address: str) -> None:
    """The two boards take turns, so that whatever else the machine does falls on both."""
    print(f"{'median ms':24}{SIZES[0]:>10,}{SIZES[1]:>11,}  ratio")
    async with aiohttp.ClientSession(address, raise_for_status=True) as session:
        for name, (path, query) in REQUESTS.items():
            seconds: dict[int, list[float]] = {size: [] for size in SIZES}
            for size in SIZES * ROUNDS:
                parameters, started = query(size) | {"board": size}, time.perf_counter()
                async with session.get(path, params=parameters) as response:
                    await response.read()
                seconds[size].append(time.perf_counter() - started)
            small, large = (1000 * median(each) for each in seconds.values())
            print(f"{name:24}{small:10.2f}{large:11.2f}{large / small:7.2f}")


async def time_producers(settings: Settings, count: int = 300_000) -> None:
    """The peers send the same JSON with the same guarantees, and check nothing."""
    board, topic = str(SIZES[0]), settings.topic("events")
    ratings = [(f"r{number % 9973}", f"i{number % 997}", 1 + number % 5) for number in range(count)]

    def encoded(rater: str, item: str, value: int) -> bytes:
        return msgspec.json.encode({"board": board, "rater": rater, "item": item, "value": value})

    async def ours() -> None:
        async with connect(settings) as client:
            for rater, item, value in ratings:
                await client.rate(board, rater, item, value)

    async def aiokafka() -> None:
        async with clients.producer(settings, compression_type="snappy") as producer:
            for rating in ratings:
                await producer.send(topic, encoded(*rating), board.encode())

    async def confluent() -> None:
        options = {
            "enable.idempotence": True,
            "compression.type": "snappy",
            "queue.buffering.max.messages": 0,
        }
        producer = confluent_kafka.Producer({"bootstrap.servers": settings.kafka} | options)
        for rating in ratings:
            producer.produce(topic, encoded(*rating), board)
        producer.flush()

    print("\nCPU microseconds to send a rating")
    for name, send in {"client.rate": ours, "aiokafka": aiokafka, "confluent-kafka": confluent}.items():
        started = time.process_time()
        await send()
        print(f"{name:24}{(time.process_time() - started) / count * 1e6:10.2f}")


async def main() -> None:
    with TemporaryDirectory() as folder:
        async with local_stack(Path(folder), throwaway=True) as stack:
            await stack.start_worker()
            await fill(stack.settings)
            stack.apps.pop().stop()
            await stack.start_web(port := free_port())
            await time_requests(f"http://{LOOPBACK}:{port}")
            await time_producers(stack.settings)


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    asyncio.run(main())
