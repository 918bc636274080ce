"""The worker against its peers, on a real Kafka broker whose own CPU time is not counted."""

import argparse
import asyncio
import logging
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.stream import backlog, steady
from benchmarks.stream.contenders import BYTEWAX, FAUST_DECODING, FAUST_TABLES, KAFKA_STREAMS, OURS, QUIX
from benchmarks.stream.rebuild import catch_up
from benchmarks.stream.restart import restart, takeover
from benchmarks.stream.trickle import follow_trickle
from benchmarks.stream.workloads import SHAPES, workload
from stream_app.stack.local import Stack, local_stack


async def best_of_two(measure, *arguments) -> backlog.Drain:
    """The first run on a fresh machine also pays for a cold broker, and for memory never yet touched."""
    return min([await measure(*arguments) for _ in range(2)], key=lambda drain: drain.cpu_seconds)


async def peers(stack: Stack, size: int) -> None:
    """The live path draining a backlog, then the whole job"""
    results = {}
    for name in (OURS, KAFKA_STREAMS, BYTEWAX, QUIX, FAUST_DECODING, FAUST_TABLES):
        # Faust is slow enough that a tenth of the events tells as much.
        events = workload(size // 10 if name in (FAUST_TABLES, FAUST_DECODING) else size)
        results[name] = result = await best_of_two(backlog.live_path, stack, name, events)
        print(f"  {name:22}{result}  {result.microseconds / results[OURS].microseconds:5.1f} times our CPU")
    whole = await best_of_two(backlog.whole_job, stack, workload(size))
    cpu, wall = results[QUIX].cpu_seconds / whole.cpu_seconds, results[QUIX].seconds / whole.seconds
    print(f"  {'ours, until scored':22}{whole}  Quix Streams: {cpu:.1f} times the CPU, {wall:.1f} the time")


async def boards(stack: Stack, size: int) -> None:
    """One board against a thousand"""
    for count in (1, 1000):
        events = workload(size, boards=count)
        print(f"  {count:5,} live path    {await backlog.live_path(stack, OURS, events, count)}")
        print(f"  {count:5,} until scored {await backlog.whole_job(stack, events, count)}")


async def latency(stack: Stack, size: int) -> None:
    """From each event to the update that includes it, with passes running"""
    for rate in (100, 10_000):
        for name in (OURS, QUIX):
            p50, p99 = 1000 * np.percentile(await steady.latency(stack, name, rate, seconds=20), [50, 99])
            print(f"  {rate:6,} events/s  {name:20} p50 {p50:7.1f} ms  p99 {p99:7.1f} ms")


async def rate(stack: Stack, size: int) -> None:
    """The highest rate held for 15 seconds, with passes running"""
    for name in (OURS, QUIX):
        drained = await backlog.live_path(stack, name, workload(size // 2))
        held = await steady.highest_rate(stack, name, 1.25 * drained.events / drained.seconds, seconds=15)
        print(f"  {name:20}{held:9,} events/s")


async def growth(stack: Stack, size: int) -> None:
    """The live path on ten times the ratings"""
    for shape in SHAPES:
        for count in (size, 10 * size):
            print(f"  {shape:11}{count:11,} {await backlog.live_path(stack, OURS, workload(count, shape))}")
        workload.cache_clear()


async def large(stack: Stack, size: int) -> None:
    """Memory and restart, on ten times the ratings"""
    for per_rater in (100, 5):
        await restart(stack, 10 * size, per_rater)


async def rebuild(stack: Stack, size: int) -> None:
    """The live path on a ledger with a record for each event, and a tenth of the events"""
    print(f"  {await catch_up(stack, size // 10)}")


async def trickle(stack: Stack, size: int) -> None:
    """Ten times the ratings, and then ten a second until a pass has come and gone"""
    print(f"  {await follow_trickle(stack, 10 * size)}")


async def failover(stack: Stack, size: int) -> None:
    """A worker is killed, under default settings"""
    print(f"  another owns its partitions after {await takeover(stack):.1f} s")


PARTS = {
    part.__name__: part for part in (peers, boards, latency, rate, growth, large, rebuild, trickle, failover)
}


async def main(parts: list[str], size: int) -> None:
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
    with TemporaryDirectory() as folder:
        async with local_stack(Path(folder), throwaway=True) as stack:
            for part in parts:
                print(PARTS[part].__doc__, flush=True)
                await PARTS[part](stack, size)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--size", type=int, default=1_000_000, help="events in a backlog")
    arguments = parser.parse_args()
    asyncio.run(main(arguments.only, arguments.size))
