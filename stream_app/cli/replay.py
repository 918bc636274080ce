"""`reputation replay`"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from reputation.errors import InputError
from stream_app.cli import options
from stream_app.cli.output import Format, check_destinations, print_table
from stream_app.cli.reading_options import reads_a_file
from stream_app.cli.running import run
from stream_app.cli.terminal import printable, progress, say

if TYPE_CHECKING:
    from reputation.files import Reading
    from reputation.model.definition import Definition
    from reputation.model.logs import Log


@reads_a_file
def replay(
    file: Annotated[str | None, Argument(metavar="FILE", help=options.FILE_HELP)] = None,
    from_board: Annotated[
        str | None, Option(metavar="NAME", help="Replay a running board's ledger, which is only read.")
    ] = None,
    truth: Annotated[
        str | None, Option(metavar="FILE", help="Each item's true value or rank, to judge the methods by.")
    ] = None,
    report: Annotated[Path | None, Option(metavar="OUT.html", help="Write a self-contained report.")] = None,
    scale: options.ScaleOption = None,
    method: Annotated[
        list[str] | None, Option(metavar="NAME", help="Compare only this with the baseline. Repeat for more.")
    ] = None,
    attack: options.AttacksOption = None,
    checkpoints: Annotated[int, Option(help="How many times to stop and evaluate.")] = 10,
    history: Annotated[bool, Option("--history", help="Print every checkpoint, not the summary.")] = False,
    half_lives: Annotated[bool, Option("--half-lives", help="Print the half-lives that were tried.")] = False,
    paper: options.PaperOption = False,
    beta: options.BetaOption = 1.0,
    trusted: options.TrustedOption = None,
    known: options.KnownOption = None,
    half_life: options.HalfLifeOption = None,
    seed: options.SeedOption = 0,
    format: options.FormatOption = Format.TABLE,
    *,
    reading: "Reading",
) -> None:
    """Evaluate the methods as a log unfolds, and name the best."""
    from reputation.api import as_scale
    from reputation.evaluation.replay import replay_logs
    from reputation.files import read_logs, read_truth
    from reputation.files.exclusion import without_raters
    from reputation.scoring.briefing import Briefing
    from reputation.scoring.offline import define_boards

    options.chosen_table({"--history": history, "--half-lives": half_lives})
    check_destinations([report], sources=[file, truth, trusted, known])
    notes: list[str] = []
    truths = None if truth is None else read_truth(truth, notes.append, reading["encoding"])
    briefing = Briefing.read(trusted, known, half_life, notes.append, reading["encoding"])
    if file is not None and from_board is None:
        logs = read_logs(file, notify=notes.append, **reading)
        boards = define_boards(logs, as_scale(scale), paper, beta, briefing, notes.append)
        title = Path(file).name
    elif file is None and from_board is not None:
        if scale or paper or beta != 1:
            raise InputError("a running board is replayed with its own --scale, --paper and --beta")
        log, definition = _read_board(from_board)
        (log,) = without_raters([log], reading["exclude"], notes.append)
        boards, title = briefing.applied([(log, definition)], notes.append), from_board
    else:
        raise InputError("give either a FILE or --from-board NAME")
    attacks = attack or []
    with progress("Replaying", len(boards) * (checkpoints + len(attacks))) as advance:
        result = replay_logs(
            boards,
            truths,
            methods=method or (),
            checkpoints=checkpoints,
            attacks=attacks,
            seed=seed,
            advance=advance,
        )
    result = replace(result, notes=notes + result.notes)
    for note in result.notes:
        say(note)
    if report:
        from reputation.evaluation.reportable import ReportableReplay

        ReportableReplay.of(result).write_report(report, "Standard input" if file == "-" else title)
        say(f"wrote {report}")
    print_table(result.history if history else result.half_lives if half_lives else result.summary, format)
    for conclusion in filter(None, [result.conclusion, result.half_life_conclusion]):
        print(f"\n{printable(conclusion)}") if format is Format.TABLE else say(conclusion)


def _read_board(name: str) -> "tuple[Log, Definition]":
    import numpy as np

    from stream_app.ledger.history import read_history
    from stream_app.settings import Settings

    log, definition = run(read_history(Settings(), name))
    if log.kind == "ratings" and definition.scale:  # An earlier scale allowed values since replaced.
        log = log[definition.scale.admits(log.value) | np.isnan(log.value)]
    return log, definition
