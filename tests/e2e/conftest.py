"""Fixtures for tests that run the built program as a user does."""
import os
import subprocess
from pathlib import Path

import pytest

from balancing import Service

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("SHOAL_PROGRAM", ROOT / "build" / "shoal"))


@pytest.fixture
def shoal(tmp_path):
    """Runs shoal in the test's own folder and checks its exit status."""
    def run(*arguments, status=0, timeout=120):
        done = subprocess.run([PROGRAM, *map(str, arguments)], cwd=tmp_path, capture_output=True,
                              text=True, timeout=timeout)
        assert done.returncode == status, done.stdout + done.stderr
        return done
    return run


@pytest.fixture
def reference():
    """The folder of outside reference data."""
    if not os.environ.get("SHOAL_REFERENCE_DIR"):
        pytest.skip("SHOAL_REFERENCE_DIR is unset")
    return Path(os.environ["SHOAL_REFERENCE_DIR"])


@pytest.fixture
def service(tmp_path):
    """Starts a shoal that serves until the test is over, and waits until it is ready."""
    started = []

    def start(*arguments):
        started.append(Service([PROGRAM, *map(str, arguments)], tmp_path))
        started[-1].wait_until_ready()
        return started[-1]
    yield start
    for each in started:
        each.process.terminate()
        each.process.wait(timeout=30)


@pytest.fixture
def balance(service):
    """Starts a balancer on a free port."""
    return lambda *arguments: service("balance", "--port", 0, *arguments)
