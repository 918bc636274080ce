"""Files of comparisons for tests, as the rows that a reader finds in them."""

import re

import numpy as np

from reputation.files.comparisons import comparison_logs
from reputation.model.snapshot import UNDATED
from reputation.model.table import Ids, Table


def logs_of(text, sides=("left", "right"), notify=lambda note: None):
    """`text` is CSV whose headers are roles."""
    header, *rows = (line.split(",") for line in text.strip().splitlines())
    cells = dict(zip(header, zip(*rows, strict=True), strict=True))
    time = np.array([float(each or UNDATED) for each in cells.pop("time", [""] * len(rows))])
    columns = {role: Ids.of(column) for role, column in cells.items()}
    table = Table(columns=columns | {"time": time, "line": np.arange(len(rows)) + 2})
    return comparison_logs(table, "default", "votes.csv, line", sides, notify)


def votes(counts, judges=None):
    """A log from counts such as `{"a>b": 3, "a=b": 1}`. With no `judges`, each has its own rater."""
    cast = [vote for vote, count in counts.items() for _ in range(count)]
    rows = [
        f"j{row % (judges or len(cast))},{re.sub('[>=]', ',', vote)},{'tie' if '=' in vote else 'left'}"
        for row, vote in enumerate(cast)
    ]
    return logs_of("\n".join(["rater,left,right,winner", *rows]))[0]
