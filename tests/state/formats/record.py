"""Records a sample of the current stored format: `python -m tests.state.formats.record`.

Run it once for each new format version. Never record an old version's sample again.
"""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from reputation.model.scale import Scale
from state.store import FORMAT
from stream_app.admin.control import open_control
from stream_app.ledger.records import Ban, Define, Delete
from stream_app.stack.local import local_stack
from tests.support.deployment import Deployment

PREFIX = "sample"


class Message(msgspec.Struct):
    partition: int
    timestamp: int
    value: bytes
    headers: list[tuple[str, bytes]]


class Sample(msgspec.Struct):
    topics: dict[str, list[Message]]
    hashes: dict[str, dict[bytes, bytes]]
    strings: dict[str, bytes]


def rating(rater, item, value, time, board="films"):
    return {"board": board, "rater": rater, "item": item, "value": value, "time": time}


EVENTS = [
    rating("ann", "alien", 2, 10),
    rating("ann", "alien", 5, 20),
    rating("bo", "alien", 4, 10),
    rating("bo", "日本語", 3, 10),
    rating("troll", "alien", 1, 10),
    rating("ann", "withdrawn", 3, 10),
    {"type": "retraction", "board": "films", "rater": "ann", "item": "withdrawn", "time": 30},
    rating("ann", "deleted", 3, 10),
    rating("ann", "anything", 0.5, 10, board="closed"),
    {"type": "ranking", "board": "jury", "rater": "bo", "order": ["a", ["b", "c"], "d"], "list": "final"},
    {"type": "ranking", "board": "jury", "rater": "cy", "order": ["a"], "unlisted": "below"},
]


async def record(deployment):
    worker = await deployment.start_worker(default_scale="0:1")
    async with open_control(deployment.settings) as control:
        await control.give(Define("films", scale=Scale(1, 5, 1), method="yzlm", beta=0.5))
        places = deployment.produce(EVENTS, key=lambda: "in order")
        await control.settle(
            {event["board"]: dict([place]) for event, place in zip(EVENTS, places, strict=True)}
        )
        for command in (Ban("films", "troll"), Delete("films", "deleted"), Delete("closed")):
            await control.give(command)
    worker.stop()
    redis = deployment.redis
    return Sample(
        topics={
            name: [
                Message(m.partition(), m.timestamp()[1], m.value(), m.headers() or [])
                for m in deployment.messages(name)
            ]
            for name in ("events", "ledger")
        },
        hashes={key.decode(): redis.hgetall(key) for key in redis.scan_iter(_type="hash")},
        strings={key.decode(): redis.get(key) for key in redis.scan_iter(f"{PREFIX}:scores:*")},
    )


async def main():
    with TemporaryDirectory() as folder:
        async with local_stack(Path(folder), throwaway=True) as stack:
            return await record(Deployment(stack, Path(folder), prefix=PREFIX))


if __name__ == "__main__":
    with Path(__file__).with_name(f"version-{FORMAT}.msgpack").open("xb") as file:
        file.write(msgspec.msgpack.encode(asyncio.run(main())))
