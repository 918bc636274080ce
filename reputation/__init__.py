"""Which items are good and which raters to trust: the engine, with no Kafka and no Redis."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from reputation.api import posterior, replay, score
    from reputation.board import Board
    from reputation.errors import InputError
    from reputation.model.scale import Scale
    from reputation.scoring.offline import Scores

__all__ = ["Board", "InputError", "Scale", "Scores", "posterior", "replay", "score"]

# Imported on first use, so that a command that needs none of them starts quickly.
_MODULES = {
    "Board": "board",
    "InputError": "errors",
    "Scale": "model.scale",
    "Scores": "scoring.offline",
    "posterior": "api",
    "replay": "api",
    "score": "api",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
