"""What a pass shows of the trusted raters and the known values, whichever method decides."""

from typing import Any

import numpy as np

from reputation.kernels.arrays import Ints
from reputation.model.definition import Definition
from reputation.model.kinds import KINDS
from reputation.model.snapshot import Rankings, Ratings


def anchor_columns(snapshot: Ratings | Rankings, flags: Ints) -> tuple[dict[str, Any], dict[str, Any]]:
    """Those of the items and those of the raters. A board that has no anchors has none of them."""
    items, raters = dict[str, Any](), dict[str, Any]()
    if (trusted := snapshot.raters.trusted).any():
        raters = {"flags": flags * ~trusted, "trusted": trusted}
    if snapshot.kind == "ratings" and (known := np.isfinite(snapshot.items.known)).any():
        votes = np.flatnonzero(known.take(snapshot.item))
        rater, error = (
            snapshot.rater[votes],
            snapshot.value[votes] - snapshot.items.known[snapshot.item[votes]],
        )
        count = np.bincount(rater, minlength=snapshot.n_raters)
        squares = np.bincount(rater, error**2, snapshot.n_raters)
        raters |= {"known_count": count, "known_error": np.sqrt(squares / np.where(count, count, np.nan))}
        items = {"known": known}
    return items, raters


def unused_notes(snapshot: Ratings | Rankings, definition: Definition, deciding: str) -> list[str]:
    """Only the default methods use what the platform knows. The others stay as printed."""
    printed = definition.paper and snapshot.kind == "rankings"
    if deciding == (default := KINDS[snapshot.kind].default_method) and not printed:
        return []
    given = {
        "weights": snapshot.kind == "ratings" and np.any(snapshot.unmerged.columns.get("weight", 1) != 1),
        "trusted raters": snapshot.raters.trusted.any(),
        "known values": np.isfinite(snapshot.items.known).any(),
        "half-life": definition.half_life,
    }
    unused = " or ".join(name for name, is_given in given.items() if is_given)
    note = f"the score takes no account of the {unused}: only {default} does" + ", without --paper" * printed
    return [note] * bool(unused)
