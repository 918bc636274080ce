"""The registry of methods.

A method is a module with `fit(snapshot, definition) -> Fit`. One line here makes it known
to the stream, the command line, the reports and the shared tests. The last of each kind is its default.
"""

from collections.abc import Callable
from importlib import import_module

from reputation.errors import InputError
from reputation.methods.fit import Fit
from reputation.model.definition import Kind

METHODS: dict[Kind, dict[str, str]] = {
    "ratings": {
        "mean": "ratings.mean",
        "mizzaro": "ratings.mizzaro",
        "yzlm": "ratings.yzlm",
        "dkvd": "ratings.dkvd",
        "borda": "ratings.borda",
        "calibrated": "ratings.calibrated",
    },
    "rankings": {
        "borda": "rankings.borda",
        "weighted_borda": "rankings.weighted_borda",
        "thurstone": "rankings.thurstone",
    },
}


def default_method(kind: Kind) -> str:
    return list(METHODS[kind])[-1]


def check_method(kind: Kind, name: str) -> None:
    if name not in METHODS[kind]:
        raise InputError(f"there is no method {name!r} for {kind}: choose from {', '.join(METHODS[kind])}")


def load_method(kind: Kind, name: str) -> Callable[..., Fit]:
    """Import a method only when it runs, so that a quick command stays quick."""
    check_method(kind, name)
    fit: Callable[..., Fit] = import_module(f"{__name__}.{METHODS[kind][name]}").fit
    return fit
