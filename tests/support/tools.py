"""Programs that some tests need, and that `make test` cannot install."""

import os
import shutil

import pytest


def find_tool(name):
    """CI installs them all, so there a missing one is a failure."""
    if path := shutil.which(name):
        return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {name} on PATH")
