"""From a log to the rankings that count, through the engine that the stream uses."""

from reputation.engine import Engine
from reputation.errors import InputError
from reputation.model.definition import Definition
from reputation.model.logs import Log
from reputation.model.snapshot import Rankings


def load_rankings(log: Log) -> tuple[Rankings, list[str], list[str]]:
    """The snapshot at the end of a log, with the ids of its items and of its raters."""
    if log.kind != "rankings":
        raise InputError(f"board {log.board!r} holds {log.kind}, not rankings")
    engine = Engine.of(log, Definition(kind=log.kind))
    rankings = engine.snapshot(log.board)
    assert rankings.kind == "rankings"
    return rankings, *engine.ids(rankings)
