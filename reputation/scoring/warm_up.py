"""Compiles, or loads from the cache, the loops that a stream of ratings needs."""

from reputation.engine import Engine
from reputation.events.types import DEFAULT_BOARD, Rating
from reputation.live.evidence import live_evidence
from reputation.live.scores import LiveScores
from reputation.model.batch import Batch
from reputation.model.definition import Definition
from reputation.model.scale import Scale
from reputation.scoring.explanation.gather import gather_evidence, judgements_of
from reputation.scoring.passes import run_pass


def warm_up() -> None:
    """A worker calls this before it takes on any board, so that no event waits for the compiler."""
    Engine().reindex()
    engine, definition = Engine(), Definition(scale := Scale(1, 5, 1))
    engine.define(DEFAULT_BOARD, definition)
    ratings = [Rating(rater, item, 1 + (rater * item) % 5) for rater in range(12) for item in range(12)]
    engine.apply(Batch.of(ratings, arrival=0))
    snapshot = engine.snapshot(DEFAULT_BOARD)
    gather_evidence(snapshot, judgements_of(snapshot), run_pass(snapshot, definition))
    live = LiveScores(engine)
    live.start()
    live.renew(DEFAULT_BOARD)
    engine.apply(Batch.of([Rating(0, 0, 1, "criterion")], arrival=0))
    live.read(items := live.take_changed(DEFAULT_BOARD))
    live_evidence(engine, live, scale, items)
