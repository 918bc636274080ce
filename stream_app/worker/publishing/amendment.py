"""Between a large board's passes: its changed items, with their live scores."""

import time
from typing import NamedTuple

import msgspec
import numpy as np

from reputation.engine import Engine
from reputation.live.evidence import live_evidence
from reputation.live.scores import LiveScores
from state.scoreboard.amending import Amender
from state.scoreboard.layout import Summary
from stream_app.worker.publishing.board_scores import Change

MOST_AMENDED = 50_000
"""Every reader of the board loads all its amendments, so beyond this many it waits for a pass."""


class Amendment(NamedTuple):
    change: Change
    entries: list[bytes]
    summary: Summary


def can_amend(engine: Engine, live: LiveScores, summary: Summary) -> bool:
    """Scores by criterion need a pass."""
    return (
        live.follows_pass(summary.board)
        and engine.boards.definition(summary.board) == summary.definition
        and not len(engine.ratings.criteria.on_board(engine.boards.row(summary.board)))
    )


def amendment_of(
    engine: Engine, live: LiveScores, summary: Summary, amender: Amender, since_pass: bool
) -> Amendment | None:
    """Call this while the engine is at rest. None if only a pass will do."""
    if not can_amend(engine, live, summary):
        return None
    board, scale = summary.board, summary.definition.scale
    assert scale is not None
    if amender.size + len(items := live.take_changed(board, since_pass)) > MOST_AMENDED:
        return None
    ids, plain, (score, low, high) = engine.items.ids(items), engine.items.rows[items], live.read(items)
    count, columns = plain["count"], amender.columns(ids)
    mean = (plain["total"] / count.clip(1)).clip(scale.low, scale.high)
    now = {"count": count, "mean": mean, "mizzaro": plain["score"], summary.method: score}
    now |= {"score": score, "low": low, "high": high}
    now["known"] = np.isfinite(engine.items.read_attributes(items).get("known", np.full(len(items), np.nan)))
    if now["known"].any() and "known" not in columns:
        return None
    columns |= {name: now[name] for name in now.keys() & columns.keys()}
    entries = amender.pack(ids, columns, *live_evidence(engine, live, scale, items))
    counts = engine.items.rows["count"][engine.items.on_board(engine.boards.row(board))]
    sizes = {"count": int(counts.sum()), "items": int(np.count_nonzero(counts))}
    amended = msgspec.structs.replace(summary, **sizes, replaced=engine.replaced(board), time=time.time())
    return Amendment(Change("item", items, columns, count.nonzero()[0], items[count == 0]), entries, amended)
