"""An ordinary mistake gets one line, and no traceback."""

import pytest

from stream_app.stack.process import LOOPBACK, free_port


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("kafka", f"{LOOPBACK}:9092x"),
        ("kafka", f"{LOOPBACK}:{{closed}}"),
        ("redis", f"redis://{LOOPBACK}:{{closed}}"),
        ("redis", f"redis://{LOOPBACK}:{{closed}}?ssl_ca_certs=ca.pem"),
        ("default_scale", "five stars"),
    ],
)
def test_a_wrong_setting_is_named(deployment, setting, value):
    failed = deployment.run("status", check=False, **{setting: value.format(closed=free_port())})
    (line,) = failed.stderr.splitlines()
    assert failed.returncode == 1 and f"REPUTATION_{setting.upper()}" in line


@pytest.mark.parametrize("command", [["top"], ["ban", "films"]])
def test_an_id_that_is_not_text(deployment, command):
    (line,) = deployment.run(*command, "caf\udce9", check=False).stderr.splitlines()
    assert "Unicode text" in line
