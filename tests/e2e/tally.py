"""A simulator that signs a list each time it runs, so that a test can tell whether any run was repeated."""
import random
import time
from collections import Counter
from contextlib import contextmanager

from campaigns import Workspace

RESULT = """printf '{"id": "%s"}' $OACIS_JOB_ID > _output.json"""
THIRD_HANGS = "[ $(wc -l < $tally) != 3 ] || sleep 60"


class Tally:
    def __init__(self, workspace, work="true", folder=None, **fields):
        self.workspace = workspace
        self.file = (folder or workspace.folder) / "tally.log"  # By its name, shoal takes it for output.
        self.file.touch()
        workspace.simulator(f"tally={self.file}; echo $OACIS_JOB_ID >> $tally; {work}; {RESULT}", **fields)

    def begun(self):
        return Counter(self.file.read_text().split())

    def check(self, count, repeated=()):
        """Waits for the end. Every run must have its own result, and only those named have begun twice."""
        self.workspace("wait", timeout=240)
        runs = self.workspace.runs()
        assert [run["status"] for run in runs] == ["finished"] * count
        assert all(run["result"] == {"id": run["id"]} for run in runs)
        assert self.begun() == Counter([run["id"] for run in runs] + list(repeated))
        return runs


@contextmanager
def workspace_on(machine, program, folder):
    workspace = Workspace(program, folder, machine.command())
    try:
        yield workspace
    finally:
        workspace.close()


def kill_at_random(workspace, kills, hosts, meanwhile=lambda kill: None):
    """Kills that many owners, each soon after it was given more runs. Returns the number of runs."""
    chance = random.Random(1)
    each = 10
    for kill in range(kills):
        workspace("sweep", "sim", f"x={kill}", "--runs", each, "--host", hosts[kill % len(hosts)], "--detach")
        meanwhile(kill)
        time.sleep(chance.uniform(0, chance.choice([0.05, 0.3, 0.8])))
        assert workspace.kill_owner()
    return kills * each
