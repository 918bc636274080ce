"""The worked examples print what their page shows."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.stream_app.test_docs import examples

PAGES = "docs/examples.md", "docs/knowledge.md"
SCRIPTS, SHOWN = ([each for page in PAGES for each in examples(page, kind)] for kind in ("sh", "text"))


@pytest.mark.parametrize(("script", "shown"), list(zip(SCRIPTS, SHOWN, strict=True)), ids=range(len(SHOWN)))
def test_an_example_prints_what_is_shown(script, shown, tmp_path):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path}
    assert subprocess.check_output(["sh", "-ec", script], cwd=tmp_path, env=environment, text=True) == shown
