"""Simulated boards, honest and attacked. Each gives the calibrated score's error or shift over the mean's."""

from dataclasses import replace
from functools import cache

import numpy as np

from reputation.model.definition import Definition
from reputation.model.logs import RatingLog
from reputation.model.scale import Scale
from reputation.model.snapshot import UNDATED
from reputation.scoring.offline import score_log
from reputation.simulation.attacks import add_attack
from reputation.simulation.crowds import FIVE_STARS, long_tailed_crowd, paper_crowd, reported


def by_item(log: RatingLog, scale: Scale, *methods: str) -> np.ndarray:
    """A row for each method, with a score or NaN for each of the log's items."""
    result, scores = (
        score_log(log, Definition(scale), methods),
        np.full((len(methods), len(log.items)), np.nan),
    )
    place = {item: number for number, item in enumerate(log.items)}
    scores[:, [place[item] for item in result.item_ids]] = result.by_method()
    return scores


def rmse(guess: np.ndarray, truth: np.ndarray) -> float:
    return float(np.sqrt(np.mean((guess - truth) ** 2)))


def plus(log: RatingLog, rater: np.ndarray, item: np.ndarray, opinion: np.ndarray | float) -> RatingLog:
    """With ratings by new raters, who are numbered from 0, at the times of random older ones."""
    rater, item, value = (
        each.ravel()
        for each in np.broadcast_arrays(rater, item, reported(np.asarray(opinion, float), FIVE_STARS))
    )
    time = np.random.default_rng(0).choice(log.time if len(log) else [UNDATED], len(item))
    added = {"rater": rater + len(log.raters), "item": item, "value": value, "time": time}
    columns = {
        name: np.append(log.columns[name], column).astype(log.columns[name].dtype)
        for name, column in added.items()
    }
    raters = log.raters + [f"new{len(log.raters) + k}" for k in range(rater.max() + 1)]
    return replace(log, raters=raters, columns=columns)[np.argsort(columns["time"], kind="stable")]


def error(log: RatingLog, truth: np.ndarray, items: np.ndarray | slice = slice(None)) -> float:
    ours, mean = by_item(log, FIVE_STARS, "calibrated", "mean")[:, items]
    return rmse(ours, truth[items]) / rmse(mean, truth[items])


def shift(honest: RatingLog, attacked: RatingLog, items: np.ndarray) -> float:
    before, after = (by_item(log, FIVE_STARS, "calibrated", "mean")[:, items] for log in (honest, attacked))
    return rmse(after[0], before[0]) / rmse(after[1], before[1])


@cache
def shop(bias: float = 0.08) -> RatingLog:
    return long_tailed_crowd(30_000, 10_000, 600, bias=bias).log


@cache
def skilled():
    return paper_crowd(3, ratings=16_000, raters=400, items=400)


def dense(*opinions: np.ndarray) -> RatingLog:
    rater, item = np.indices(np.vstack(opinions).shape)
    empty = replace(shop()[:0], raters=[], items=shop().items[: item.shape[1]])
    return plus(empty, rater, item, np.vstack(opinions))


def below_average(log: RatingLog, number: int) -> np.ndarray:
    count = np.bincount(log.item)
    modest = np.flatnonzero((count > 20) & (count < 60))
    mean = np.bincount(log.item, log.value)[modest] / count[modest]
    return modest[np.argsort(np.abs(mean - np.quantile(mean, 0.3)))[:number]]


def experts() -> float:
    random = np.random.default_rng(0)
    quality = random.uniform(1, 5, 100)
    guesses = 3 + 0.4 * (quality - 3) + random.normal(0, 1, (40, 100))
    return error(dense(quality + random.normal(0, 0.2, (6, 100)), guesses), quality)


def judges() -> float:
    random = np.random.default_rng(0)
    quality = random.uniform(1.5, 4.5, 200)
    alike = quality + random.normal(0, 0.8, 200) + random.normal(0, 0.2, (4, 200))
    return error(dense(alike, quality + random.normal(0, 0.7, (10, 200))), quality)


def duds() -> float:
    """Five items far below the others, each with ten ratings."""
    random = np.random.default_rng(0)
    quality = np.append(np.full(5, 1.5), random.normal(4, 0.25, 295))
    return error(dense(quality + random.normal(0, 0.9, (10, 300))), quality, slice(5))


def attack(kind: str) -> float:
    attacked = add_attack(shop(), FIVE_STARS, kind)
    watched = np.isin(shop().items, attacked.targets) if attacked.targets else np.bincount(shop().item) >= 10
    return shift(shop(), attacked.log, np.flatnonzero(watched))


def patient(log: RatingLog, cover: int, harshness: float, vote: float) -> float:
    """Eight accounts for each of ten targets, which also rate popular items at their means, or below."""
    random, targets, count = np.random.default_rng(0), below_average(log, 10), np.bincount(log.item)
    popular = np.setdiff1d(np.argsort(-count)[:200], targets)
    items = np.array([random.choice(popular, cover, replace=False) for _ in range(80)])
    opinion = (np.bincount(log.item, log.value) / count)[items] - harshness
    items, opinion = (
        np.column_stack([items, targets.repeat(8)]),
        np.column_stack([opinion, np.full(80, vote)]),
    )
    return shift(log, plus(log, np.arange(80)[:, None], items, opinion), targets)


def crew() -> float:
    """Sixty accounts each praise ten of forty items. This is the share of them that is in no group."""
    random, targets = np.random.default_rng(0), below_average(shop(), 40)
    jobs = np.array([random.choice(targets, 10, replace=False) for _ in range(60)])
    log = plus(shop(), np.arange(60)[:, None], jobs, random.choice([4, 5, 5], jobs.shape))
    result = score_log(log, Definition(FIVE_STARS), ["calibrated"])
    return float(np.mean(result.verdict.raters["group"][np.char.startswith(result.rater_ids, "new")] == 0))


SCENARIOS = {
    "Stars": lambda: error(skilled().log, skilled().quality),
    "Experts": experts,
    "Judges": judges,
    "Duds": duds,
    "Spam": lambda: attack("random"),
    "Burst": lambda: attack("brigade"),
    "Ring": lambda: attack("ring"),
    "Crew": crew,
    "Copiers": lambda: patient(skilled().log, 12, 0, 4),
    "Harsh": lambda: patient(shop(0.2), 3, 4, 5),
}
