"""The arguments and options that several commands share. Each comment gives the default to declare."""

from typing import Annotated, Literal, TypeAlias

from typer import Argument, Option

from reputation.errors import InputError
from reputation.simulation import Attack
from stream_app.cli.output import Format

FILE_HELP = (
    "Ratings, rankings or comparisons: CSV, TSV, JSON Lines, Parquet, .xlsx, MovieLens or PrefLib, "
    "gzipped or not. Give - for standard input."
)

FileArgument: TypeAlias = Annotated[str, Argument(metavar="FILE", help=FILE_HELP)]
# None
ScaleOption: TypeAlias = Annotated[
    str | None,
    Option("--scale", metavar="MIN:MAX[:STEP]", help="The values that ratings may take, such as 1:5:1."),
]
# None
MethodsOption: TypeAlias = Annotated[
    list[str] | None,
    Option("--method", metavar="NAME", help="Run only this method. Repeat it for more: the first decides."),
]
# False
PaperOption: TypeAlias = Annotated[
    bool, Option("--paper", help="Run Mizzaro, YZLM and dKVD as printed, in place of the safe defaults.")
]
# 1.0
BetaOption: TypeAlias = Annotated[float, Option("--beta", help="How hard YZLM punishes a noisy rater.")]
# None
TrustedOption: TypeAlias = Annotated[
    str | None, Option("--trusted", metavar="FILE", help="The raters who anchor the scores, one a line.")
]
# None
KnownOption: TypeAlias = Annotated[
    str | None, Option("--known", metavar="FILE", help="Some items' true values, as item,value.")
]
# None
HalfLifeOption: TypeAlias = Annotated[
    str | None,
    Option(
        "--half-life", metavar="TIME", help="Judgements lose half their weight in this time: 365d, 12h, off."
    ),
]
# False
RatersOption: TypeAlias = Annotated[bool, Option("--raters", help="Print the raters, not the items.")]
# "item"
ByOption: TypeAlias = Annotated[
    Literal["item", "criterion"], Option("--by", help="With criterion, print each item's score on each.")
]
# Format.TABLE
FormatOption: TypeAlias = Annotated[Format, Option("--format", help="CSV and JSON keep full precision.")]
# 0
SeedOption: TypeAlias = Annotated[int, Option("--seed", min=0, help="The same seed gives the same result.")]
# None
AttacksOption: TypeAlias = Annotated[
    list[Attack] | None, Option("--attack", help="Add fake accounts of this kind. Repeat it for more.")
]


def chosen_table(asked: dict[str, bool]) -> str | None:
    """Which of the options that each print another table was given, if any."""
    chosen = [option for option, given in asked.items() if given]
    if len(chosen) > 1:
        raise InputError(f"{' and '.join(chosen)} print different tables: give one of them")
    return chosen[0] if chosen else None
