"""Fixtures for tests that run the built program as a user does."""
import os
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from balancing import Service
from campaigns import Workspace
from studying import Study
from testbed import Testbed

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("SHOAL_PROGRAM", ROOT / "build" / "shoal"))
OWN_SERVER = PROGRAM.parent / "tests" / "own_server"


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
def workspace(tmp_path):
    """Runs shoal on a workspace of the test's own. Then its runs are cancelled and its owner stopped."""
    made = Workspace(PROGRAM, tmp_path)
    yield made
    made.close()


@pytest.fixture
def study(shoal, tmp_path):
    return Study(shoal, PROGRAM, tmp_path)


@pytest.fixture
def reference():
    """The folder of outside reference data."""
    if not os.environ.get("SHOAL_REFERENCE_DIR"):
        pytest.skip("SHOAL_REFERENCE_DIR is unset")
    return Path(os.environ["SHOAL_REFERENCE_DIR"])


@pytest.fixture
def launch(tmp_path):
    """Starts a program that serves until the test is over, and waits until it is ready."""
    started = []

    def start(*command):
        started.append(Service(list(map(str, command)), tmp_path))
        started[-1].wait_until_ready()
        return started[-1]
    yield start
    for each in started:
        each.process.terminate()
        each.process.wait(timeout=30)


@pytest.fixture
def service(launch):
    """Launches shoal."""
    return lambda *arguments: launch(PROGRAM, *arguments)


@pytest.fixture
def balance(service):
    """Starts a balancer on a free port."""
    return lambda *arguments: service("balance", "--port", 0, *arguments)


@pytest.fixture(scope="module")
def testbed():
    with Testbed() as bed:
        bed.start()
        yield bed


@pytest.fixture
def start_on(testbed, tmp_path):
    """Starts a program on a machine of the testbed, whose network the test then shares."""
    with ExitStack() as stack:
        stack.callback(testbed.clear_queue)

        def start(machine, *command, folder=tmp_path, wait=True):
            stack.enter_context(machine.network())
            started = Service(machine.command(*command), folder)
            stack.callback(started.process.wait, timeout=30)
            stack.callback(started.process.terminate)
            if wait:
                started.wait_until_ready()
            return started
        yield start
