"""The alert rules are valid, fire when they should, and name metrics that a worker has."""

import re
import subprocess
from pathlib import Path

from prometheus_client import generate_latest

from reputation.events.rejection import Cause
from stream_app.worker.runtime import metrics
from tests.support.tools import find_tool

RULES = Path(__file__).parents[2] / "alerts.yml"


def test_promtool_accepts_the_rules_and_they_fire_only_on_trouble():
    promtool = find_tool("promtool")
    subprocess.run([promtool, "check", "rules", RULES], check=True)
    subprocess.run([promtool, "test", "rules", Path(__file__).with_name("alerts_test.yml")], check=True)


def test_the_rules_name_only_metrics_that_exist():
    declared = set(re.findall(r"# TYPE (\w+)", generate_latest().decode()))
    assert set(re.findall(r"reputation_\w+", RULES.read_text())) <= declared


def test_each_cause_has_a_counter_before_its_first_rejection():
    (rejections,) = metrics.REJECTIONS.collect()
    assert {sample.labels["cause"] for sample in rejections.samples} == set(Cause)
