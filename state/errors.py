"""How using the state tables can fail."""

from reputation.errors import ReputationError


class UnsafeError(ReputationError):
    """Carrying on would lose or corrupt data. An operator has to step in."""


class RebuildingError(ReputationError):
    """Redis is new or has lost data, and the workers have yet to put every board's scores in it."""


class FencedError(Exception):
    """What is stored is no longer what this owner wrote: there is a newer owner, or Redis lost data."""
