"""Logs as people have them, read into the form that the engine takes."""

from reputation.files.options import Reading
from reputation.files.reading import read_logs, read_truth
from reputation.files.scales import check_log, check_scale, infer_scale
from reputation.files.truth import ANY_BOARD, Truth

__all__ = [
    "ANY_BOARD",
    "Reading",
    "Truth",
    "check_log",
    "check_scale",
    "infer_scale",
    "read_logs",
    "read_truth",
]
