"""A small package with our compiler in it is edited between runs, as an upgrade would edit ours."""

import shutil
import subprocess
import sys

import pytest

from reputation.kernels import compiled

KERNEL = """
from package.kernels.compiled import compiled
from package.parts import FACTOR, Pair, first

@compiled
def kernel(pair):
    return FACTOR * first(pair)

print(kernel(Pair(1, 2)), sum(kernel.stats.cache_hits.values()))
"""
PARTS = """
from collections import namedtuple
from package.kernels.compiled import inlined

FACTOR = 10
Pair = Original = namedtuple("Original", "a b")

@inlined
def first(pair):
    return pair.a
"""


@pytest.mark.parametrize(
    ("old", "new", "result"), [("= 10", "= 20", 20), ("pair.a", "-pair.a", -10), ("Original", "Renamed", 10)]
)
def test_an_edit_to_another_file_compiles_a_kernel_afresh(tmp_path, old, new, result):
    def run():
        printed = subprocess.check_output([sys.executable, "-Bm", "package.kernel"], cwd=tmp_path)
        value, hits = printed.split()
        return int(value), "cached" if int(hits) else "compiled"

    (package := tmp_path / "package").joinpath("kernels").mkdir(parents=True)
    shutil.copy(compiled.__file__, package / "kernels")
    (package / "kernel.py").write_text(KERNEL)
    (package / "parts.py").write_text(PARTS)
    assert [run(), run()] == [(10, "compiled"), (10, "cached")]
    (package / "parts.py").write_text(PARTS.replace(old, new))
    assert run() == (result, "compiled")
