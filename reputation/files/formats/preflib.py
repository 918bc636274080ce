"""PrefLib's ordinal formats, `.soc`, `.soi`, `.toc` and `.toi` (Mattei and Walsh)."""

import re
from collections import Counter
from unicodedata import normalize

import msgspec

from reputation.errors import InputError
from reputation.events.types import Order, Ranking, Retraction, Unlisted
from reputation.files.source import Source
from reputation.model.ranking_log import RankingLog
from reputation.model.snapshot import UNDATED

MOST_ENTRIES = 50_000_000
MOST_VOTERS = 5_000_000

_SUFFIX = re.compile(r"\.[st]o[ci](\.gz)?$", re.IGNORECASE)
_HEADER = re.compile(rb"(?:#.*\n){0,20}?# (?:DATA TYPE|NUMBER ALTERNATIVES|ALTERNATIVE NAME \d+):")
_NAME = re.compile(r"^# ALTERNATIVE NAME (\d{1,9}):(.*)$", re.MULTILINE)
_BRACKETS = str.maketrans("{}", "[]")


def is_preflib(source: Source) -> bool:
    return bool(_SUFFIX.search(source.name) or _HEADER.match(source.data))


def read_preflib(source: Source, board: str, unlisted: Unlisted) -> RankingLog:
    """A line `3: 1,{2,4}` stands for three voters, who are named `voter1` and so on."""
    text = source.text()
    names = _names(text)
    ballots, voters, entries = [], 0, 0
    for line, content in enumerate(map(str.strip, text.split("\n")), 1):
        if not content or content.startswith("#"):
            continue
        try:
            count, order = _ballot(content, names)
            ranking = msgspec.convert({"rater": "voter", "order": order}, Ranking)
        except ValueError as error:
            raise InputError(f"{source.name}, line {line}: {error}") from None
        voters, entries = voters + count, entries + count * len(ranking.entries()[0])
        if voters > MOST_VOTERS or entries > MOST_ENTRIES:
            limit = f"{MOST_VOTERS:,} voters or {MOST_ENTRIES:,} listed items"
            raise InputError(f"{source.name}, line {line}: the file is past the limit of {limit}")
        ballots.append((count, order))
    if not voters:
        raise InputError(f"{source.name} has no rankings")
    orders = (order for count, order in ballots for _ in range(count))
    events: list[Ranking | Retraction] = [
        Ranking(f"voter{number}", order, None, unlisted, board=board, time=UNDATED)
        for number, order in enumerate(orders, 1)
    ]
    return RankingLog.of(board, events)


def _names(text: str) -> dict[int, str]:
    """Alternatives that share a name are told apart by their numbers."""
    names = {int(number): normalize("NFC", name.strip()) for number, name in _NAME.findall(text)}
    uses = Counter(names.values())
    return {k: name if name and uses[name] == 1 else f"{name} ({k})".lstrip() for k, name in names.items()}


def _ballot(content: str, names: dict[int, str]) -> tuple[int, Order]:
    count, colon, listed = content.partition(":")
    try:
        places = msgspec.json.decode(f"[{listed.translate(_BRACKETS)}]", type=list[int | list[int]])
    except msgspec.DecodeError:
        places = None
    if places is None or not colon or not count.strip().isdecimal():
        raise InputError("expected a count of voters and their order, such as 3: 1,{2,4}")

    def name(number: int) -> str:
        if names and number not in names:
            raise InputError(f"the header names no alternative {number}")
        return names.get(number, str(number))

    return int(count), [name(p) if isinstance(p, int) else list(map(name, p)) for p in places if p != []]
