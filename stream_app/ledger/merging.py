"""Reads consecutive records of events as one, since applying a batch costs much the same whatever its size.

A quiet stream leaves a record for each event, and a rebuild would otherwise take them one at a time.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, TypeAlias

import numpy as np
from aiokafka import ConsumerRecord, TopicPartition

from reputation.model.batch import Batch
from state.position import Fingerprint
from stream_app.kafka.fingerprints import fingerprint
from stream_app.ledger.records import (
    Events,
    Record,
    Round,
    StoredEvents,
    decode_stored,
    place_of,
    unpack_batch,
)

Entry: TypeAlias = tuple[Fingerprint, Record]
"""Merged records have the fingerprint of the last."""


def decode_merged(
    messages: Sequence[ConsumerRecord], source: TopicPartition, partitions: int
) -> Iterator[Entry]:
    done = 0
    for terms, alike in groupby([decode_stored(each, source, partitions) for each in messages], _terms):
        run: list[Any] = list(alike)
        own, done = messages[done : done + len(run)], done + len(run)
        if terms is None:
            yield from zip(map(fingerprint, own), run, strict=True)
        else:
            yield fingerprint(own[-1]), Events(_batch(run, place_of(own[0], source)), _round(run))


def _terms(record: object) -> object:
    """What records of events must share to be merged."""
    return (record.round.generation, record.round.default_scale) if type(record) is StoredEvents else None


def _batch(run: list[StoredEvents], where: str) -> Batch:
    """A record has only the columns that its events need, so those with the same are unpacked together."""
    layouts = defaultdict(list)
    for place, record in enumerate(run):
        layouts[tuple(record.columns)].append(place)
    batches = [unpack_batch([run[place] for place in places], where) for places in layouts.values()]
    if len(batches) == 1:
        return batches[0]
    places = [place for places in layouts.values() for place in places]
    sizes = [len(run[place].columns["action"][1]) for place in places]  # An action is one byte.
    return Batch.interleaved(batches, np.repeat(places, sizes))


def _round(run: list[StoredEvents]) -> Round:
    first, last_read = (
        run[0].round,
        dict(sorted([read for each in run for read in each.round.last_read.items()])),
    )
    return Round(first.generation, last_read, first.default_scale, min([each.round.oldest for each in run]))
