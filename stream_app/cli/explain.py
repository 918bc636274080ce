"""`reputation explain`"""

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from stream_app.cli.output import print_table
from stream_app.cli.running import look_up
from stream_app.cli.terminal import printable

if TYPE_CHECKING:
    from reputation.model.scale import Scale
    from reputation.scoring.explanation.account import Explanation

BAR_WIDTH = 24


def explain(
    board: str,
    item: str,
    format: Annotated[Literal["table", "json"], Option(help="JSON keeps full precision.")] = "table",
) -> None:
    """Say why an item's score differs from its plain mean."""
    import sys

    import msgspec

    from state.scoreboard.queries import explanation
    from state.scoreboard.read import Reader, read

    async def ask(reader: Reader) -> "tuple[Explanation, Scale | None]":
        return await explanation(reader, item), reader.summary.definition.scale

    found, scale = look_up(lambda store: read(store, board, ask))
    if format == "json":
        sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(found)) + b"\n")
    else:
        _print_reasons(found, scale)
        _print_evidence(found, scale)


def _print_reasons(found: "Explanation", scale: "Scale | None") -> None:
    import msgspec
    import polars as pl

    from reputation.scoring.explanation.account import decimals

    item, places = found.item, decimals(scale)
    interval = "" if item.low is None else f" (90% interval {item.low:.{places}f} to {item.high:.{places}f})"
    interval = " (its known value)" if interval and item.known else interval
    print(printable(f"{item.item} is number {item.rank:,} on {found.board}, by {found.method}{interval}."))
    print(found.summary)
    for reason in found.reasons:
        print(f"  {reason.effect:+.{places}f}  {reason.text}")
    if item.criteria:
        print()
        print_table(pl.DataFrame(msgspec.to_builtins(item.criteria), infer_schema_length=None))


def _print_evidence(found: "Explanation", scale: "Scale | None") -> None:
    import polars as pl

    from reputation.scoring.explanation.account import bar_label, value_label

    tallest = max(bar.count for bar in found.spread)
    spread = [
        {
            "rating" if scale else "came above": bar_label(bar, scale),
            "count": bar.count,
            "  weight": f"{bar.weight:8,.1f}",
            "": "#" * round(BAR_WIDTH * bar.count / tallest),
        }
        for bar in reversed(found.spread)
    ]
    print()
    print_table(pl.DataFrame(spread))
    for title, witnesses in ("weighing most", found.trusted), ("discounted", found.discounted):
        if witnesses:
            print()
            rows = [
                (each.rater, value_label(each.value, scale), f"{each.weight:6.2f}", each.why)
                for each in witnesses
            ]
            print_table(pl.DataFrame(rows, [title, "gave", "weight", "why"], orient="row"))
