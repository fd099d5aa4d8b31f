"""Tests that cannot run everywhere."""

import os

import pytest


def need(condition, reason):
    """Skips the test unless `condition` holds. With HAMSIFT_TEST_ALL set, fails it instead."""
    if condition:
        return
    if os.environ.get("HAMSIFT_TEST_ALL"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)
