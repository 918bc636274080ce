"""Reads the journal entries of stored format 1, which kept rows by position. These layouts never change."""

from typing import TypeAlias

import msgspec

Entry: TypeAlias = dict[str, tuple[memoryview, memoryview]]
"""By table, the gaps between the rows' numbers, and the rows."""

_RECORDS = {
    "boards": "low:<f8 high:<f8 step:<f8 newcomer:<f8 floor:<f8 replaced:<i8 banned:<i4 holds:<i4",
    "raters": "board:<u4 count:<i4 score:<f8 steadiness:<f8 banned:<i2 ever_live:<i2 id_start:<u4",
    "items": "board:<u4 count:<i4 score:<f8 steadiness:<f8 total:<f8 withdrawn:<f8 "
    "ever_live:<i4 id_start:<u4",
    "ratings": "rater:<u4 item:<u4 value:<f8 mizzaro_weight:<f8 time:<f8",
    "rater_ids": "text:V64",
    "item_ids": "text:V64",
}
_VALUES = {"declarations": "name definition", "rankings": "rater list_id time entries below"}


def describe(table: str, rows: memoryview) -> tuple[memoryview, list[tuple[str, str]]]:
    """A table's rows as format 2 has them, and the fields of their records."""
    if table in _RECORDS:
        return rows, [field.partition(":")[::2] for field in _RECORDS[table].split()]
    named = [dict(zip(_VALUES[table].split(), row, strict=True)) for row in msgspec.msgpack.decode(rows)]
    return memoryview(msgspec.msgpack.encode(named)), []
