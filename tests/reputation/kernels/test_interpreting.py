"""Kernels that are interpreted must give what they give compiled."""

import os
import subprocess
import sys
from io import BytesIO

import numpy as np
import polars as pl
import pytest
from numba import config
from polars.testing import assert_frame_equal

import reputation
from reputation.kernels import interpreting
from reputation.kernels.compiled import compiled
from reputation.kernels.interpreting import MOST_ELEMENTS, small_calls_interpreted


@pytest.fixture
def uncached(tmp_path, monkeypatch):
    monkeypatch.setattr(config, "CACHE_DIR", str(tmp_path))
    return compiled


def add_products(records, factors):
    for record in records:
        record.item += 1
        for factor in factors:
            record.mean += factor * factor * 0.1
    return records[0].mean / 0.0


def run(kernel, factors):
    records = np.zeros(2, [("item", "u1"), ("mean", "f8")])
    return kernel(records, factors), records.tolist()


@pytest.mark.parametrize(
    ("factors", "needs_compiling"),
    [
        (np.array([0.3, 7], np.float32), False),
        (np.array([3, 100_000], np.int32), True),  # NumPy's product overflows half way, and Numba's does not.
        (np.ones(MOST_ELEMENTS + 1), True),
    ],
)
def test_a_kernel_is_compiled_only_if_its_call_is_large_or_python_would_differ(
    uncached, factors, needs_compiling
):
    kernel = uncached(add_products)
    with small_calls_interpreted():
        found = run(kernel, factors)
    assert bool(kernel.signatures) == needs_compiling
    assert found == run(kernel, factors) and kernel.signatures


def test_a_kernel_that_is_cached_or_has_taken_too_long_is_not_interpreted(uncached, monkeypatch):
    slow = uncached(add_products)
    with monkeypatch.context() as patched, small_calls_interpreted():
        patched.setattr(interpreting, "PATIENCE_SECONDS", 0)
        run(slow, np.ones(5000))
        assert not slow.signatures
        run(slow, np.ones(5000))
        assert slow.signatures
    with small_calls_interpreted():
        run(cached := uncached(add_products), np.ones(1))
    assert cached.stats.cache_hits


@pytest.mark.parametrize(
    "crowd",
    [
        "--crowd=long-tailed --ratings=100 --raters=20 --items=20",
        "--ratings=100 --raters=20 --items=10 --attack=brigade",
        "--crowd=rankings --raters=20 --items=8 --length=5",
    ],
)
def test_the_first_score_of_a_small_file_compiles_nothing_and_gives_the_same_scores(tmp_path, crowd):
    def command(*arguments, **environment):
        given = [sys.executable, "-m", "stream_app", *arguments]
        return subprocess.run(given, env=os.environ | environment, capture_output=True, check=True).stdout

    command("simulate", file := tmp_path / "log.csv", *crowd.split())
    printed = command("score", file, "--format=csv", NUMBA_CACHE_DIR=str(cache := tmp_path / "cache"))
    assert not list(cache.rglob("*.nbi"))
    expected = reputation.score(file).items
    found = pl.read_csv(BytesIO(printed), schema=expected.schema)
    assert_frame_equal(found.sort("item"), expected.sort("item"), rel_tol=0, abs_tol=1e-5)


def test_the_first_score_takes_trusted_raters_and_known_values(tmp_path):
    files = {
        "log": "rater,item,value\n1,1,5\n1,2,3\n2,1,4\n2,3,2\n3,2,3\n3,3,1\n",
        "staff": "1\n",
        "gold": "item,value\n1,4.5\n2,3\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    given = "score", "log", "--trusted=staff", "--known=gold", "--format=csv"
    cold = os.environ | {"NUMBA_CACHE_DIR": str(cache := tmp_path / "cache")}
    printed = subprocess.check_output([sys.executable, "-m", "stream_app", *given], env=cold, cwd=tmp_path)
    assert not list(cache.rglob("*.nbi"))
    expected = reputation.score(tmp_path / "log", trusted=tmp_path / "staff", known=tmp_path / "gold").items
    assert_frame_equal(pl.read_csv(BytesIO(printed), schema=expected.schema), expected, abs_tol=1e-5)
