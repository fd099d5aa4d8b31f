"""Tests that cannot run everywhere."""

import os
from pathlib import Path

import pytest


def need(condition, reason):
    """Skips the test unless `condition` holds. With HAMSIFT_TEST_ALL set, fails it instead."""
    if condition:
        return
    if os.environ.get("HAMSIFT_TEST_ALL"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


def built_package(pattern):
    """The tarball or Debian package that tests/run-all has made."""
    folder = os.environ.get("HAMSIFT_PACKAGES")
    found = folder and next(Path(folder).glob(pattern), None)
    need(found, f"needs {pattern}, which ./quickstart test builds")
    return found
