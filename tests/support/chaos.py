"""Faults at random moments, with events and commands flowing."""

import asyncio
import random
from contextlib import suppress

from reputation.errors import ReputationError
from stream_app.admin.control import open_control
from stream_app.ledger.records import Ban, Delete
from tests.support.deployment import PATIENCE_SECONDS
from tests.support.traffic import ITEMS, RATERS, Traffic

MODERATORS = 2


async def endure(deployment, kind_of_faults, names, boards, seed, longest_gap):
    """Afterwards every event must count exactly once, and every command that returned must hold."""
    deployment.overrides |= {"default_scale": "1:5:1", "refresh_seconds": 5 if boards > 100 else 1}
    await asyncio.gather(deployment.start_worker(), deployment.start_worker())
    chance, calm = random.Random(seed), asyncio.Event()
    faults, traffic = kind_of_faults(deployment, chance), Traffic(deployment, seed, boards)
    supervising = asyncio.create_task(faults.supervise())
    moderating = asyncio.gather(
        *(_moderate(traffic, boards, random.Random(f"{seed} {n}"), calm) for n in range(MODERATORS))
    )
    try:
        with traffic:
            for name in names:
                await asyncio.sleep(chance.uniform(0.5, longest_gap))
                await getattr(faults, name)()
            await asyncio.sleep(chance.uniform(0, 1))
            calm.set()
        await faults.heal()
        await asyncio.wait_for(moderating, PATIENCE_SECONDS)
        await traffic.assert_counted_once()
    finally:
        supervising.cancel()
        moderating.cancel()
    assert not [worker.log for worker in deployment.workers if "Traceback" in worker.log.read_text()]
    return traffic


async def _moderate(traffic, boards, chance, calm):
    """A command may fail with an explanation, but it may not hang or raise anything else."""
    while not calm.is_set():
        await asyncio.sleep(chance.uniform(0.5, 2))
        board, rater, item = (str(chance.randrange(n)) for n in (min(boards, 10), RATERS // 4, ITEMS))
        commands = Ban(f"b{board}", rater), Ban(f"b{board}", rater, False), Delete(f"b{board}", item)
        (command,) = chance.choices([*commands, Delete(f"b{board}")], weights=[4, 3, 3, 1])
        with suppress(ReputationError):
            async with open_control(traffic.deployment.settings) as control:
                await control.give(command)
            traffic.confirmed.append(command)
