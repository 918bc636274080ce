"""`reputation simulate`"""

from collections.abc import Callable
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from reputation.errors import InputError
from reputation.simulation import Attack
from stream_app.cli import options
from stream_app.cli.output import Format, check_destinations, print_table
from stream_app.cli.reading_options import reads_a_file
from stream_app.cli.terminal import say

if TYPE_CHECKING:
    import polars as pl

    from reputation.files import Reading
    from reputation.model.logs import Log
    from reputation.model.scale import Scale

CROWD = "The crowd (each kind has its own defaults)"


def _setting(help: str) -> Any:
    return Option(help=help, rich_help_panel=CROWD)


@reads_a_file
def simulate(
    out: Annotated[Path | None, Argument(metavar="OUT.csv", help="Standard output, if left out.")] = None,
    truth: Annotated[Path | None, Option(metavar="FILE", help="Write each item's true value here.")] = None,
    attack: options.AttacksOption = None,
    fakes: Annotated[Path | None, Option(metavar="FILE", help="Write the fake accounts here.")] = None,
    source: Annotated[
        str | None, Option("--from", metavar="FILE", help="Attack this log, in place of a simulated one.")
    ] = None,
    scale: options.ScaleOption = None,
    seed: options.SeedOption = 0,
    crowd: Annotated[
        Literal["paper", "long-tailed", "rankings"],
        _setting("Medo and Wakeling's, one like a real site's, or one that ranks."),
    ] = "paper",
    ratings: Annotated[int | None, _setting("How many ratings.")] = None,
    raters: Annotated[int | None, _setting("How many raters.")] = None,
    items: Annotated[int | None, _setting("How many items.")] = None,
    sigma_max: Annotated[float | None, _setting("paper: the largest error level.")] = None,
    sigma_min: Annotated[float | None, _setting("paper: the least error level.")] = None,
    noise: Annotated[float | None, _setting("long-tailed, rankings: the median rater's noise.")] = None,
    bias: Annotated[float | None, _setting("long-tailed: the spread of raters' leanings.")] = None,
    days: Annotated[float | None, _setting("long-tailed: the time that the log spans.")] = None,
    lists: Annotated[int | None, _setting("rankings: how many lists, if not one a rater.")] = None,
    length: Annotated[int | None, _setting("rankings: the items in a list, if not all.")] = None,
    top: Annotated[bool | None, _setting("rankings: list favourites; read with --unlisted below.")] = None,
    ties: Annotated[float | None, _setting("rankings: the chance that a place ties with the last.")] = None,
    reversed_share: Annotated[float | None, _setting("rankings: the share who rank in reverse.")] = None,
    *,
    reading: "Reading",
) -> None:
    """Write a made-up log whose truth is known, or add fake accounts to a real one."""
    import polars as pl

    from reputation.api import as_scale
    from reputation.files import read_logs
    from reputation.simulation.crowds import long_tailed_crowd, paper_crowd
    from reputation.simulation.rankings import ranking_crowd
    from reputation.simulation.tables import log_table, truth_table

    check_destinations([out, truth, fakes], sources=[source])
    if not attack and (source or fakes):
        raise InputError("--from and --fakes need an --attack")
    given = as_scale(scale)
    shape: dict[str, Any] = {"ratings": ratings, "raters": raters, "items": items, "sigma_max": sigma_max}
    shape |= {"sigma_min": sigma_min, "noise": noise, "bias": bias, "days": days}
    shape |= {"lists": lists, "length": length, "top": top, "ties": ties, "reversed_share": reversed_share}
    if source:
        if truth or any(value is not None for value in shape.values()):
            raise InputError("a log from a file has no --truth, and takes none of the crowd's options")
        logs = read_logs(source, notify=say, **reading)
    else:
        makers: dict[str, Callable[..., Any]] = {"paper": paper_crowd, "long-tailed": long_tailed_crowd}
        makers["rankings"] = ranking_crowd
        made = _make(crowd, makers[crowd], shape | {"scale": given, "board": reading["board"], "seed": seed})
        logs, given = [made.log], getattr(made, "scale", None)
        if truth:
            _write(truth_table(made.truth, made.log.board), truth)
    attacked = [_attack(log, given, attack or [], seed) for log in logs]
    if fakes:
        _write(pl.concat([accounts for _, accounts in attacked]), fakes)
    _write(pl.concat([log_table(log) for log, _ in attacked], how="diagonal_relaxed"), out)


def _make(crowd: str, make: Callable[..., Any], settings: dict[str, Any]) -> Any:
    settings = {name: value for name, value in settings.items() if value is not None}
    for name in sorted(settings.keys() - signature(make).parameters):
        raise InputError(f"--{name.replace('_', '-')} does not apply to --crowd {crowd}")
    return make(**settings)


def _attack(
    log: "Log", scale: "Scale | None", attacks: list[Attack], seed: int
) -> "tuple[Log, pl.DataFrame]":
    import polars as pl

    from reputation.scoring.offline import define
    from reputation.simulation.attacks import add_attack

    accounts = []
    for attack in attacks:
        if log.kind != "ratings" or not (scale := define(log, scale).scale):
            raise InputError("attacks can be added to ratings only")
        attacked = add_attack(log, scale, attack, seed)
        log = attacked.log
        accounts += [(log.board, account, str(attack)) for account in attacked.accounts]
        against = f", against {', '.join(attacked.targets)}" * bool(attacked.targets)
        say(f"{attack}: added {len(attacked.accounts):,} accounts{against}")
    return log, pl.DataFrame(accounts, dict.fromkeys(["board", "rater", "attack"], pl.String), orient="row")


def _write(table: "pl.DataFrame", path: Path | None) -> None:
    from reputation.files.writing import csv_pieces, save

    if path is None or str(path) == "-":
        print_table(table, Format.CSV)
    else:
        save(path, csv_pieces(table))
        say(f"wrote {len(table):,} rows to {path}")
