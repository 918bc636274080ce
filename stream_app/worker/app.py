"""The Faust app: three agents, and the tasks that feed them.

Faust spends about as long on one message as the engine does on dozens of events, so agents are given
whole runs of them, over channels, by readers of our own.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial, wraps
from pathlib import Path
from typing import Any
from weakref import WeakMethod

import faust

from stream_app.ledger.topic import Entry
from stream_app.worker import guard
from stream_app.worker.group import Group
from stream_app.worker.intake import Run, take_in
from stream_app.worker.owner import Owner
from stream_app.worker.services import Services
from stream_app.worker.shard import Shard

TICK_SECONDS = 0.05
SHARDS_AT_ONCE = 4
"""So that a long command on one partition holds up no other."""
PASSES_AT_ONCE = 2
"""In each of two queues. Slow boards have their own, so that quick ones never wait for them."""

Job = tuple[WeakMethod[Callable[[Any], Awaitable[None]]], Any]
"""A method and its argument. Faust holds on to an agent's last message, which must not keep a shard alive."""


class _App(faust.App):  # type: ignore[misc]
    class BootStrategy(faust.App.BootStrategy):  # type: ignore[misc]
        enable_kafka = enable_web = enable_sensors = False


def create_app(
    services: Services, group: Group, owner: Owner, folder: Path, fail: Callable[[BaseException], None]
) -> faust.App:
    """`fail` hears of any error. Faust would restart the agent, on state that may be half updated."""
    app = _App(services.settings.prefix, datadir=folder, loop=asyncio.get_running_loop())
    app.flow_control.resume()  # Otherwise Faust's consumer does this, after its first rebalance.
    event_runs, ledger_runs = app.channel(maxsize=1), app.channel(maxsize=1)
    quick_boards, slow_boards = app.channel(maxsize=0), app.channel(maxsize=0)

    async def intake_agent(runs: AsyncIterator[Run]) -> None:
        async for run in runs:
            await take_in(services, run)
            group.acknowledge(run)

    async def board_agent(runs: AsyncIterator[Job]) -> None:
        async for apply, entries in runs:
            await _call(apply, entries)

    async def periodic_agent(due: AsyncIterator[Job]) -> None:
        async for refresh, board in due:
            await _call(refresh, board)

    async def deliver(shard: Shard, entries: list[Entry]) -> None:
        await ledger_runs.put((WeakMethod(shard.apply), entries))

    async def read_events() -> None:
        while True:
            await event_runs.put(await group.poll())

    async def tick() -> None:
        while True:
            await asyncio.sleep(TICK_SECONDS)
            for is_slow, job in _due(owner, services.pace.behind):
                await (slow_boards if is_slow else quick_boards).put(job)

    def supervised(work: Callable[..., Awaitable[None]]) -> Callable[..., Awaitable[None]]:
        @wraps(work)
        async def run(*arguments: Any) -> None:
            try:
                await work(*arguments)
            except Exception as error:
                fail(error)

        return run

    app.agent(event_runs)(supervised(intake_agent))
    app.agent(ledger_runs, concurrency=SHARDS_AT_ONCE)(supervised(board_agent))
    for name, boards in {"quick_boards": quick_boards, "slow_boards": slow_boards}.items():
        app.agent(boards, name=name, concurrency=PASSES_AT_ONCE)(supervised(periodic_agent))
    feeders = read_events, partial(owner.run, deliver), tick
    keepers = (
        group.follow_assignments,
        group.keep_committing,
        group.watch_lag,
        services.notices.run,
        partial(guard.keep_watch, services),
    )
    for work in (*feeders, *keepers):
        app.task(supervised(work))
    return app


def _due(owner: Owner, behind: bool) -> list[tuple[bool, Job]]:
    return [
        (is_slow, (WeakMethod(shard.refresher.refresh), board))
        for shard in owner.shards.values()
        for board, is_slow in shard.refresher.take_due(behind)
    ]


async def _call(method: WeakMethod[Callable[[Any], Awaitable[None]]], argument: Any) -> None:
    if bound := method():
        await bound(argument)
