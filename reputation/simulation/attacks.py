"""Fake accounts, added to a real or simulated log of ratings."""

from dataclasses import dataclass
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from reputation.errors import InputError
from reputation.kernels.arrays import Floats, Ints, pick
from reputation.model.logs import RatingLog
from reputation.model.scale import Scale
from reputation.model.snapshot import UNDATED
from reputation.simulation import Attack
from reputation.simulation.crowds import DAY, reported

SPAM_SHARE = 0.2
TARGETS, TARGET_RATINGS = 10, 40
RING_ACCOUNTS, RING_COVER, BRIGADE_COVER = 20, 20, 2
COVER_NOISE = 0.1
BURST_DAYS, BURST_AFTER = 3, 0.8


@dataclass(frozen=True)
class Attacked:
    log: RatingLog
    """The honest and the fake ratings, in time order. The honest raters and the items keep their numbers."""
    accounts: list[str]
    """The fake accounts."""
    targets: list[str]
    """The items that they try to pull down. Spammers have none."""


class _FakeRatings(NamedTuple):
    account: Ints
    item: Ints
    value: Floats


def add_attack(log: RatingLog, scale: Scale, attack: Attack | str, seed: int = 0) -> Attacked:
    """See `Attack` for what each kind does."""
    attack, random = Attack(attack), np.random.default_rng(seed)
    plotter = _Plotter(log, scale, random)
    targets = np.zeros(0, int)
    if attack in (Attack.RANDOM, Attack.EXTREME):
        votes = plotter.spam(extreme=attack == Attack.EXTREME)
    else:
        targets = plotter.choose_targets()
        votes = plotter.brigade(targets) if attack == Attack.BRIGADE else plotter.ring(targets)
    taken = set(log.raters)
    names = (name for number in count(1) if (name := f"{attack}{number}") not in taken)
    accounts = list(islice(names, int(votes.account.max()) + 1))
    merged = _merge(log, votes, accounts, attack == Attack.BRIGADE, random)
    return Attacked(merged, accounts, pick(log.items, targets))


class _Plotter:
    """Knows what an attacker can see of a board: each item's count and mean."""

    def __init__(self, log: RatingLog, scale: Scale, random: np.random.Generator) -> None:
        self._log, self._scale, self._random = log[~np.isnan(log.value)], scale, random
        if not len(self._log):
            raise InputError(f"board {log.board!r} has no ratings to attack")
        self._count = np.bincount(self._log.item)
        self._mean = np.bincount(self._log.item, self._log.value) / np.maximum(self._count, 1)

    def choose_targets(self) -> Ints:
        """Well-liked items with a few dozen ratings: worth attacking, and cheap to move."""
        rated = np.flatnonzero(self._count)
        liked = rated[self._mean[rated] >= np.median(self._mean[rated])]
        unlike = np.abs(np.log(self._count[liked] / TARGET_RATINGS))
        shortlist = liked[np.argsort(unlike, kind="stable")[: 3 * TARGETS]]
        return self._random.permutation(shortlist)[: min(TARGETS, max(len(rated) // 4, 1))]

    def spam(self, extreme: bool) -> _FakeRatings:
        log, scale = self._log, self._scale
        each = min(max(len(log) // len(log.raters), 10), len(log.items))
        accounts = max(round(len(log) * SPAM_SHARE / (1 - SPAM_SHARE) / each), 1)
        account, item = self._browse(np.full(accounts, each), log.item)
        if extreme:
            return _FakeRatings(account, item, self._random.choice([scale.low, scale.high], len(item)))
        margin = (scale.step or 0) / 2
        opinion = self._random.uniform(scale.low - margin, scale.high + margin, len(item))
        return _FakeRatings(account, item, reported(opinion, scale))

    def brigade(self, targets: Ints) -> _FakeRatings:
        item = targets.repeat(np.maximum(self._count[targets] // 2, 1))
        return self._strike(
            np.arange(len(item)), item, self._random.integers(BRIGADE_COVER + 1, size=len(item))
        )

    def ring(self, targets: Ints) -> _FakeRatings:
        account = np.arange(RING_ACCOUNTS).repeat(len(targets))
        return self._strike(account, np.tile(targets, RING_ACCOUNTS), np.full(RING_ACCOUNTS, RING_COVER))

    def _strike(self, account: Ints, target: Ints, cover: Ints) -> _FakeRatings:
        """The lowest value for the targets, and for cover some agreeable ratings of other items."""
        covered, item = self._browse(cover, self._log.item[~np.isin(self._log.item, target)])
        opinion = self._mean[item] + self._random.normal(0, COVER_NOISE * self._scale.width, len(item))
        value = np.concatenate([np.full(len(target), self._scale.low), reported(opinion, self._scale)])
        return _FakeRatings(np.concatenate([account, covered]), np.concatenate([target, item]), value)

    def _browse(self, wanted: Ints, rated: Ints) -> tuple[Ints, Ints]:
        """Up to so many distinct items for each account, drawn by their popularity in `rated`."""
        span, pairs, missing = len(self._count), np.zeros(0, np.int64), wanted
        for _ in range(10 if len(rated) else 0):
            account = np.arange(len(wanted)).repeat(missing)
            pairs = np.union1d(pairs, account * span + self._random.choice(rated, len(account)))
            missing = wanted - np.bincount(pairs // span, minlength=len(wanted))
            if not missing.any():
                break
        return pairs // span, pairs % span


def _merge(
    log: RatingLog, votes: _FakeRatings, accounts: list[str], burst: bool, random: np.random.Generator
) -> RatingLog:
    """Slip each vote in after an honest rating: any one or, for a burst, one late in the log."""
    size = len(votes.item)
    after = np.full(size, int(BURST_AFTER * len(log))) if burst else random.integers(len(log), size=size)
    time = log.time[after]
    if burst and time[0] != UNDATED:
        time += np.floor(random.uniform(0, min(BURST_DAYS * DAY, log.time[-1] - time[0]), size))
    fake = {name: log.fields[name].defaults(size) for name in log.optional}
    fake |= {"rater": len(log.raters) + votes.account, "item": votes.item, "value": votes.value, "time": time}
    columns = {
        name: np.append(log.columns[name], each.astype(log.columns[name].dtype))
        for name, each in fake.items()
    }
    raters = [*log.raters, *accounts]
    both = RatingLog(log.board, raters, log.items, columns=columns, knowledge=log.knowledge)
    place = np.concatenate([np.arange(len(log)), after + random.random(size)])
    return both[np.lexsort((place, both.time))]
