"""Figures 2 to 7. Each function draws one, and hands it to `keep` to be saved or put in a page."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from reputation.evaluation import charts
from reputation.evaluation.rankings.distances import by_chance, plane, rank_frequencies, votes
from reputation.evaluation.rankings.tasks import Task
from reputation.methods.rankings.thurstone import expertise

Kept = TypeVar("Kept")

MODEL = "thurstone"
PEOPLE = "#9ca3af"
MOST_PANELS, MOST_POINTS, MOST_BARS, LONGEST_LABEL = 24, 300, 46, 32


def ranks_and_positions(task: Task, keep: Callable[[Figure], Kept]) -> Kept:
    """Figure 2. Items are in the true order if all of it is known, and else in the model's."""
    posterior, known = task.posterior, not np.isnan(task.merit).any()
    order = np.argsort(-(task.merit if known else posterior.score), kind="stable")
    rows = np.arange(len(order))
    with charts.figure(height=1.4 + 0.16 * max(len(order), 10)) as figure:
        data, model = figure.subplots(1, 2, sharey=True)
        share = rank_frequencies(posterior.rankings)[order]
        item, rank = share.nonzero()
        data.scatter(rank + 1, item, 110 * share[item, rank], color="#374151", linewidths=0)
        data.set_yticks(rows, [_label(posterior.item_ids[item]) for item in order], fontsize=8)
        data.set(title="How often each item took each rank", xlabel="rank", ylim=(len(order), -1))
        data.locator_params("x", integer=True)
        for row, draws in zip(rows, posterior.position.T[order], strict=True):
            density, edges = np.histogram(draws.astype(float), 16)
            half, at = 0.45 * density / density.max(), (edges[1:] + edges[:-1]) / 2
            model.fill_between(at, row - half, row + half, color=charts.colour(MODEL), alpha=0.4, linewidth=0)
        model.plot(posterior.score[order], rows, "o", color=charts.colour(MODEL), markersize=2)
        model.set(title="Posterior of each item's position", xlabel="score (first on the left)")
        model.invert_xaxis()
        figure.suptitle(f"{_label(task.board)}, in the {'true' if known else 'inferred'} order")
        return keep(figure)


def people_and_methods(tasks: Sequence[Task], keep: Callable[[Figure], Kept]) -> Kept:
    """Figures 3 to 5: for each task, distances from the truth, and beside them expertise against accuracy."""
    across = 1 if len(tasks) < 3 else 3
    down, height = -(-len(tasks) // across), 3.2 if across == 1 else 1.45
    with charts.figure(9.6 if across == 1 else 12, 0.6 + height * down) as figure:
        grid = figure.add_gridspec(down, 2 * across, width_ratios=[2.2, 1] * across)
        for place, task in enumerate(tasks):
            _distances(figure.add_subplot(grid[2 * place]), task)
            _expertise(figure.add_subplot(grid[2 * place + 1]), task)
        for axes in figure.axes:
            axes.tick_params(labelsize=7.5)
            axes.grid(False)
        figure.suptitle("Left: pairs out of order. Right: those of each rater, against their inferred noise.")
        charts.add_legend(figure)
        return keep(figure)


def beats_and_loses(summary: pl.DataFrame, keep: Callable[[Figure], Kept]) -> Kept:
    """Figure 6."""
    with charts.figure(9.6, 3.6) as figure:
        both, *margins = figure.subplots(1, 3)
        both.axline((0, 0), slope=1, color=PEOPLE, linewidth=1)
        for axes, outcome, face in zip(margins, ("beats", "loses"), ("#374151", "none"), strict=True):
            name = "beats" if outcome == "beats" else "loses to"
            shares = [summary[f"{method}_{outcome}"].to_numpy() for method in ("borda", MODEL)]
            both.scatter(shares[0], shares[1], 22, facecolors=face, edgecolors="#374151", label=name)
            colours = list(map(charts.colour, ("borda", MODEL)))
            axes.hist(shares, np.linspace(0, 1, 11), color=colours, label=["borda", MODEL])
            axes.set(title=f"Share that a method {name}", ylabel="tasks")
            axes.locator_params("y", integer=True)
        both.set(title="Share of people, task by task", xlabel="borda", ylabel=MODEL)
        both.yaxis.set_major_formatter(PercentFormatter(1, 0))
        for axes in figure.axes:
            axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
            axes.legend()
        return keep(figure)


def map_of_raters(task: Task, keep: Callable[[Figure], Kept]) -> Kept:
    """Figure 7."""
    shown = _sample(len(task.rater_votes))
    points = plane(np.vstack([task.rater_votes[shown], task.method_votes[MODEL]]))
    raters, model, noise = points[:-1], points[-1], task.posterior.noise[shown]
    with charts.figure(7, 4.6) as figure:
        axes = figure.subplots()
        dots = axes.scatter(raters[:, 0], raters[:, 1], 28, expertise(noise), cmap="viridis_r")
        for rater, style, name in [(noise.argmin(), "-", "most"), (noise.argmax(), "--", "least")]:
            line = np.transpose([model, raters[rater]])
            axes.plot(line[0], line[1], style, color="#374151", linewidth=1, label=f"{name} expert")
        axes.plot(model[0], model[1], "X", color="#d55e00", markersize=11, label="the model's order")
        axes.set(title=f"{_label(task.board)}: raters who rank alike lie close", xticks=[], yticks=[])
        axes.set_aspect("equal", "datalim")
        figure.colorbar(dots, label="expertise")
        charts.add_legend(figure)
        return keep(figure)


def _distances(axes: Axes, task: Task) -> None:
    """Each distribution is drawn to the same height."""
    width = -(-(task.pairs + 1) // MOST_BARS)
    edges = np.arange(0, task.pairs + width + 1, width) - 0.5
    drawn = task.distance(votes(task.posterior.position[::4]))
    for distances, colour, label in [
        (task.people, PEOPLE, "people"),
        (drawn, charts.colour(MODEL), "posterior"),
    ]:
        count = np.histogram(distances[~np.isnan(distances)], edges)[0]
        axes.stairs(count / count.max(), edges, fill=True, color=colour, alpha=0.55, label=label)
    chance = by_chance(int(np.sum(~np.isnan(task.merit))))
    axes.plot(
        np.linspace(0, task.pairs, len(chance)), chance / chance.max(), "k:", linewidth=1, label="chance"
    )
    for level, (method, distance) in enumerate(task.methods.items()):
        axes.plot(distance, 1.1 + 0.16 * level, "o", color=charts.colour(method), markersize=5, label=method)
    axes.set_title(_label(task.board), fontsize=8.5)
    axes.set(yticks=[], ylim=(0, 1.55))
    axes.spines["left"].set_visible(False)


def _expertise(axes: Axes, task: Task) -> None:
    shown = _sample(len(task.people))
    axes.plot(task.posterior.noise[shown], task.people[shown], "o", color="#374151", markersize=1.5)
    axes.set_title("" if np.isnan(task.correlation) else f"r = {task.correlation:.2f}", fontsize=8.5)
    axes.locator_params(nbins=3)


def _sample(raters: int) -> slice:
    return slice(None, None, -(-raters // MOST_POINTS))


def _label(name: str) -> str:
    """Control characters are not allowed in SVG."""
    text = "".join(character if character.isprintable() else " " for character in name)
    return text if len(text) <= LONGEST_LABEL else text[: LONGEST_LABEL - 1] + "…"
