"""The examples in the docs run as written."""

import asyncio
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from reputation.events.decode import decode_event
from reputation.events.schemas import schemas
from tests.support.deployment import PATIENCE_SECONDS, eventually
from tests.support.tools import find_tool

ROOT = Path(__file__).parents[2]
WITH_TOP_LEVEL_AWAIT = """
import ast, asyncio, sys
if unfinished := eval(compile(sys.argv[1], "example", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), {}):
    asyncio.run(unfinished)
"""
"""As under `python -m asyncio`, or in a notebook."""


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


def test_kcat_produces_and_consumes(deployment):
    (script,), (shown,) = examples("docs/events.md", "sh"), examples("docs/events.md", "text")
    path = [str(Path(sys.executable).parent), str(Path(find_tool("kcat")).parent), os.environ["PATH"]]
    asyncio.run(deployment.start_worker())
    script = script.replace("127.0.0.1:9092", deployment.settings.kafka)
    printed = subprocess.check_output(
        ["sh", "-ec", script.replace("reputation.", f"{deployment.settings.prefix}.")],
        env=os.environ | deployment.environment() | {"PATH": os.pathsep.join(path)},
        text=True,
        timeout=PATIENCE_SECONDS,
    )
    assert printed.partition('"version"')[0].endswith(shown.partition('"version"')[0])


def run_example(example, folder, environment):
    """Returns what it prints. One that subscribes never ends, and has worked once it prints."""

    def has_printed():
        assert output.read_text() or running.poll() is not None

    command, output = [sys.executable, "-uc", WITH_TOP_LEVEL_AWAIT, example], folder / "output"
    with (
        output.open("w") as file,
        subprocess.Popen(command, cwd=folder, env=environment, stdout=file) as running,
    ):
        try:
            eventually(has_printed) if ".subscribe(" in example else running.wait(PATIENCE_SECONDS)
            assert not running.poll(), example
        finally:
            running.kill()
    return output.read_text()


@pytest.mark.parametrize("page", ["README.md", "docs/client.md"])
def test_the_python_examples_run_each_by_itself(service, page, tmp_path):
    (tmp_path / "ratings.csv").write_text("rater,item,value\nann,alien,5\nbo,alien,4\nann,brazil,1\n")
    for example in examples(page, "python"):
        printed = run_example(example, tmp_path, os.environ | service.environment())
        for promised in re.findall(r"print\(error\)  # (.*)", example):
            assert promised in printed


def test_events_and_updates_match_their_schemas(service):
    for line in examples("docs/events.md", "json")[0].splitlines():
        jsonschema.validate(json.loads(line), schemas()["events"])
        assert decode_event(line.encode()).rater == json.loads(line)["rater"]
    service.run("board", "checked", "--scale", "1:5:1")
    ranking = {"type": "ranking", "board": "ranked", "rater": "ann", "order": ["a", "b"]}
    service.produce([{"board": "checked", "rater": "ann", "item": "a", "value": 4}, ranking])

    def published():
        assert {"checked", "ranked"} <= {
            board for board, subject, _ in service.compacted("scores") if subject == "rater"
        }

    eventually(published)
    for topic in "live", "scores":
        for update in service.compacted(topic).values():
            jsonschema.validate(update, schemas()[topic])
