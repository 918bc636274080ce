"""One deployment on the test servers: its own prefix, real worker processes, and a foreign Kafka client."""

import asyncio
import json
import os
import subprocess
import sys
import time
import uuid
from functools import cached_property

import confluent_kafka
import polars as pl
import redis
from confluent_kafka.admin import AdminClient, AlterConfigOpType, ConfigEntry, ConfigResource

from stream_app.ledger.records import partition_of
from stream_app.settings import Settings
from stream_app.stack import servers
from stream_app.stack.process import free_port

PATIENCE_SECONDS = 120


def eventually(check, seconds=PATIENCE_SECONDS):
    """Call `check` until its assertions hold, and return what it returns."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return check()
        except AssertionError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)


async def eventually_async(check, seconds=PATIENCE_SECONDS):
    return await asyncio.to_thread(eventually, lambda: asyncio.run(check()), seconds)


def free_ports(count):
    return [free_port() for _ in range(count)]


class Deployment:
    def __init__(self, stack, folder, **overrides):
        quick = {"refresh_seconds": 0.3, "session_seconds": 3, "partitions": 3}
        self.stack, self.folder, self.workers = stack, folder, []
        self.worker_script = None
        """A module to run in place of `reputation worker`."""
        self.overrides = stack.overrides | {"prefix": f"test-{uuid.uuid4().hex[:8]}"} | quick | overrides
        self.kafka_config = {"bootstrap.servers": stack.overrides["kafka"], "log_level": 0}
        # By default librdkafka leaves a broker that has come back for 10 s, and waits on a frozen one for 30.
        self.kafka_config |= {"reconnect.backoff.max.ms": 500, "socket.connection.setup.timeout.ms": 3000}

    @property
    def settings(self):
        return Settings(**self.overrides)

    def environment(self, **overrides):
        return {
            f"REPUTATION_{name.upper()}": str(value) for name, value in (self.overrides | overrides).items()
        }

    @cached_property
    def redis(self):
        return redis.Redis.from_url(self.stack.overrides["redis"])

    @cached_property
    def admin(self):
        return AdminClient(self.kafka_config)

    def new_worker(self, **overrides):
        """A worker process that is yet to be launched."""
        self.workers.append(
            servers.worker(self.folder / f"worker-{len(self.workers)}.log", self.environment(**overrides))
        )
        if self.worker_script:
            self.workers[-1].command = [sys.executable, self.worker_script.__file__]
        return self.workers[-1]

    async def start_worker(self, **overrides):
        worker = self.new_worker(**overrides)
        await worker.start()
        return worker

    def assert_refused(self, worker, cause):
        assert worker.exit_code == 1
        assert cause in worker.last_words()

    def assert_refuses_to_start(self, cause, **overrides):
        (worker := self.new_worker(**overrides)).launch()
        eventually(lambda: self.assert_refused(worker, cause))

    def close(self):
        for worker in self.workers:
            worker.kill()

    def run(self, *arguments, check=True, **overrides):
        """Run the `reputation` command."""
        command = [sys.executable, "-m", "stream_app", *map(str, arguments)]
        environment = os.environ | self.environment(**overrides)
        done = subprocess.run(
            command, env=environment, capture_output=True, text=True, timeout=2 * PATIENCE_SECONDS
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    def table(self, *arguments):
        return pl.DataFrame(
            json.loads(self.run(*arguments, "--format", "json").stdout), infer_schema_length=None
        )

    def producer(self, **config):
        return confluent_kafka.Producer(self.kafka_config | {"enable.idempotence": True} | config)

    def produce(self, events, key=lambda: None, **config):
        """Send dictionaries as JSON, and anything else as it is. Returns each one's partition and offset."""
        producer, places = self.producer(**config), {}
        for number, event in enumerate(events):

            def delivered(error, message, number=number):
                assert error is None
                places[number] = message.partition(), message.offset()

            value = json.dumps(event) if isinstance(event, dict) else event
            producer.produce(self.settings.topic("events"), value, key(), on_delivery=delivered)
        assert producer.flush(PATIENCE_SECONDS) == 0
        return [places[number] for number in range(len(events))]

    def rate_every_partition(self, item):
        """One rating through each partition of the events topic and of the ledger. Returns the ratings."""
        count, producer = self.settings.partitions, self.producer()
        boards = {partition_of(f"b{number}", count): f"b{number}" for number in range(10 * count)}
        ratings = [{"board": boards[n], "rater": "ann", "item": item, "value": 4} for n in range(count)]
        for partition, rating in enumerate(ratings):
            producer.produce(self.settings.topic("events"), json.dumps(rating), partition=partition)
        assert producer.flush(PATIENCE_SECONDS) == 0
        return ratings

    def assert_live(self, ratings):
        keys = {tuple(json.loads(message.key())) for message in self.messages("live")}
        assert {(each["board"], "item", each["item"]) for each in ratings} <= keys

    def configure(self, name, settings):
        """Change some of a topic's settings."""
        changes = [
            ConfigEntry(setting, str(value), incremental_operation=AlterConfigOpType.SET)
            for setting, value in settings.items()
        ]
        topic = ConfigResource("topic", self.settings.topic(name), incremental_configs=changes)
        self.admin.incremental_alter_configs([topic])[topic].result(PATIENCE_SECONDS)

    def configuration(self, name):
        topic = ConfigResource("topic", self.settings.topic(name))
        try:
            entries = self.admin.describe_configs([topic])[topic].result(PATIENCE_SECONDS)
        except confluent_kafka.KafkaException as error:
            raise AssertionError(error) from None
        return {setting: entry.value for setting, entry in entries.items()}

    def messages(self, name):
        """All that a topic holds now."""
        topic, found = self.settings.topic(name), []
        reading = {"group.id": "reader", "enable.partition.eof": True, "enable.auto.commit": False}
        consumer = confluent_kafka.Consumer(self.kafka_config | reading | {"fetch.wait.max.ms": 10})
        unfinished = set(consumer.list_topics(topic, timeout=PATIENCE_SECONDS).topics[topic].partitions)
        consumer.assign(
            [
                confluent_kafka.TopicPartition(topic, each, confluent_kafka.OFFSET_BEGINNING)
                for each in unfinished
            ]
        )
        while unfinished:
            for message in consumer.consume(10_000, timeout=0.05):
                if not message.error():
                    found.append(message)
                elif message.error().code() == confluent_kafka.KafkaError._PARTITION_EOF:
                    unfinished.discard(message.partition())
        consumer.close()
        return found

    def compacted(self, name):
        """What compaction would leave of a topic, which must also be the highest version of each key."""
        last, highest = {}, {}
        for message in self.messages(name):
            version = json.loads(dict(message.headers())["version"])
            last[message.key()] = version, message.value()
            highest[message.key()] = max(version, highest.get(message.key(), version))
        assert {key: version for key, (version, _) in last.items()} == highest
        return {tuple(json.loads(key)): json.loads(value) for key, (_, value) in last.items() if value}

    def rejected(self):
        """The rejected topic by source partition and offset: each one's headers, and the event."""
        found = {}
        for message in self.messages("rejected"):
            headers = {name: value.decode() for name, value in message.headers()}
            source = headers["topic"], int(headers["partition"]), int(headers["offset"])
            assert tuple(json.loads(message.key())) == source
            found[source[1:]] = headers | {"event": message.value()}
        return found
