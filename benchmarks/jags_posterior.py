"""The sampler against JAGS, on the same model and priors: `python -m benchmarks.jags_posterior [FILE]`.

Needs the `jags` program. A file's lists must have no ties. Both sides run four chains and are charged
their CPU time, warm-up included; ours also pays for its diagnostics, and JAGS not for writing its draws.
"""

import argparse
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from reputation.files import read_logs
from reputation.model.snapshot import Rankings
from reputation.sampling.loading import load_rankings
from reputation.sampling.sampler import WARM_UP, Draws, Settings, sample, standardised
from reputation.simulation.rankings import ranking_crowd

CHAINS = 4
MODEL = """model {{
  rate ~ dgamma(1, 1)
  for (i in 1:items) {{ position[i] ~ dnorm(0, 1) }}
  for (j in 1:raters) {{ {rater} }}
  for (e in 1:entries) {{ x[e] ~ dnorm({impression}) }}
  for (k in 1:length(upper)) {{ above[k] ~ dinterval(x[upper[k]], x[upper[k] + 1]) }}
}}"""
GAMMA = "precision[j] ~ dgamma(1, rate)"
VARIANTS = {
    "unit variance": (
        f"{GAMMA}  signal[j] <- sqrt(precision[j] / (1 + precision[j]))  exact[j] <- 1 + precision[j]",
        "signal[rater[e]] * position[item[e]], exact[rater[e]]",
    ),
    "unit noise": (f"{GAMMA}  signal[j] <- sqrt(precision[j])", "signal[rater[e]] * position[item[e]], 1"),
    "as in the paper": (GAMMA, "position[item[e]], precision[rater[e]]"),
}
"""One posterior, with each list's impressions in different units. The first mixes best."""


def r_dump(**values: object) -> str:
    return "".join(f'"{name}" <- c({",".join(map(str, np.ravel(each)))})\n' for name, each in values.items())


def write_model(folder: Path, rankings: Rankings, variant: str, sweeps: int) -> str:
    """Write the model, the data and each chain's start, and return the script that samples."""
    rater, impression = VARIANTS[variant]
    length, entries = np.diff(rankings.start), np.arange(len(rankings.item))
    upper = np.delete(entries, rankings.start[1:] - 1)
    if rankings.below.any() or (rankings.rank[upper] == rankings.rank[upper + 1]).any():
        raise SystemExit("this JAGS model takes no ties or top-k lists")
    sizes = {"items": rankings.n_items, "raters": rankings.n_raters, "entries": len(entries)}
    lists = {"item": rankings.item + 1, "rater": rankings.rater.repeat(length) + 1, "upper": upper + 1}
    (folder / "model").write_text(MODEL.format(rater=rater, impression=impression))
    (folder / "data").write_text(r_dump(**sizes, **lists, above=np.ones_like(upper)))
    place = (entries + 0.5 - rankings.start[:-1].repeat(length)) / length.repeat(length)
    start = r_dump(x=0.6 * np.log(1 / place - 1), position=np.zeros(rankings.n_items))
    script = ['model in "model"', 'data in "data"', f"compile, nchains({CHAINS})"]
    for chain in range(1, CHAINS + 1):
        seed = f'".RNG.name" <- "base::Mersenne-Twister"\n".RNG.seed" <- {chain}\n'
        (folder / f"start{chain}").write_text(start + seed)
        script.append(f'parameters in "start{chain}", chain({chain})')
    script += ["initialize", f"update {max(WARM_UP, sweeps // 10)}", "monitor position", "monitor precision"]
    return "\n".join([*script, f"update {sweeps}", ""])


def run_jags(folder: Path, script: str) -> float:
    (folder / "script").write_text(script)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(["jags", "script"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def jags(rankings: Rankings, variant: str, sweeps: int) -> tuple[Draws, float]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        script = write_model(folder, rankings, variant, sweeps)
        seconds = run_jags(folder, script)
        run_jags(folder, script + "coda *\n")
        chains = [np.loadtxt(folder / f"CODAchain{chain + 1}.txt", usecols=1) for chain in range(CHAINS)]
    draws = np.reshape(chains, (CHAINS, -1, sweeps)).transpose(0, 2, 1)
    position, precision = np.split(draws, [rankings.n_items], axis=2)
    return standardised(position, precision, np.ones(rankings.n_items, int), sweeps), seconds


def differences(ours: Draws, theirs: Draws) -> str:
    """Over positions and log noises: the widest gap in means, in standard deviations, and in their ratio."""
    a, b = (np.dstack([draws.position, np.log(draws.noise)]) for draws in (ours, theirs))
    gap = np.abs(a.mean(axis=(0, 1)) - b.mean(axis=(0, 1))) / a.std(axis=(0, 1))
    ratio = b.std(axis=(0, 1)) / a.std(axis=(0, 1))
    return f"means within {gap.max():.2f} sd, sd ratios {ratio.min():.2f} to {ratio.max():.2f}"


def compare(name: str, rankings: Rankings, variants: list[str], sweeps: int) -> None:
    def report(sampler: str, draws: Draws, seconds: float) -> np.ndarray:
        speed = np.array([draws.of_position.effective.min(), draws.effective]) / seconds
        print(f"  {sampler:26}{seconds:7.2f} s  R-hat {draws.r_hat:.3f}", end="  ")
        print(f"fewest effective samples a second: {speed[0]:,.1f} (positions), {speed[1]:,.1f} (all)")
        return speed

    print(f"{name}: {rankings.n_items} items, {rankings.n_raters} raters")
    began = time.process_time()
    ours = sample(rankings, Settings(CHAINS, sweeps))
    speed = report("reputation", ours, time.process_time() - began)
    for variant in variants:
        theirs, seconds = jags(rankings, variant, sweeps)
        times = speed / report(f"JAGS, {variant}", theirs, seconds)
        print(
            f"    ours is {times[0]:.0f} and {times[1]:.0f} times that; {differences(ours, theirs)}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", help="rankings to use in place of simulated ones")
    parser.add_argument("--sweeps", type=int, default=8000)
    parser.add_argument(
        "--every-variant", action="store_true", help="also run the slower ways to write the model"
    )
    options = parser.parse_args()
    simulated = [ranking_crowd(*size, board="simulated").log for size in [(10, 78), (44, 26)]]
    for log in read_logs(options.file) if options.file else simulated:
        rankings, _, _ = load_rankings(log)
        sample(rankings, Settings(draws=100, most_sweeps=1))  # Loads the compiled code.
        compare(log.board, rankings, list(VARIANTS)[: None if options.every_variant else 1], options.sweeps)


if __name__ == "__main__":
    main()
