"""What a running worker says of itself over HTTP."""

import urllib.error
import urllib.request

from stream_app.stack.process import LOOPBACK


def get(worker, path):
    """The status and the text. The status is None if the worker is not listening."""
    url = f"http://{LOOPBACK}:{worker.environment['REPUTATION_METRICS_PORT']}{path}"
    try:
        with urllib.request.urlopen(url) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()
    except OSError:
        return None, ""


def metric(worker, name):
    lines = get(worker, "/metrics")[1].splitlines()
    return max((float(line.split()[-1]) for line in lines if line.startswith(name)), default=0)


def assert_unready(worker, cause):
    status, why = get(worker, "/readyz")
    assert status == 503 and cause in why
