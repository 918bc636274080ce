"""Batches that no producer at hand will write."""

import pytest
from aiokafka import TopicPartition
from aiokafka.consumer import fetcher
from aiokafka.errors import CorruptRecordException
from aiokafka.record.default_records import DefaultRecordBatchBuilder
from aiokafka.record.util import calc_crc32c

from stream_app.kafka.internals import records
from stream_app.kafka.internals.batches import is_misnumbered

GZIP = 1


def batch(offset, values, compression=0, edit=lambda data: data, checksum=calc_crc32c):
    builder = DefaultRecordBatchBuilder(2, compression, False, -1, -1, -1, 1 << 20)
    for delta, value in enumerate(values):
        builder.append(delta, 1000 + delta, None, value, [("name", None)])
    data = edit(bytes(builder.build()))
    return offset.to_bytes(8) + data[8:17] + checksum(data[21:]).to_bytes(4) + data[21:]


def read(*batches, start=0):
    fetched, where = records._Fetched(b"".join(batches)), TopicPartition("events", 0)
    partition = records._AnyRecords(where, fetched, [], start, None, None, True, fetcher.READ_COMMITTED)
    return [(each.offset, each.value, *each.headers) for each in partition]


def test_a_bad_header_name_costs_neither_its_record_nor_any_other():
    bad = batch(2, [b"c", b"d", b"e"], edit=lambda data: data.replace(b"d\2\10name", b"d\2\10n\xe9me"))
    found = read(batch(0, [b"a", b"b"]), bad, batch(5, [b"f"]), start=1)
    assert [each[:2] for each in found] == list(enumerate([b"b", b"c", b"d", b"e", b"f"], 1))
    assert [name for _, _, (name, _) in found] == ["name", "name", "n\ufffdme", "name", "name"]


def test_a_batch_that_cannot_be_decompressed_gives_empty_records_for_intake_to_reject():
    bad = batch(0, [b"a" * 100] * 2, GZIP, edit=lambda data: data.replace(b"\x1f\x8b", b"no"))
    assert [each[:2] for each in read(bad, batch(2, [b"c"]))] == [(0, None), (1, None), (2, b"c")]


def test_a_batch_that_was_damaged_on_the_way_is_not_passed_over():
    with pytest.raises(CorruptRecordException):
        read(batch(0, [b"a"], checksum=lambda data: 0))


@pytest.mark.parametrize("deltas", [(0, 0, 0), (0, 1, 60), (0, 2, 1), (-1, 1, 2)])
def test_records_that_state_the_wrong_offsets_are_numbered_by_their_places(deltas, monkeypatch):
    def misnumbered(data):
        for place, (delta, value) in enumerate(zip(deltas, b"cde", strict=True)):
            zigzag = delta << 1 ^ delta >> 7
            data = data.replace(bytes([2 * place, 1, 2, value]), bytes([zigzag, 1, 2, value]))
        return data

    for name in "MemoryRecords", "PartitionRecords":
        monkeypatch.setattr(fetcher, name, getattr(fetcher, name))
    records.use_bare_records()
    sound = batch(0, [b"a", b"b"]) + batch(2, [b"c", b"d", b"e"]) + batch(5, [b"f" * 100], GZIP)
    assert not any(is_misnumbered(sound[:end]) for end in range(len(sound) + 1))
    data = batch(0, [b"a", b"b"]) + batch(2, [b"c", b"d", b"e"], edit=misnumbered) + batch(5, [b"f"])
    assert is_misnumbered(data)
    where, fetched = TopicPartition("events", 0), fetcher.MemoryRecords(data)
    partition = fetcher.PartitionRecords(where, fetched, [], 1, None, None, True, fetcher.READ_COMMITTED)
    assert [(each.offset, each.value) for each in partition] == list(
        enumerate([b"b", b"c", b"d", b"e", b"f"], 1)
    )
