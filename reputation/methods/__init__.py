"""The registry of methods.

A method is a module with `fit(snapshot, definition) -> Fit`. One line here makes it known
to the stream, the command line, the reports and the shared tests.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module

from reputation.errors import InputError
from reputation.methods.fit import Fit
from reputation.model.kinds import Kind


@dataclass(frozen=True)
class Method:
    module: str
    """Within this package."""
    live: bool = False
    """Whether it reads the scores that the engine updates with every rating."""


METHODS: dict[Kind, dict[str, Method]] = {
    "ratings": {
        "mean": Method("ratings.mean"),
        "mizzaro": Method("ratings.mizzaro", live=True),
        "yzlm": Method("ratings.yzlm"),
        "dkvd": Method("ratings.dkvd"),
        "borda": Method("ratings.borda"),
        "calibrated": Method("ratings.calibrated"),
    },
    "rankings": {
        "borda": Method("rankings.borda"),
        "weighted_borda": Method("rankings.weighted_borda"),
        "thurstone": Method("rankings.thurstone"),
    },
}


def check_method(kind: Kind, name: str) -> None:
    if name not in METHODS[kind]:
        raise InputError(f"there is no method {name!r} for {kind}: choose from {', '.join(METHODS[kind])}")


def load_method(kind: Kind, name: str) -> Callable[..., Fit]:
    """Import a method only when it runs, so that a quick command stays quick."""
    check_method(kind, name)
    fit: Callable[..., Fit] = import_module(f"{__name__}.{METHODS[kind][name].module}").fit
    return fit


def needs_engine(kind: Kind, names: Sequence[str]) -> bool:
    """Whether any of these methods needs its events applied one by one. No names means all of them."""
    return any(METHODS[kind][name].live for name in names or METHODS[kind])
