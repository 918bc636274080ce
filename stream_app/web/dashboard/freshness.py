"""How far a board's scores can be relied on, in a colour and a few words."""

from typing import Literal

from reputation.scoring.explanation.account import counted
from stream_app.admin.boards import Board
from stream_app.web.dashboard.display import duration

# As much as may be on its way at any moment, under traffic that the workers keep up with:
EVENTS_IN_FLIGHT, BATCHES_IN_FLIGHT, SECONDS_IN_FLIGHT = 10_000, 500, 60


def freshness_of(board: Board) -> tuple[Literal["good", "slow", "bad"], str]:
    unread = f"{counted(board.event_lag or 0, 'event')} unread"
    if board.failure:
        return "bad", "Pass failed"
    if not board.worker:
        return "bad", f"No worker, {unread}" if board.event_lag else "No worker"
    if board.event_lag is None:
        return "bad", "Kafka is not answering"
    if board.event_lag > EVENTS_IN_FLIGHT:
        return "slow", f"Behind: {unread}"
    if board.problems:
        return "bad", "Worker not ready"
    if board.waiting and board.waiting >= SECONDS_IN_FLIGHT:
        return "slow", f"Behind by {duration(board.waiting)}"
    if board.ledger_lag > BATCHES_IN_FLIGHT:
        return "slow", "Catching up"
    return (
        "good",
        "Live" if board.event_lag or board.ledger_lag or board.waiting is not None else "Up to date",
    )
