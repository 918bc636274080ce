"""From a log to the rankings that count."""

from collections.abc import Sequence

from reputation.errors import InputError
from reputation.model.logs import Log
from reputation.model.snapshot import Rankings
from reputation.scoring.ranking_shortcut import final_rankings


def load_rankings(log: Log) -> tuple[Rankings, Sequence[str], Sequence[str]]:
    """The snapshot at the end of a log, with the ids of its items and of its raters."""
    if log.kind != "rankings":
        raise InputError(f"board {log.board!r} holds {log.kind}, not rankings")
    return final_rankings(log)[:3]
