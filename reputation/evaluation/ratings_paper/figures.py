"""Figures 1 and 2, with the default method drawn beside the paper's four."""

from pathlib import Path

import polars as pl

from reputation.evaluation import charts

FIGURES = {
    "ratings-figure-1.png": [
        ("(a) Continuous ratings", "continuous", "sigma_max", "delta_q"),
        ("(b) Continuous ratings", "continuous", "sigma_max", "auc"),
        ("(c) Five stars", "stars", "sigma_max", "delta_q"),
        ("(d) Five stars", "stars", "sigma_max", "auc"),
    ],
    "ratings-figure-2.png": [
        ("(a) σ min = 0", "resolution", "steps", "delta_q"),
        ("(b) σ min = σ max / 8", "noisy resolution", "steps", "delta_q"),
    ],
}
LABELS = {
    "delta_q": "ΔQ / (R − 1)",
    "auc": "top-5% AUC",
    "sigma_max": "largest error level, σ max",
    "steps": "steps on the scale, R",
}


def draw_figures(results: pl.DataFrame, folder: Path) -> list[Path]:
    for name, panels in FIGURES.items():
        with charts.figure(9, 0.4 + 1.55 * len(panels)) as figure:
            for axes, (title, experiment, x, y) in zip(
                figure.subplots(len(panels) // 2, 2).flat, panels, strict=True
            ):
                for (method,), rows in results.filter(experiment=experiment).group_by(
                    "method", maintain_order=True
                ):
                    charts.draw_method(axes, str(method), rows[x].to_list(), rows[y].to_list())
                axes.set(title=title, xlabel=LABELS[x], ylabel=LABELS[y])
                axes.locator_params("x", integer=True)
                if y == "delta_q":
                    axes.set_ylim(bottom=0)
            charts.add_legend(figure)
            figure.savefig(folder / name, dpi=100)
    return [folder / name for name in FIGURES]
