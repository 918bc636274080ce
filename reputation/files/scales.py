"""The scale of a log: finding one that fits, and checking the log against one that is given."""

import math
import time

import numpy as np
import polars as pl

from reputation.errors import InputError
from reputation.events.times import MILLISECONDS_FROM
from reputation.files.codes import check_no_codes, skipping
from reputation.kernels.arrays import Floats
from reputation.model.admission import NOT_YET, has_come
from reputation.model.definition import Definition
from reputation.model.logs import Log, RatingLog
from reputation.model.scale import LARGEST, NARROWEST, STEP_TOLERANCE, Scale

USUAL_STEPS = (1.0, 0.5, 0.25, 0.2, 0.1)
MOST_STEPS = 200
"""A scale with more steps than this is as good as continuous."""
FEWEST_TO_SHOW_A_STEP = 4


def infer_scale(log: RatingLog) -> Scale:
    """From the least value to the greatest, in the steps that the values keep to, if any."""
    values = _distinct(log.value)
    if not len(values):
        raise InputError(f"board {log.board!r} has no ratings to infer a scale from: give --scale")
    check_no_codes(log, values)
    low, high = float(values[0]), float(values[-1])
    if max(-low, high) > LARGEST:
        check_scale(log, Scale(-LARGEST, LARGEST))
    if high - low < NARROWEST:  # Total agreement shows no width, so reach to zero.
        low, high = (min(low, 0.0), max(high, 0.0)) if abs(low) >= NARROWEST else (min(low, 0.0), 1.0)
    smallest_gap = float(f"{np.diff(values).min():.6g}") if len(values) >= FEWEST_TO_SHOW_A_STEP else 0
    for step in sorted({*USUAL_STEPS, smallest_gap}, reverse=True):
        if step >= max((high - low) / MOST_STEPS, NARROWEST) and _keeps_to(values - low, high - low, step):
            return Scale(low, high, step)
    if high - low > FEWEST_TO_SHOW_A_STEP / 2:
        low, high = float(math.floor(low)), float(math.ceil(high))
    return Scale(low, high)


def check_scale(log: RatingLog, scale: Scale) -> None:
    """Refuse a log with a value that is off the scale, naming the first such line."""
    if scale.admits(_distinct(log.value)).all():
        return
    rows = np.flatnonzero(~scale.admits(log.value) & ~np.isnan(log.value))
    row = int(rows[log.line[rows].argmin()] if "line" in log.columns else rows[0])
    others = f" (and {len(rows) - 1:,} more like it)" if len(rows) > 1 else ""
    fix = f": if it stands for no answer, give {skipping(log.value[row : row + 1])}" * ("line" in log.columns)
    raise InputError(f"{log.locate(row)}: {log.value[row]:.15g} is not on the scale {scale}{others}{fix}")


def check_log(log: Log, definition: Definition) -> None:
    """Refuse a log with anything that its board would reject, were it sent as events."""
    if log.kind != definition.kind:
        hint = ": a board of ratings needs a scale" * (log.kind == "ratings")
        raise InputError(f"board {log.board!r} holds {definition.kind}, and the file does not{hint}")
    if log.kind == "ratings" and definition.scale:
        check_scale(log, definition.scale)
    if len(log) and not has_come(latest := log.time.max(), time.time()):
        when = f"{np.datetime64(int(latest), 's')} UTC" if latest < MILLISECONDS_FROM else f"{latest:g}"
        raise InputError(f"board {log.board!r} has a time in the future ({when}): a time {NOT_YET}")


def _distinct(value: Floats) -> Floats:
    """In order, and without the NaN of retractions."""
    return pl.Series(value).unique().drop_nans().sort().to_numpy()


def _keeps_to(offsets: Floats, width: float, step: float) -> bool:
    steps = np.append(offsets, width) / step
    return bool(steps[-1] > 0.5 and np.abs(steps - np.rint(steps)).max() <= STEP_TOLERANCE)
