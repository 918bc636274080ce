"""The groups of items that chains of lists connect. Each is scored as if it were a board of its own."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from reputation.kernels.arrays import Floats, Ints, Mask
from reputation.methods.fit import Fit
from reputation.methods.links import linked
from reputation.methods.rankings.tiers import only, unlisted
from reputation.model.snapshot import Rankings


def components(rankings: Rankings) -> Ints:
    """Each item's component, from 1, largest first."""
    if unlisted(rankings).any():
        return np.ones(rankings.n_items, np.int32)
    root = linked(rankings.start, rankings.item, rankings.n_items)
    largest_first = np.argsort(-np.bincount(root), kind="stable")
    return (np.argsort(largest_first)[root] + 1).astype(np.int32)


def component_notes(component: Ints) -> list[str]:
    if component.max() == 1:
        return []
    return [
        f"the items fall into {component.max():,} groups that no ranking connects: "
        "compare scores only within one `component`"
    ]


@dataclass(frozen=True)
class Grouping:
    """Puts items, or raters, in components, so that one array operation serves every component."""

    component: Ints
    """From 0."""
    n_components: int

    @cached_property
    def size(self) -> Ints:
        return np.bincount(self.component, minlength=self.n_components)

    def only(self, chosen: Mask) -> Self:
        """The members of some of the components."""
        return type(self)((chosen.cumsum() - 1)[self.component[chosen[self.component]]], int(chosen.sum()))

    def total(self, values: NDArray[Any]) -> Floats:
        return np.bincount(self.component, values, self.n_components).astype(float)

    def mean(self, values: Floats, weight: NDArray[Any] | None = None) -> Floats:
        """It is 0 for a component with no weight."""
        if weight is None:
            return self.total(values) / self.size
        mean: Floats = self.total(values * weight) / self.total(weight).clip(1e-300)
        return mean

    def centred(self, values: Floats) -> Floats:
        return values - self.mean(values)[self.component]

    def deviation(self, values: Floats) -> Floats:
        return np.sqrt(self.mean(self.centred(values) ** 2))


@dataclass(frozen=True)
class Components:
    """A board in which a rater who is in several components is a different rater in each."""

    lists: Rankings
    """Its raters are in the order of their components, and each one's key is their number on the board."""
    items: Grouping
    raters: Grouping

    @classmethod
    def of(cls, rankings: Rankings) -> Self:
        of_item = components(rankings) - 1
        count, n_raters = int(of_item.max()) + 1, rankings.n_raters
        keys, rater = np.arange(n_raters), rankings.rater
        if count > 1:
            of_list = of_item[rankings.item[rankings.start[:-1]]].astype(np.int64)
            idle = np.flatnonzero(rankings.rater_count == 0)  # They stay, in the first component.
            keys, rater = np.unique(np.append(of_list * n_raters + rater, idle), return_inverse=True)
        account = keys % n_raters
        lists = replace(
            rankings,
            rater_key=account,
            rater=rater[: len(rankings.rater)].astype(np.int32),
            rater_attributes={name: each[account] for name, each in rankings.rater_attributes.items()},
        )
        return cls(lists, Grouping(of_item, count), Grouping(keys // n_raters, count))

    def only(self, chosen: Mask) -> Self:
        """Some of the components, as a board of their own."""
        items, raters = chosen[self.items.component], chosen[self.raters.component]
        lists = only(self.lists, raters[self.lists.rater])
        lists = replace(
            lists,
            item_key=lists.item_key[items],
            item=(items.cumsum(dtype=np.int32) - 1)[lists.item],
            rater_key=lists.rater_key[raters],
            rater=(raters.cumsum(dtype=np.int32) - 1)[lists.rater],
        )
        return type(self)(lists, self.items.only(chosen), self.raters.only(chosen))

    @property
    def numbers(self) -> Ints:
        """Each item's component as users see it, from 1."""
        return self.items.component + 1

    def with_accounts(self, fit: Fit) -> Fit:
        """From a fit to `lists`, one to the board. A rater's figures are means over their lists."""
        if self.items.n_components == 1:
            return fit
        account, count = self.lists.rater_key, self.lists.rater_count.clip(1)
        columns: dict[str, Any] = {}
        for name in ("weight", "reputation", "noise"):
            if (values := getattr(fit, name)) is not None:
                columns[name] = np.bincount(account, values * count) / np.bincount(account, count)
        for name, combine in [("flags", np.bitwise_or), ("group", np.maximum)]:
            if (values := getattr(fit, name)) is not None:
                columns[name] = np.zeros(account.max() + 1, values.dtype)
                combine.at(columns[name], account, values)
        cases = fit.cases and [replace(case, raters=account[case.raters]) for case in fit.cases]
        return replace(fit, cases=cases, **columns)
