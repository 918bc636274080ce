"""The in-memory state of any number of boards. Files and the stream both go through it."""

from reputation.engine.engine import Engine

__all__ = ["Engine"]
