"""Runs the examples of docs/faust.md as the page says to."""

import re
import sys
from contextlib import contextmanager
from pathlib import Path

from stream_app.stack.process import Process, free_port
from tests.support.deployment import eventually

FAUST = Path(sys.executable).with_name("faust")
PAGE = (Path(__file__).parents[2] / "docs/faust.md").read_text()


@contextmanager
def running_example(deployment, name, extra=""):
    """Yields the process. `extra` is more source for its module."""
    source, command = re.search(
        rf"`{name}.py`:\n\n```python\n(.*?)```\n\n```sh\n(.*?)\n", PAGE, re.S
    ).groups()
    (deployment.folder / f"{name}.py").write_text(source + extra)
    environment = deployment.environment(metrics_port=free_port())
    command = ["env", "-C", deployment.folder, FAUST, *command.split()[1:]]
    process = Process(name, command, deployment.folder / f"{name}.log", None, environment)
    process.launch()
    try:
        yield process
    finally:
        process.kill()


def wait_for_line(process, text):
    def logged():
        assert text in process.log.read_text() or not process.running

    eventually(logged)
    assert text in process.log.read_text()
