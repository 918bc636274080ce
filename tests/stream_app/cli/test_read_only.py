"""Commands that only read leave Kafka and Redis as they found them."""

import pytest

from stream_app.kafka.topics import ensure_topics


def created(deployment):
    """The deployment's topics, consumer groups and Redis keys."""
    groups = [each.group_id for each in deployment.admin.list_consumer_groups().result(60).valid]
    names = [
        *deployment.admin.list_topics(timeout=60).topics,
        *groups,
        *map(bytes.decode, deployment.redis.keys()),
    ]
    return {name for name in names if name.startswith(deployment.settings.prefix)}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("status", "no worker has run"),
        ("watch", "no worker has run"),
        ("watch --scores --once --format csv", "no worker has run"),
        ("watch --rejected --current", "no worker has run"),
        ("replay --from-board films", "no worker has run"),
        ("top films", "no board 'films'"),
        ("export films", "no board 'films'"),
        ("explain films alien", "no board 'films'"),
        ("board films", "no board 'films'"),
    ],
)
def test_with_nothing_there_it_says_so_and_creates_nothing(deployment, command, message):
    failed = deployment.run(*command.split(), check=False)
    (line,) = failed.stderr.splitlines()
    assert (failed.returncode, failed.stdout) == (1, "") and message in line
    assert not created(deployment)


async def test_before_the_first_worker_it_shows_the_unread_events(deployment):
    await ensure_topics(deployment.settings)
    deployment.produce([{"rater": "ann", "item": "alien", "value": 4}])
    before = created(deployment)
    assert "workers: 0, owning 0 of 3 partitions\nlag: 1 events" in deployment.run("status").stdout
    assert deployment.run("watch", "--once").stdout == ""
    assert created(deployment) == before
