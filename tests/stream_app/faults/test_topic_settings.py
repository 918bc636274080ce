"""Topics as others have set them up, or changed them."""

import json

import pytest
from confluent_kafka.admin import NewTopic

from reputation.errors import InputError
from stream_app.client import Ranking, Rating, connect
from stream_app.kafka.configs import LEAST_LIMIT
from stream_app.kafka.topics import NAMES
from tests.support.deployment import PATIENCE_SECONDS, eventually


@pytest.fixture
def deployment(deployment):
    deployment.overrides["default_scale"] = "1:5:1"
    return deployment


def create(deployment, configs):
    topics = [NewTopic(deployment.settings.topic(name), 3, config=each) for name, each in configs.items()]
    for made in deployment.admin.create_topics(topics).values():
        made.result(PATIENCE_SECONDS)


async def test_everything_that_is_written_fits_a_small_message_limit(deployment):
    # Uncompressed, since the limit applies to what the broker stores.
    small = {"max.message.bytes": str(LEAST_LIMIT), "compression.type": "uncompressed"}
    create(deployment, dict.fromkeys(NAMES, small) | {"events": small | {"max.message.bytes": "200000"}})
    items = [f"{number:0100}" for number in range(3000)]
    async with connect(deployment.settings, check_boards=False) as client:
        await client.send(Rating(number % 50, item, 4, board="films") for number, item in enumerate(items))
        await client.rank("jury", "ann", ["a", "b"])
        await client.send([Ranking("bo", items[:1000], board="jury")])
        with pytest.raises(InputError, match=r"max\.message\.bytes of 200,000"):
            await client.rank("jury", "cy", items)
        await client.rank("jury", "di", ["b", "a"])
        await client.flush()
        deployment.produce([json.dumps({"rater": "x" * 100_000}), *[b"nonsense"] * 1000])
        worker = await deployment.start_worker()
        await client.settle()
    assert deployment.table("status")["board", "count"].rows() == [("films", 3000), ("jury", 2)]

    def all_is_out():
        assert len(deployment.compacted("live")) == 3050
        causes = sorted(each["cause"] for each in deployment.rejected().values())
        assert causes == ["malformed"] * 1001 + ["oversized"]

    eventually(all_is_out)
    assert worker.running


async def test_settings_that_are_changed_under_a_worker_are_put_right_or_stop_it(deployment):
    unclean = {"unclean.leader.election.enable": "true"}
    create(deployment, {"events": unclean, "ledger": unclean})
    worker = await deployment.start_worker()
    ratings = deployment.rate_every_partition("alien")
    eventually(lambda: deployment.assert_live(ratings))

    def all_is_right():
        events, ledger, live, scores = map(deployment.configuration, NAMES[:4])
        assert events["unclean.leader.election.enable"] == ledger["unclean.leader.election.enable"] == "false"
        assert ledger["retention.ms"] == ledger["retention.bytes"] == "-1"
        assert live["cleanup.policy"] == scores["cleanup.policy"] == "compact"

    eventually(all_is_right)
    deployment.configure("ledger", {"retention.ms": 10**9, "retention.bytes": 10**9} | unclean)
    deployment.configure("scores", {"cleanup.policy": "delete"})
    for deleted in deployment.admin.delete_topics([deployment.settings.topic("live")]).values():
        deleted.result(PATIENCE_SECONDS)

    def published_again():
        assert worker.log.read_text().count("setting ") >= 4
        all_is_right()
        deployment.assert_live(ratings)

    eventually(published_again)
    deployment.configure("events", {"cleanup.policy": "compact"})
    eventually(lambda: deployment.assert_refused(worker, "events is compacted"))


@pytest.mark.parametrize(
    ("name", "config", "cause"),
    [
        ("events", {"cleanup.policy": "compact,delete"}, "events is compacted"),
        ("scores", {"max.message.bytes": "1000"}, "set its max.message.bytes to 65536 or more"),
    ],
)
def test_a_worker_does_not_start_on_a_topic_that_it_cannot_use(deployment, name, config, cause):
    create(deployment, {name: config})
    deployment.assert_refuses_to_start(cause)
