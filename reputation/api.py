"""The functions that `import reputation` offers for files and tables."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Unpack

from reputation.errors import InputError
from reputation.files import Reading, read_logs, read_truth
from reputation.files.knowledge import KnownValues, Raters
from reputation.files.reading import Readable
from reputation.model.half_life import HalfLife
from reputation.model.scale import Scale
from reputation.scoring.briefing import Briefing
from reputation.scoring.offline import By, Scores, define_boards, score_logs
from reputation.simulation import Attack

if TYPE_CHECKING:
    from reputation.evaluation.reportable import ReportableReplay
    from reputation.sampling.posterior import Posterior


def score(
    source: Readable,
    scale: Scale | str | Sequence[float] | None = None,
    *,
    methods: str | Sequence[str] = (),
    paper: bool = False,
    beta: float = 1.0,
    by: By = "item",
    trusted: Raters | None = None,
    known: KnownValues | None = None,
    half_life: HalfLife | None = None,
    **reading: Unpack[Reading],
) -> Scores:
    """Score a file or a pandas, Polars or Arrow table. With `methods`, only they run, and the first decides.

    >>> import polars as pl
    >>> ratings = pl.DataFrame({"user": [1, 2, 1], "movie": ["alien", "alien", "heat"], "stars": [5, 4, 3]})
    >>> score(ratings, "1:5:1", methods="mean").items.select("item", "rank", "score").rows()
    [('alien', 1, 4.5), ('heat', 2, 3.0)]
    """
    notes: list[str] = []
    briefing = Briefing.read(trusted, known, half_life, notes.append, reading.get("encoding"))
    logs = read_logs(source, notify=notes.append, **reading)
    return replace(score_logs(logs, as_scale(scale), as_names(methods), paper, beta, notes, briefing), by=by)


def replay(
    source: Readable,
    scale: Scale | str | Sequence[float] | None = None,
    *,
    truth: Readable | None = None,
    methods: str | Sequence[str] = (),
    paper: bool = False,
    beta: float = 1.0,
    checkpoints: int = 10,
    attacks: str | Sequence[str] = (),
    seed: int = 0,
    trusted: Raters | None = None,
    known: KnownValues | None = None,
    half_life: HalfLife | None = None,
    **reading: Unpack[Reading],
) -> "ReportableReplay":
    """Evaluate the methods as a log unfolds, against `truth` or else on the events that come next."""
    from reputation.evaluation.replay import replay_logs
    from reputation.evaluation.reportable import ReportableReplay

    for unknown in set(as_names(attacks)) - set(Attack):
        raise InputError(f"there is no attack {unknown!r}: choose from {', '.join(Attack)}")
    notes: list[str] = []
    briefing = Briefing.read(trusted, known, half_life, notes.append, reading.get("encoding"))
    logs = read_logs(source, notify=notes.append, **reading)
    result = replay_logs(
        define_boards(logs, as_scale(scale), paper, beta, briefing, notes.append),
        None if truth is None else read_truth(truth, notes.append, reading.get("encoding")),
        methods=as_names(methods),
        checkpoints=checkpoints,
        attacks=list(map(Attack, as_names(attacks))),
        seed=seed,
    )
    return ReportableReplay.of(replace(result, notes=notes + result.notes))


def posterior(
    source: Readable,
    *,
    chains: int = 4,
    draws: int = 1000,
    seed: int = 0,
    most_sweeps: int | None = None,
    **reading: Unpack[Reading],
) -> "Posterior":
    """Sample the Thurstonian model for a file or table of rankings. Check the result's `converged`."""
    from reputation.sampling.posterior import Posterior
    from reputation.sampling.sampler import Settings

    notes: list[str] = []
    settings = Settings(chains, draws, seed, most_sweeps)
    return Posterior.of(read_logs(source, notify=notes.append, **reading), settings, notes)


def as_scale(scale: Scale | str | Sequence[float] | None) -> Scale | None:
    if scale is None or isinstance(scale, Scale):
        return scale
    return Scale.parse(scale if isinstance(scale, str) else ":".join(map(str, scale)))


def as_names(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
