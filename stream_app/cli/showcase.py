"""What `reputation demo` does."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from reputation.methods import METHODS
from reputation.model.logs import RatingLog
from reputation.simulation import Attack
from reputation.simulation.attacks import add_attack
from reputation.simulation.crowds import long_tailed_crowd
from state.scoreboard.tables import read_table
from stream_app.admin.backfill import send_logs
from stream_app.admin.control import Control, open_control
from stream_app.cli.output import print_table
from stream_app.cli.terminal import progress
from stream_app.ledger.records import Define
from stream_app.stack.local import local_stack

BOARD = "demo"
RATINGS, RATERS, ITEMS = 24_000, 1000, 300
STAGES = 0.02, 0.2, 1.0
LEADERS = 5


async def show(seed: int) -> None:
    crowd = long_tailed_crowd(RATINGS, RATERS, ITEMS, seed=seed, board=BOARD)
    attacked = add_attack(crowd.log, crowd.scale, Attack.EXTREME, seed)
    truth = pl.DataFrame({"item": crowd.log.items, "truth": crowd.quality})
    with TemporaryDirectory() as folder:
        async with local_stack(Path(folder), throwaway=True) as stack:
            with progress("Starting the worker (the first run compiles)"):
                await stack.start_worker()
            async with open_control(stack.settings) as control:
                await control.give(Define(BOARD, scale=crowd.scale))
                print(
                    f"\n{RATERS:,} raters and {len(attacked.accounts)} spammers give stars to {ITEMS} items."
                )
                items = await _stream(control, attacked.log, truth)
                raters = await read_table(control.store, BOARD, "rater")
    _print_errors(items)
    _print_flags(raters, attacked.accounts)


async def _stream(control: Control, log: RatingLog, truth: pl.DataFrame) -> pl.DataFrame:
    start = 0
    for end in (round(stage * len(log)) for stage in STAGES):
        await control.settle(await send_logs(control, [log[start:end]]))
        items = (await read_table(control.store, BOARD, "item")).join(truth, on="item", maintain_order="left")
        print(f"\nThe leaders after {end:,} ratings:")
        print_table(
            items.head(LEADERS).select("rank", "item", "count", "score", "low", "high", "mean", "truth")
        )
        start = end
    return items


def _print_errors(items: pl.DataFrame) -> None:
    """Borda gives a position, not stars, so only its order is judged."""
    truth, rows = items["truth"].to_numpy(), []
    for method in METHODS["ratings"]:
        score = items[method].to_numpy()
        error = None if method == "borda" else float(np.sqrt(np.mean((score - truth) ** 2)))
        misordered = np.mean(np.subtract.outer(score, score) * np.subtract.outer(truth, truth) < 0)
        rows.append({"method": method, "error in stars": error, "pairs out of order": float(misordered)})
    print("\nEach method against the truth:")
    print_table(pl.DataFrame(rows).sort("error in stars", nulls_last=True))


def _print_flags(raters: pl.DataFrame, spammers: list[str]) -> None:
    flagged = raters.filter(pl.col("flags") != "")["rater"]
    caught = int(flagged.is_in(spammers).sum())
    print(f"\nFlagged {caught} of {len(spammers)} spammers, and {len(flagged) - caught} honest raters.")
