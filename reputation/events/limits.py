"""The limits on one event, each far above real use."""

EVENT_BYTES = 512 * 1024
ID_LENGTH = 512
LIST_LENGTH = 10_000
NESTING = 100
SECONDS_AHEAD = 600
"""The latest time wins, so an event from a clock that runs ahead would freeze its rating until then."""
