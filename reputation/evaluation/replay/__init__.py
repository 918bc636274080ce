"""Feed a log through the engine in time order, and evaluate every method as it unfolds."""

from reputation.evaluation.replay.summary import Replay, replay_logs

__all__ = ["Replay", "replay_logs"]
