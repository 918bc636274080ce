"""Puts scores into Redis as a worker's pass would, with no Kafka."""

import time

import numpy as np

from reputation.engine import Engine
from reputation.methods.fit import Flag
from reputation.model.logs import RatingLog
from reputation.scoring.passes import run_pass
from state.journal import journal_key
from state.scoreboard import rebuild, write
from state.scoreboard.layout import Summary

AWKWARD_IDS = [
    *("<script>alert(1)</script>", '"><img src=x onerror=alert(1)>', "{{ 7 * 7 }}", "=1+1", "日本語", "🙂"),
    *("a/b", ".", "..", "%2F", "?", "#", "a b", " a ", "a+b&c=d", "a\\b", "a,b", "a\nb", "null", "007"),
]


def log_of(board, ratings):
    """From (rater, item, value) triples."""
    raters, items = (list(dict.fromkeys(each[part] for each in ratings)) for part in (0, 1))
    rater = np.array([raters.index(each[0]) for each in ratings], np.int32)
    item = np.array([items.index(each[1]) for each in ratings], np.int32)
    value = np.array([each[2] for each in ratings], float)
    columns = {"rater": rater, "item": item, "value": value, "time": np.arange(len(ratings), dtype=float)}
    return RatingLog(board, raters, items, columns=columns)


def snapshot_of(log, definition):
    """The snapshot, the ids of its items, and those of its raters."""
    engine = Engine()
    engine.define(log.board, definition)
    engine.load(log)
    snapshot = engine.snapshot(log.board)
    return snapshot, *engine.ids(snapshot)


async def publish(store, log, definition, edit=None):
    """`edit` may change the verdict first, and is also given the raters' ids."""
    snapshot, items, raters = snapshot_of(log, definition)
    verdict = run_pass(snapshot, definition)
    if edit:
        edit(verdict, raters)
    sizes = len(snapshot.unmerged.rater), len(items), len(raters)
    summary = Summary(
        log.board, definition, *sizes, 0, 0, 0, 0, time.time(), 0, verdict.method, verdict.notes
    )
    await store.redis.hset(journal_key(store, 0), "epoch", 1)
    await write.replace(store, 1, summary, write.pack(items, raters, verdict, snapshot))
    await rebuild.finish(store, 0, 1, 1, await store.server_id())
    return verdict


def flag_a_ring(verdict, raters):
    """An edit for `publish`: raters named `ring...` form group 1, and `spam...` rate at random."""
    ring, spam = (np.array([each.startswith(start) for each in raters]) for start in ("ring", "spam"))
    verdict.raters["flags"] = (ring * Flag.COORDINATED + spam * Flag.RANDOM).astype(np.uint8)
    verdict.raters["group"] = ring.astype(np.int32)
