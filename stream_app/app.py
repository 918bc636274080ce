"""The Faust app: the agents in the order that a rating passes them, and the topics that they publish.

events ─► intake_agent ─► ledger ─► board_agent ─► live
                                         └─► periodic_agent ─► pass agents ─► scores
"""

import asyncio
from collections.abc import AsyncIterable

from mode import CrashingSupervisor

from stream_app.client.faust_schema import UpdateSchema
from stream_app.ledger.records import Claim, Events
from stream_app.settings import Settings
from stream_app.worker.application import WorkerApp
from stream_app.worker.intake.appending import append_events
from stream_app.worker.intake.decoding import decode_events
from stream_app.worker.runtime import metrics
from stream_app.worker.runtime.channels import BatchChannel, DueBoard, LedgerEntries, PolledEvents

__all__ = ["app", "live", "scores"]

TICK_SECONDS = 0.05
SHARDS_AT_ONCE = 4
"""More than one, so that a long command on one partition holds up no other."""
PASSES_AT_ONCE = 2

app = WorkerApp(Settings())
live = app.topic(app.settings.topic("live"), schema=UpdateSchema("live"))
scores = app.topic(app.settings.topic("scores"), schema=UpdateSchema("scores"))

quick_boards, slow_boards = BatchChannel(app, "<quick boards>"), BatchChannel(app, "<slow boards>")

# An error in any of these agents stops the worker. By default Faust would go on, with state half updated.


@app.agent(app.events, supervisor_strategy=CrashingSupervisor)
async def intake_agent(stream: AsyncIterable[PolledEvents]) -> None:
    """Decodes events, and appends them to their boards' ledger partitions."""
    async for polled in stream:
        if polled.records:
            events, rejected = decode_events(app.settings, polled)
            # Nothing later may be sent yet: were an earlier row lost, its retry would look like a repeat.
            await asyncio.gather(append_events(app.resources, events), app.resources.rejected.send(rejected))
            metrics.EVENTS_READ.inc(len(events.batch) + len(rejected))
        app.member.acknowledge(polled)


@app.agent(app.ledger, concurrency=SHARDS_AT_ONCE, supervisor_strategy=CrashingSupervisor)
async def board_agent(stream: AsyncIterable[LedgerEntries]) -> None:
    """Applies the ledger's events and commands to their boards."""
    async for lease, entries, applied in stream:
        if shard := app.owner.shard_of(lease):
            async with shard.updating():
                for place, record in entries:
                    if isinstance(record, Events):
                        # The rejections go out under the lock, so that no commit can pass them.
                        await app.resources.rejected.send(shard.apply_events(record))
                    elif not isinstance(record, Claim):
                        await shard.apply_command(place.offset, record)
                    shard.replica.position.last = place
        applied.set()
        del shard  # Or an idle agent would keep the boards of a partition that has moved on.


@app.timer(TICK_SECONDS)
async def periodic_agent() -> None:
    """Queues each board that is due a pass. One that a command is waiting for goes to the front."""
    for shard in list(app.owner.shards.values()):
        for board, is_slow, *how in shard.publisher.refresher.take_due(app.resources.pacer.behind):
            await (slow_boards if is_slow else quick_boards).put(DueBoard(shard.lease, board, *how))


async def pass_agent(stream: AsyncIterable[DueBoard]) -> None:
    """Scores a board by every method, or amends the items that have changed, and publishes what moved."""
    async for lease, board, _, amend in stream:
        if shard := app.owner.shard_of(lease):
            await (shard.publisher.refresher.amend if amend else shard.publisher.refresher.refresh)(board)
        del shard


# Slow boards have an agent of their own, so that quick ones never wait for them.
for name, boards in {"quick_pass_agent": quick_boards, "slow_pass_agent": slow_boards}.items():
    options = {"concurrency": PASSES_AT_ONCE, "supervisor_strategy": CrashingSupervisor}
    app.agent(boards, name=f"{__name__}.{name}", **options)(pass_agent)
