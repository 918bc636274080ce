"""The asyncio client: rate, rank and retract, declare boards, and subscribe to their updates."""

from reputation.errors import InputError, ReputationError
from reputation.events.types import Ranking, Rating, Retraction
from reputation.events.updates import ItemScore, LiveItem, LiveRater, RaterScore
from stream_app.client.client import Client, connect
from stream_app.client.outbox import UnconfirmedError
from stream_app.client.subscription import Removal, Update
from stream_app.settings import Settings

__all__ = [
    "Client",
    "InputError",
    "ItemScore",
    "LiveItem",
    "LiveRater",
    "Ranking",
    "RaterScore",
    "Rating",
    "Removal",
    "ReputationError",
    "Retraction",
    "Settings",
    "UnconfirmedError",
    "Update",
    "connect",
]
