"""What a new owner sends to the output topics."""

import asyncio
import json

import pytest

from stream_app.admin.control import open_control
from stream_app.ledger.records import Refresh
from tests.support.boards import random_ratings
from tests.support.deployment import PATIENCE_SECONDS, eventually

TOPICS = "live", "scores"
EVENTS = [
    *({"rater": rater, "item": item, "value": value} for rater, item, value in random_ratings(0, count=400)),
    *({"rater": f"fake{number}", "item": "i1", "value": 1} for number in range(30)),
    {"type": "ranking", "board": "jury", "rater": "ann", "order": ["a", "b", "c"]},
    {"rater": "gone", "item": "gone", "value": 3, "time": 1},
    {"type": "retraction", "rater": "gone", "item": "gone", "time": 2},
]


@pytest.fixture
async def worker(deployment):
    """One that has published everything."""
    deployment.overrides |= {"default_scale": "1:5:1", "partitions": 1}
    worker = await deployment.start_worker()
    await send(deployment, EVENTS)
    return worker


async def send(deployment, events):
    places = deployment.produce(events)
    async with open_control(deployment.settings) as control:
        await control.settle({"default": dict(places)})
        await control.give(Refresh("jury"))
    eventually(lambda: assert_topics_agree(deployment))


def assert_topics_agree(deployment):
    live, scores = (deployment.compacted(name) for name in TOPICS)
    assert live.keys() == {key for key in scores if key[0] == "default"}
    for key, update in live.items():
        assert update["count"] == scores[key]["count"]
        assert update.get("score") == pytest.approx(scores[key].get("score"), abs=0.01)


def contents(deployment):
    return [{key: value["count"] for key, value in deployment.compacted(name).items()} for name in TOPICS]


@pytest.mark.parametrize("lose_redis", [False, True])
async def test_a_new_owner_sends_only_what_the_topics_have_wrong(deployment, worker, lose_redis):
    right = contents(deployment)
    worker.kill()
    if lose_redis:
        deployment.redis.flushall()
    producer, spoiled = deployment.producer(), {}
    for name in TOPICS:
        messages = {json.loads(each.key())[2]: each for each in deployment.messages(name)}
        version = max(json.loads(dict(each.headers())["version"]) for each in messages.values())
        wrong = json.dumps(json.loads(messages["i2"].value()) | {"count": 999})
        spoiled = {"i2": wrong, "r3": None, "gone": wrong, "i4": messages["i4"].value()}
        for id_, value in spoiled.items():
            version = [0, 0] if id_ == "i4" else version  # It is right, but from a former owner.
            key = json.dumps(["default", "rater" if id_ == "r3" else "item", id_], separators=(",", ":"))
            producer.produce(
                deployment.settings.topic(name), value, key, headers={"version": json.dumps(version)}
            )
    assert producer.flush(PATIENCE_SECONDS) == 0
    before = {name: len(deployment.messages(name)) for name in TOPICS}
    await deployment.start_worker()

    def mended():
        assert contents(deployment) == right

    eventually(mended)
    await send(deployment, EVENTS[-1:])
    await asyncio.sleep(1)
    for name in TOPICS:
        sent = deployment.messages(name)[before[name] :]
        assert sorted(json.loads(each.key())[2] for each in sent) == sorted(spoiled)


async def test_topics_that_were_made_again_get_every_key(deployment, worker):
    right = contents(deployment)
    worker.kill()
    for deleted in deployment.admin.delete_topics(
        [deployment.settings.topic(name) for name in TOPICS]
    ).values():
        deleted.result(PATIENCE_SECONDS)
    await deployment.start_worker()

    def filled():
        assert contents(deployment) == right
        assert_topics_agree(deployment)

    eventually(filled)
