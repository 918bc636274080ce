"""Wall time of each command as a whole process, and of the Python interfaces, on a tiny and a large board."""

import argparse
import asyncio
import os
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

import reputation
from stream_app.client import connect
from stream_app.stack.local import Stack, local_stack

seconds: defaultdict[str, list[float]] = defaultdict(list)


@contextmanager
def timed(name: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    seconds[name].append(time.perf_counter() - started)


def run(stack: Stack, name: str, *arguments: object, **environment: str) -> None:
    command = [sys.executable, "-m", "stream_app", *map(str, arguments)]
    with timed(name):
        subprocess.run(
            command, env=os.environ | stack.environment | environment, check=True, capture_output=True
        )


def time_commands(stack: Stack, file: Path, size: int) -> None:
    board, ranks = f"board-{size}", file.with_name("ranks.csv")
    sizes = "--ratings", size, "--raters", size // 5, "--items", max(size // 50, 20)
    run(stack, "simulate", "simulate", file, "--crowd", "long-tailed", *sizes)
    run(stack, "score, first run", "score", file, NUMBA_CACHE_DIR=str(stack.folder / f"empty-{size}"))
    run(stack, "score", "score", file)
    run(stack, "replay --report", "replay", file, "--report", file.with_name("report.html"))
    run(stack, "send --wait", "send", file, "--board", board, "--wait")
    item, rater = pl.read_csv(file, n_rows=1).select("item", "rater").row(0)
    for command, *arguments in [("ban", rater), ("board",), ("top",), ("export",), ("explain", item)]:
        run(stack, command, command, board, *arguments)
    run(stack, "export --raters", "export", board, "--raters", "--format", "csv")
    run(stack, "watch --once", "watch", "--board", board, "--once")
    run(stack, "status", "status")
    table = pl.read_csv(file).select("rater", "item", rank=6 - pl.col("value"))
    table.write_csv(ranks)
    run(stack, "score, rankings", "score", ranks)


async def time_python(stack: Stack, file: Path, size: int) -> None:
    table = pl.read_csv(file).select("rater", "item", "value")
    rows = table.rows()
    reputation.score(table.head(100))
    with timed("reputation.score(table)"):
        len(reputation.score(table).items)
    with timed("Board.rate, one at a time"):
        board = reputation.Board("1:5:1")
        for row in rows:
            board.rate(*row)
        board.live(rows[0][1])
    async with connect(stack.settings) as client:
        await client.declare(name := f"client-{size}", scale="1:5:1")
        with timed("client.rate, then flush"):
            for row in rows:
                await client.rate(name, *row)
            await client.flush()
        await client.settle()


async def main(sizes: list[int]) -> None:
    with TemporaryDirectory() as folder:
        async with local_stack(Path(folder), throwaway=True) as stack:
            await stack.start_worker()
            for size in sizes:
                time_commands(stack, file := Path(folder, "ratings.csv"), size)
                await time_python(stack, file, size)
    print(f"{'seconds':28}" + "".join(f"{size:12,}" for size in sizes))
    for name, times in seconds.items():
        print(f"{name:28}" + "".join(f"{each:12.3f}" for each in times))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 1_000_000])
    asyncio.run(main(parser.parse_args().sizes))
