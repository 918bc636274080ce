"""The look that the report's charts and the papers' figures share. None of it touches pyplot's state."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from reputation.methods import METHODS

PALETTE = ("#6b7280", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#1d4ed8", "#56b4e9", "#5b21b6", "#111827")
"""After Okabe and Ito, for readers who see colours differently. The markers differ too."""
MARKERS = "osD^vo<>P"
STYLE: Any = {
    "figure.constrained_layout.use": True,
    "font.size": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#9ca3af",
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "axes.titlelocation": "left",
    "axes.titlesize": 10.5,
    "grid.color": "#e5e7eb",
    "legend.frameon": False,
    "lines.markersize": 3.5,
    "date.converter": "concise",
    "svg.fonttype": "none",
    "svg.hashsalt": "reputation",
    "text.parse_math": False,  # A `$` in an id stays a `$`.
}


@contextmanager
def figure(width: float = 9.6, height: float = 3.4) -> Iterator[Figure]:
    """A figure to draw and save within the block. Sizes are in inches."""
    with matplotlib.rc_context(STYLE):
        yield Figure((width, height))


def colour(method: str) -> str:
    return PALETTE[_place(method) % len(PALETTE)]


def draw_method(axes: Axes, method: str, x: Sequence[Any], y: Sequence[Any]) -> None:
    marker = MARKERS[_place(method) % len(MARKERS)]
    axes.plot(x, y, color=colour(method), marker=marker, linewidth=1.5, label=method)


def add_legend(drawn: Figure) -> None:
    handles, labels = drawn.axes[0].get_legend_handles_labels()
    drawn.legend(handles, labels, loc="outside lower center", ncols=max(len(labels), 1))


def as_svg(drawn: Figure) -> str:
    """For use inside an HTML page."""
    text = io.StringIO()
    drawn.savefig(text, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    return text.getvalue()[text.getvalue().index("<svg") :]


def _place(method: str) -> int:
    return list(dict.fromkeys(chain(*METHODS.values()))).index(method)
