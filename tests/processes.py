"""What the tests that start other processes share."""

import os
import time

import pytest

posix_only = pytest.mark.skipif(os.name != "posix", reason="uses signals and resource limits")


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
