"""Faults that are set up exactly, rather than left to chance."""

import asyncio
import json
import signal

import pytest

from stream_app.admin.control import open_control
from stream_app.ledger.records import Define, Delete
from tests.support import faulty_worker
from tests.support.deployment import eventually, eventually_async
from tests.support.faults import freeze
from tests.support.traffic import Traffic
from tests.support.workers import get, metric


@pytest.fixture
def deployment(deployment):
    deployment.overrides["default_scale"] = "1:5:1"
    return deployment


async def test_stale_updates_are_overwritten_even_if_their_sender_dies_at_once(deployment):
    await deployment.start_worker()
    with Traffic(deployment) as traffic:
        await asyncio.sleep(1.5)
    await traffic.assert_counted_once()
    former_owner = deployment.producer()
    for name in ("live", "scores"):
        for old in deployment.messages(name)[:100]:
            former_owner.produce(old.topic(), old.value(), old.key(), old.partition(), headers=old.headers())
    assert former_owner.flush(60) == 0
    await traffic.assert_counted_once()


async def test_a_pass_that_raises_or_hangs_holds_up_nothing_else_and_shows(deployment):
    deployment.worker_script = faulty_worker
    worker = await deployment.start_worker()
    async with open_control(deployment.settings) as control:
        for board, beta in {"b0": faulty_worker.RAISES, "b1": faulty_worker.HANGS}.items():
            define = Define(board, scale=deployment.settings.default_scale, beta=beta)
            await control.ledger.append(control.producer, control.ledger.partition_of(board), define)
    deployment.produce([{"board": f"b{n}", "rater": "ann", "item": "a", "value": 4} for n in range(5)])

    def others_carry_on():
        assert {key[0] for key in deployment.compacted("live")} == {f"b{n}" for n in range(5)}
        assert {key[0] for key in deployment.compacted("scores")} == {"b2", "b3", "b4"}
        assert (
            metric(worker, "reputation_pass_failures_total") and metric(worker, "reputation_scores_age") > 3
        )
        status = deployment.run("status").stdout
        assert "'b0': ArithmeticError: a method broke" in status and "longest wait for a pass: " in status

    eventually(others_carry_on)
    assert "a method broke" in deployment.run("ban", "b0", "bo", check=False).stderr
    deployment.run("board", "b0", "--beta", 1)
    assert deployment.table("export", "b0")["mean"].to_list() == [4]
    deployment.run("board", "b0", "--beta", 9, "--method", "yzlm")  # One method alone raises.
    assert "yzlm failed (ArithmeticError: yzlm broke)" in deployment.table("status")["notes"][0]
    assert deployment.table("export", "b0")["mean"].to_list() == [4]
    (update,) = (each for key, each in deployment.compacted("scores").items() if key[:2] == ("b0", "item"))
    assert update["methods"]["mean"] == 4 and "yzlm" not in update["methods"]
    worker.stop()
    assert worker.exit_code == 0


async def test_live_updates_go_on_without_redis_and_readiness_says_that_it_is_away(deployment):
    worker = await deployment.start_worker()
    deployment.stack.redis.kill()
    try:
        deployment.produce([{"rater": "ann", "item": "a", "value": 4}, b"nonsense"])

        def carries_on():
            assert ("default", "item", "a") in deployment.compacted("live")
            assert metric(worker, 'reputation_rejections_total{cause="malformed"}') == 1
            assert metric(worker, "reputation_events_applied_total") == 1
            assert get(worker, "/healthz")[0] == 200
            status, why = get(worker, "/readyz")
            assert status == 503 and "Redis" in why

        eventually(carries_on)
    finally:
        await deployment.stack.redis.start()
    await worker.wait_until_ready()


async def test_a_worker_that_makes_no_progress_says_so_and_exits(deployment):
    worker = await deployment.start_worker(stall_seconds=3)
    freeze(deployment.stack.kafka)
    try:

        def noticed():
            assert get(worker, "/healthz")[0] in (503, None)

        eventually(noticed)
        eventually(lambda: deployment.assert_refused(worker, "stalled"))
    finally:
        deployment.stack.kafka.signal(signal.SIGCONT)


async def test_what_was_deleted_stays_deleted_after_a_rebuild_from_the_ledger(deployment):
    await deployment.start_worker()
    events = [{"board": board, "rater": "ann", "item": item, "value": 4} for board in "xy" for item in "ab"]
    places = deployment.produce([json.dumps(event) for event in events], key=lambda: "one partition")
    async with open_control(deployment.settings) as control:
        await control.settle({"x": dict(places[:2]), "y": dict(places[2:])})
        await control.give(Delete("x"))
        await control.give(Delete("y", "a"))
    deployment.redis.flushall()

    async def rebuilt():
        assert deployment.run("status", check=False).returncode == 0
        assert deployment.table("status")["board", "count"].rows() == [("y", 1)]

    await eventually_async(rebuilt)
    for name in ("live", "scores"):
        assert set(deployment.compacted(name)) == {("y", "item", "b"), ("y", "rater", "ann")}
