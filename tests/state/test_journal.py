from itertools import count

import numpy as np
import pytest

from reputation.events.types import Ranking, Rating, Retraction
from reputation.model.batch import Batch
from state import journal as journals
from state.errors import FencedError
from state.journal import Journal, journal_key
from state.position import Fingerprint, Position
from tests.support.boards import STARS, contents, verdict_by_id


def traffic(seed, size=300):
    random = np.random.default_rng(seed)
    events = []
    for rater, item, value in random.integers(1, [8, 90, 7], (size, 3)).tolist():
        events.append(Retraction(rater, item) if value == 6 else Rating(rater, item, value))
    return Batch.of([*events, Ranking(seed % 5, [seed, "x"], board="jury")], arrival=seed)


async def test_a_new_owner_loads_the_last_commit_even_in_the_middle_of_a_fold(store, monkeypatch):
    monkeypatch.setattr(journals, "FOLD_SLACK", 0)
    monkeypatch.setattr(journals, "ROWS_PER_FOLD_STEP", 200)
    seen_folding, most_entries = 0, 0
    engine, position = await (journal := Journal(store, 0, epoch=0)).open()
    for step in range(1, 80):
        engine.apply(traffic(step), STARS)
        engine.ban("default", "3", banned=step % 7 == 0)
        position.last = Fingerprint(step, 0)
        await journal.commit(journal.prepare(engine, position))
        seen_folding += journal.folding
        most_entries = max(most_entries, await store.redis.hlen(journal_key(store, 0)))
        loaded, loaded_position = await Journal(store, 0, epoch=0).open()
        assert (contents(loaded), loaded_position) == (contents(engine), position)
    assert seen_folding and most_entries < 25

    for each in (engine, loaded):
        each.apply(traffic(100), STARS)
    got, want = (verdict_by_id(each, methods=["mizzaro"])[0]["mizzaro"] for each in (loaded, engine))
    assert got == pytest.approx(want, abs=1e-7)


async def test_a_commit_whose_answer_was_lost_can_be_sent_again(store, monkeypatch):
    engine, position = await (journal := Journal(store, 0, epoch=0)).open()
    engine.apply(traffic(1), STARS)
    commit, evaluate = journal.prepare(engine, position), store.redis.eval

    async def run_but_time_out(*arguments):
        await evaluate(*arguments)
        raise TimeoutError

    with monkeypatch.context() as patched, pytest.raises(TimeoutError):
        patched.setattr(store.redis, "eval", run_but_time_out)
        await journal.commit(commit)
    await journal.commit(commit)
    assert contents((await Journal(store, 0, epoch=1).open())[0]) == contents(engine)


async def test_a_former_owner_can_neither_commit_nor_come_back(store):
    engine, _ = await (former := Journal(store, 0, epoch=5)).open()
    await Journal(store, 0, epoch=9).open()
    for attempt in (former.commit(former.prepare(engine, Position())), former.check(), former.open()):
        with pytest.raises(FencedError):
            await attempt


async def test_an_owner_notices_that_redis_has_lost_commits(store):
    engine, _ = await (journal := Journal(store, 0, epoch=0)).open()
    older = await store.redis.dump(journal_key(store, 0))
    await journal.commit(journal.prepare(engine, Position()))
    await store.redis.restore(journal_key(store, 0), 0, older, replace=True)
    with pytest.raises(FencedError):
        await journal.commit(journal.prepare(engine, Position()))


async def test_a_commit_may_be_larger_than_any_string_or_request_that_redis_takes(store):
    engine, position = await (journal := Journal(store, 0, epoch=0)).open()
    random, limits = np.random.default_rng(0), ("proto-max-bulk-len", "client-query-buffer-limit")
    engine.apply(Batch.of([Rating(random.bytes(200).hex(), "a", 3) for _ in range(15_000)], 0), STARS)
    before = await store.redis.config_get(*limits)
    try:
        for limit in limits:
            await store.redis.config_set(limit, "1mb")
        await journal.commit(journal.prepare(engine, position))
    finally:
        for limit in before.items():
            await store.redis.config_set(*limit)
    assert await store.redis.memory_usage(journal_key(store, 0), samples=0) > 2 << 20
    assert contents((await Journal(store, 0, epoch=1).open())[0]) == contents(engine)


@pytest.mark.parametrize("pieces_sent", [1, 3])
async def test_a_commit_that_breaks_off_leaves_nothing_and_can_be_sent_again(store, monkeypatch, pieces_sent):
    async def break_off(*arguments):
        if next(sent) == pieces_sent:
            raise TimeoutError
        return await evaluate(*arguments)

    monkeypatch.setattr(journals, "PIECE_BYTES", 500)
    monkeypatch.setattr(journals, "PIECES_PER_READ", 2)
    key, evaluate = journal_key(store, 0), store.redis.eval
    for epoch, is_retried in enumerate([False, True, False]):
        engine, position = await (journal := Journal(store, 0, epoch)).open()
        expected, fields, sent = contents(engine), await store.redis.hlen(key), count()
        engine.apply(traffic(epoch), STARS)
        commit = journal.prepare(engine, position)
        with monkeypatch.context() as patched, pytest.raises(TimeoutError):
            patched.setattr(store.redis, "eval", break_off)
            await journal.commit(commit)
        if is_retried:
            await journal.commit(commit)
            expected, fields = contents(engine), await store.redis.hlen(key)
        assert contents((await Journal(store, 0, epoch).open())[0]) == expected
        assert await store.redis.hlen(key) == fields
