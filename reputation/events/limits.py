"""The limits on one event, each far above real use."""

from reputation.errors import InputError

EVENT_BYTES = 512 * 1024
ID_LENGTH = 512
LIST_LENGTH = 10_000
NESTING = 100
WEIGHT = 100
SECONDS_AHEAD = 600
"""The latest time wins, so an event from a clock that runs ahead would freeze its rating until then."""


def check_id(role: str, id_: str | None) -> None:
    """For an id that did not come through the JSON decoder, such as one on the command line."""
    if id_ is not None and not (0 < len(id_) <= ID_LENGTH and id_.encode(errors="ignore").decode() == id_):
        raise InputError(f"the {role}'s id must be 1 to {ID_LENGTH} characters of Unicode text")
