"""A running mean per item in Quix Streams: RocksDB state with a changelog, and an output topic."""

import sys

from quixstreams import Application

kafka, prefix, linger_ms = sys.argv[1:]
app = Application(
    broker_address=kafka,
    consumer_group=prefix,
    auto_offset_reset="earliest",
    consumer_extra_config={"session.timeout.ms": 300_000, "fetch.queue.backoff.ms": 10},
    producer_extra_config={"linger.ms": int(linger_ms)},
    loglevel="WARNING",
)


def running_mean(rating, state):
    count, total = state.get("sums", (0, 0.0))
    count, total = count + 1, total + rating["value"]
    state.set("sums", (count, total))
    return {"item": rating["item"], "count": count, "mean": total / count}


ratings = app.dataframe(app.topic(f"{prefix}.events"))
ratings.apply(running_mean, stateful=True).to_topic(app.topic(f"{prefix}.live"))
app.run()
