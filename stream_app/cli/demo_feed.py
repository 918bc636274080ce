"""What `reputation up --demo` sends: a crowd with attacks in it, and a jury's rankings."""

import asyncio
from dataclasses import replace
from itertools import product

import numpy as np

from reputation.kernels.arrays import pick
from reputation.model.logs import RatingLog
from reputation.model.ranking_log import RankingLog
from reputation.simulation import Attack
from reputation.simulation.attacks import add_attack
from reputation.simulation.crowds import FIVE_STARS, long_tailed_crowd
from reputation.simulation.rankings import ranking_crowd
from stream_app.admin.backfill import declare_boards, send_logs
from stream_app.admin.control import Control, open_control
from stream_app.settings import Settings

RATINGS, RATERS = 30_000, 1200
OPENING_SHARE = 0.6
"""Of the ratings, sent at once. The rest follow at a pace that can be watched."""
PER_SECOND, STEPS_PER_SECOND = 24, 4

_ADJECTIVES = (
    "Amber Broken Distant Electric Golden Hidden Hollow Last Midnight Northern Paper Quiet Silver Wild Winter"
)
_NOUNS = "Atlas Canyon Circus Compass Empire Garden Harbour Island Lantern Orchard Signal Tide Voyage"


async def feed_demo(settings: Settings) -> None:
    titles = [" ".join(words) for words in product(_ADJECTIVES.split(), _NOUNS.split())]
    titles = pick(titles, np.random.default_rng(0).permutation(len(titles)))
    films, jury = _films(titles), _jury(titles[:12])
    opening = round(OPENING_SHARE * len(films))
    async with open_control(settings) as control:
        await declare_boards(control, [films], FIVE_STARS)
        await control.settle(await send_logs(control, [films[:opening], jury]))
        await _trickle(control, films[opening:])


async def _trickle(control: Control, log: RatingLog) -> None:
    step = PER_SECOND // STEPS_PER_SECOND
    for start in range(0, len(log), step):
        await send_logs(control, [log[start : start + step]])
        await asyncio.sleep(1 / STEPS_PER_SECOND)


def _films(titles: list[str]) -> RatingLog:
    log = replace(long_tailed_crowd(RATINGS, RATERS, len(titles), board="demo").log, items=titles)
    for attack in Attack.RING, Attack.EXTREME:
        log = add_attack(log, FIVE_STARS, attack).log
    return log


def _jury(titles: list[str]) -> RankingLog:
    log = ranking_crowd(len(titles), 40, length=(5, 9), reversed_share=0.1, board="demo-jury").log
    named = {f"i{number}": title for number, title in enumerate(titles, 1)}
    return replace(log, items=[named[item] for item in log.items])
