"""Rankings in JSON, which are checked as the stream checks them once their fields have the stream's names."""

from collections import defaultdict
from typing import Any

import msgspec
import polars as pl

from reputation.errors import InputError
from reputation.events.decode import decode_event
from reputation.events.types import Unlisted
from reputation.files.cells.times import Times
from reputation.files.formats.records import Record, Records
from reputation.files.roles import Roles
from reputation.files.sheet import Notify
from reputation.model.ranking_log import RankingLog


def read_ranking_events(
    records: Records, roles: Roles, board: str, unlisted: Unlisted, notify: Notify
) -> dict[int, RankingLog]:
    """By the line that each board begins on."""
    rankings = {line: _renamed(record, roles) for line, record in records.rankings.items()}
    if spelled := {
        line: each["time"] for line, each in rankings.items() if isinstance(each.get("time"), str)
    }:
        times, lines = Times(len(spelled)), pl.Series(list(spelled))
        times.add(pl.Series(list(spelled.values())), lines)
        seconds = times.finish(records.sheet, roles.dates, notify)
        for line, time in zip(spelled, seconds.tolist(), strict=True):
            rankings[line]["time"] = time
    boards: defaultdict[str, dict[int, Any]] = defaultdict(dict)
    for line, record in rankings.items():
        try:
            event = decode_event(msgspec.json.encode({"board": board, "unlisted": unlisted} | record))
        except InputError as error:
            raise records.sheet.error(line, str(error)) from None
        boards[str(event.board)][line] = event
    return {min(events): RankingLog.of(name, list(events.values())) for name, events in boards.items()}


def _renamed(record: Record, roles: Roles) -> Record:
    """Without its nulls, which take the defaults."""
    role_of = {names[0].casefold(): role for role, names in roles.named.items()}
    kept = {key: cell for key, cell in record.items() if key not in roles.named}
    named = {role_of[key.casefold()]: cell for key, cell in record.items() if key.casefold() in role_of}
    return {key: cell for key, cell in (kept | named).items() if cell is not None}
