"""A running mean per item in Bytewax: state saved for recovery, and one update per item and batch."""

import sys
from datetime import timedelta
from pathlib import Path

import bytewax.operators as op
import msgspec
from bytewax.connectors.kafka import KafkaSink, KafkaSinkMessage, KafkaSource
from bytewax.dataflow import Dataflow
from bytewax.recovery import RecoveryConfig, init_db_dir
from bytewax.run import cli_main

kafka, prefix = sys.argv[1:]


class Rating(msgspec.Struct, gc=False):
    item: str
    value: float


class RunningMean(op.StatefulBatchLogic):
    def __init__(self, sums):
        self.count, self.total = sums or (0, 0.0)

    def on_batch(self, values):
        self.count, self.total = self.count + len(values), self.total + sum(values)
        return [self.snapshot()], self.RETAIN

    def snapshot(self):
        return self.count, self.total


decode, encode = msgspec.json.Decoder(Rating).decode, msgspec.json.encode


def keyed(messages):
    return [(rating.item, rating.value) for rating in (decode(message.value) for message in messages)]


def updates(changed):
    return [
        KafkaSinkMessage(item, encode({"item": item, "count": count, "mean": total / count}))
        for item, (count, total) in changed
    ]


flow = Dataflow("running_mean")
source = KafkaSource(
    [kafka], [f"{prefix}.events"], batch_size=10_000, add_config={"fetch.queue.backoff.ms": "10"}
)
ratings = op.flat_map_batch("decode", op.input("events", flow, source), keyed)
means = op.flat_map_batch("encode", op.stateful_batch("mean", ratings, RunningMean), updates)
op.output("live", means, KafkaSink([kafka], f"{prefix}.live"))

(state := Path("state")).mkdir()
init_db_dir(state, 1)
cli_main(flow, epoch_interval=timedelta(seconds=1), recovery_config=RecoveryConfig(state))
