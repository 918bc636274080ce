"""Columns of values or ranks, in which a cell may be a number, a word that stands for one, or missing."""

import math
import re
import shlex
from collections.abc import Mapping
from itertools import islice
from typing import Self, TypeAlias
from unicodedata import normalize

import numpy as np
import polars as pl

from reputation.errors import InputError
from reputation.files.cells.numbers import check_commas, loose_numbers, plain_numbers
from reputation.files.cells.types import as_text
from reputation.files.sheet import Notify, Question, Sheet, listed, quoted, trimmed
from reputation.kernels.arrays import Floats

Meanings: TypeAlias = str | Mapping[str | float, str | float | None] | None

MISSING = ("", "na", "n/a", "#n/a", "nan", "null")
YES_OR_NO = {"yes": 1.0, "no": 0.0, "y": 1.0, "n": 0.0, "true": 1.0, "false": 0.0}
MOST_WORDS = 30
"""So many words without a number are listed."""

_MEANING = re.compile(r"(.+?)=([^,=]*)(?:,|$)", re.DOTALL)
_NUMBERED = re.compile(
    r"([+-]?\d+(?:[.,]\d+)?)(?:(st|nd|rd|th)\b\D*|\s*%|\s*[-–:=.)(]\s*\(?[^\W\d].*|\s+[^\W\d]\D*)", re.DOTALL
)
"""`3rd`, `40%`, `6: Lean yes` or `4 stars`, but not `3 or 4`."""


class Values:
    """Reads a column batch by batch, and at the end says what it made of the words."""

    def __init__(self, meanings: Mapping[str, str] | None = None) -> None:
        self.meanings = meanings or {}
        """What the user has said that cells stand for, with "" for nothing."""
        self._guessed: dict[str, float] = {}
        self._unknown: dict[str, str] = {}
        """What is wrong with each word, and where it first is."""

    @classmethod
    def parse(cls, meanings: Meanings) -> Self:
        """
        >>> Values.parse("No=0,Yes, always=2,99.0=").meanings
        {'no': '0', 'yes, always': '2', '99': ''}
        """
        if not isinstance(meanings, str):
            pairs = [
                (str(cell), "" if means is None else str(means)) for cell, means in (meanings or {}).items()
            ]
        elif _MEANING.sub("", meanings):
            raise InputError(
                f"--values {quoted(meanings)}: write it like 'no=0,yes=1', or '99=' for a missing value"
            )
        else:
            pairs = _MEANING.findall(meanings)
        return cls({_key(cell): means.strip() for cell, means in pairs})

    @property
    def has_ordinals(self) -> bool:
        return any(found[2] for word in self._guessed if (found := _NUMBERED.fullmatch(_key(word))))

    def read(self, cells: pl.Series, role: str, sheet: Sheet, line: pl.Series) -> pl.Series:
        """Numbers, with null where one is missing."""
        numbers = plain_numbers(cells)
        if not self.meanings and np.isfinite(numbers.to_numpy()).all():
            return numbers
        if numbers.null_count() > cells.null_count():
            check_commas(cells := trimmed(as_text(cells)), sheet, line)
            numbers = loose_numbers(cells)
        worded = (numbers.is_null() & cells.is_not_null()) | numbers.is_infinite().fill_null(False)
        if self.meanings:
            codes = loose_numbers(pl.Series(list(self.meanings), dtype=pl.String)).drop_nulls()
            worded |= numbers.is_in(codes.implode()).fill_null(False)
        if worded.any():
            cells = as_text(cells)
            firsts = (
                pl.DataFrame([cells, line])
                .filter(worded)
                .unique(cells.name, keep="first", maintain_order=True)
            )
            means = {word: self._number(word, role, sheet, at) for word, at in firsts.iter_rows()}
            numbers = cells.replace_strict(means, default=None, return_dtype=pl.Float64).zip_with(
                worded, numbers
            )
        return numbers.fill_nan(None)

    def reworded(self, cells: pl.Series) -> pl.Series:
        """For a column of winners, whose cells stand for sides and not for numbers."""
        distinct = (cells := as_text(cells)).unique().drop_nulls()
        return cells.replace({cell: self.meanings.get(_key(cell), cell) for cell in distinct})

    def reads_none(self, cells: pl.Series) -> bool:
        """Whether a column holds words, and nothing that can be read as a value."""
        if loose_numbers(cells).drop_nans().count():
            return False
        words = {_key(cell) for cell in as_text(cells).unique().drop_nulls()} - set(MISSING)
        return bool(words) and not any(word in self.meanings or _guess(word) is not None for word in words)

    def finish(self, numbers: Floats, sheet: Sheet, notify: Notify) -> None:
        answers = [word for word in self._guessed if _key(word) in YES_OR_NO]
        if answers and not self._unknown and ((numbers < 0) | (numbers > 1)).any():
            self._unknown[answers[0]] = (
                f"{sheet.name}: {quoted(answers[0])} is among numbers that are not 0 or 1"
            )
        if self._unknown:
            raise self._question()
        if self._guessed:
            took = (f"{quoted(word)} for {number:g}" for word, number in islice(self._guessed.items(), 3))
            notify(f"{sheet.name}: took {', '.join(took)}" + " and so on" * (len(self._guessed) > 3))

    def _number(self, word: str, role: str, sheet: Sheet, line: int) -> float | None:
        if (key := _key(word)) in self.meanings:
            return _meant(key, self.meanings[key])
        if key in MISSING:
            return None
        if (number := _guess(key)) is not None:
            return self._guessed.setdefault(word, number)
        self._unknown.setdefault(
            word, f"{sheet.origin} {line}: the {role} {quoted(word)} is not a finite number"
        )
        if len(self._unknown) > MOST_WORDS:
            raise Question(
                next(iter(self._unknown.values())), f"nor are many more, so is this the {role}'s column?"
            )
        return None

    def _question(self) -> Question:
        (_, problem), *others = self._unknown.items()
        problem += (
            f", nor {'is' if len(others) == 1 else 'are'} {listed([word for word, _ in others])}"
            * bool(others)
        )
        words = dict.fromkeys([*self._unknown, *(word for word in self._guessed if _key(word) in YES_OR_NO)])
        option = shlex.quote(",".join(f"{word[:200]}=N" for word in words))
        return Question(problem, f"give --values {option}, with a number for each N or nothing to skip it")


def is_missing(cells: pl.Series) -> pl.Series:
    distinct = cells.unique()
    missing = distinct.filter(distinct.str.strip_chars().str.to_lowercase().is_in(MISSING))
    return cells.is_in(missing.implode()).fill_null(True) if len(missing) else cells.is_null()


def _key(cell: str) -> str:
    """Spellings of one word, or of one number, have the same."""
    key = " ".join(normalize("NFC", cell).replace("−", "-").casefold().split())
    return f"{number:.15g}" if (number := _finite(key)) is not None else key


def _guess(key: str) -> float | None:
    return _finite(found[1]) if (found := _NUMBERED.fullmatch(key)) else YES_OR_NO.get(key)


def _meant(key: str, means: str) -> float | None:
    if means and _finite(means) is None:
        raise InputError(
            f"--values: {quoted(key)} must stand for a number or for nothing, not {quoted(means)}"
        )
    return _finite(means)


def _finite(text: str) -> float | None:
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None
