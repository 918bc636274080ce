"""Records in columns must be those that aiokafka's own loop gives, whatever was fetched."""

import random
from types import SimpleNamespace

import pytest
from aiokafka import TopicPartition
from aiokafka.consumer import fetcher
from aiokafka.errors import CorruptRecordException
from aiokafka.record.default_records import DefaultRecordBatchBuilder
from aiokafka.record.legacy_records import LegacyRecordBatchBuilder
from aiokafka.record.util import calc_crc32c

from stream_app.kafka.fingerprints import fingerprint
from stream_app.kafka.internals import batches
from stream_app.kafka.internals.columns import in_columns
from stream_app.kafka.internals.records import use_bare_records

WHERE = TopicPartition("events", 0)
LOG_APPEND_TIME, CONTROL = 8, 32
HEADER_NAMES = b"name", b"n\xe9me"
ABORT, COMMIT = b"\0\0\0\0", b"\0\0\0\1"


@pytest.fixture(autouse=True)
def as_in_a_worker(monkeypatch):
    for name in "MemoryRecords", "PartitionRecords", "FetchResult":
        monkeypatch.setattr(fetcher, name, getattr(fetcher, name))
    use_bare_records()


def batch(offset, records, codec=0, flags=0, producer=-1, edit=lambda data: data):
    """Each record is its offset in the batch, and its timestamp, key, value and headers."""
    builder = DefaultRecordBatchBuilder(2, codec, producer >= 0, producer, 0, 0, 1 << 20)
    for record in records:
        builder.append(*record)
    data = bytearray(edit(bytes(builder.build())))
    data[22] |= flags
    return offset.to_bytes(8) + data[8:17] + calc_crc32c(data[21:]).to_bytes(4) + data[21:]


def random_fetch(draw, odd):
    """Its bytes, the offset to read from, and its aborted transactions."""
    data, offset, aborted = b"", (first := draw.choice([0, 2**40])), []
    for _ in range(draw.randint(1, 5)):
        deltas = list(range(draw.choice([1, 2, 5, 70])))
        codec, flags = draw.choice([0, 0, 0, 1, 2, 3, 4]), draw.choice([0, 0, LOG_APPEND_TIME])
        if len(deltas) > 2 and draw.random() < odd:  # Compacted, or misnumbered where a broker allows that.
            deltas[1:2] = [] if codec else draw.choice([[], [0], [99]])
        records = [
            (
                delta,
                draw.choice([-1, 0, 1_735_689_600_000 + draw.randrange(10**6)]),
                draw.choice([None, b"", b"key" * 50]),
                draw.choice([None, b"", draw.randbytes(draw.choice([1, 63, 64, 9000]))]),
                draw.choice([[], [("name", None), ("other", b"value")]]),
            )
            for delta in deltas
        ]
        producer, name = draw.choice([-1, -1, offset + 1]), b"name" if codec else draw.choice(HEADER_NAMES)
        data += batch(
            offset, records, codec, flags, producer, lambda data, to=name: data.replace(b"name", to)
        )
        began, offset = offset, offset + deltas[-1] + 1
        if producer >= 0:
            marker = ABORT if draw.random() < odd else COMMIT
            aborted += [(producer, began)] if marker == ABORT else []
            data += batch(offset, [(0, 5, marker, b"", [])], 0, CONTROL, producer)
            offset += 1
    cut_short = batch(offset, [(0, 5, None, b"x" * 100, [])])[: draw.choice([0, 5, 30, 100])]
    return data + cut_short, first + draw.randint(0, int.from_bytes(data[23:27])), aborted


def polls(data, offset, aborted, most, **options):
    """What each poll gives, with the position after it."""
    state = SimpleNamespace(paused=False, position=offset)
    state.consumed_to = lambda position: setattr(state, "position", position)
    keys, parser = options.get("key_deserializer"), fetcher.MemoryRecords(data)
    records = fetcher.PartitionRecords(
        WHERE, parser, aborted, offset, keys, None, True, fetcher.READ_COMMITTED
    )
    assignment = SimpleNamespace(active=True, state_value=lambda _: state)
    result = fetcher.FetchResult(WHERE, assignment=assignment, partition_records=records, backoff=0)
    while result.has_more():
        yield result.getall(most), state.position


def assert_same(data, offset, aborted=(), most=None):
    *_, (_, end) = ordinary = list(polls(data, offset, aborted, None))
    expected = [record for records, _ in ordinary for record in records]
    for columns, position in polls(data, offset, aborted, most, **in_columns()):
        own, expected = expected[: len(columns)], expected[len(columns) :]
        found = zip(columns.offset.tolist(), columns.timestamp.tolist(), columns.values, strict=True)
        assert list(found) == [(each.offset, each.timestamp or 0, each.value or b"") for each in own]
        assert not own or (fingerprint(columns.last) == fingerprint(own[-1]) and own[-1].offset < position)
        assert len(own) <= (most or len(own)) and position <= (expected[0].offset if expected else end)
    assert not expected and position == end


@pytest.mark.parametrize("odd", [0, 0.2])
def test_columns_hold_what_the_records_do(odd):
    draw = random.Random(0)
    for _ in range(400):
        data, offset, aborted = random_fetch(draw, odd)
        assert_same(data, offset, aborted, draw.choice([None, 1, 3, 50]))
        if not odd:
            batches.locate_records(data)  # Or the two ways were one.


def test_an_old_format_and_a_batch_that_cannot_be_decompressed_are_left_to_the_other_parsers():
    old = LegacyRecordBatchBuilder(1, 0, 1 << 20)
    old.append(0, 5, None, b"x" * 100)
    broken = batch(0, [(0, 5, None, b"x" * 100, [])], 1, edit=lambda data: data.replace(b"\x1f\x8b", b"no"))
    for data in bytes(old.build()), broken:
        with pytest.raises(batches.UnusualError):
            batches.locate_records(data)
        assert_same(data, 0)


def test_a_fetch_that_would_fill_the_memory_is_decompressed_a_batch_at_a_time():
    data = b"".join(batch(offset, [(0, 5, None, bytes(1 << 20), [])], 4) for offset in range(40))
    with pytest.raises(batches.UnusualError):
        batches.locate_records(data)
    assert_same(data, 0, most=7)


def test_a_batch_that_was_damaged_on_the_way_is_not_passed_over():
    data = batch(0, [(0, 5, None, b"sound", [])]).replace(b"sound", b"Sound")
    with pytest.raises(CorruptRecordException):
        list(polls(data, 0, [], None, **in_columns()))
