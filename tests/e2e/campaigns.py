"""What the tests of campaigns share."""
import json
import os
import signal
import subprocess
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path

from balancing import wait_for

# A command for a simulator whose runs last until `Workspace.release`, or for a minute.
HELD = 'for i in $(seq 1200); do [ -e "$SHOAL_SOURCE_DIR/go" ] && break; sleep 0.05; done'


def is_alive(pid):
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return False
    return fields[0] != "Z" or fields[17] != "1"


class Workspace:
    """Runs shoal in a folder, on the workspace `path` there. `prefix` goes before each command."""

    def __init__(self, program, folder, prefix=()):
        self.program = program
        self.folder = folder
        self.prefix = list(prefix)
        self.path = folder / "shoal-data"
        self.environment = dict(os.environ)
        self.started = []

    def _invocation(self, arguments, env):
        return {"args": [*self.prefix, self.program, *map(str, arguments)], "cwd": self.folder, "text": True,
                "env": {**self.environment, "SHOAL_WORKSPACE": str(self.path), **env}}

    def __call__(self, *arguments, status=0, env={}, input="", timeout=120):
        """Runs a command and checks its exit status, unless that is None."""
        done = subprocess.run(**self._invocation(arguments, env), input=input, capture_output=True,
                              timeout=timeout)
        assert status in (None, done.returncode), done.stdout + done.stderr
        return done

    def start(self, *arguments, env={}, **streams):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
        self.started.append(subprocess.Popen(**self._invocation(arguments, env), **pipes))
        return self.started[-1]

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def add(self, kind, **definition):
        return self.json(kind, "add", "-", input=json.dumps(definition))

    def simulator(self, command, name="sim", parameters={"x": 1}, **fields):
        """The types of the parameters follow from their defaults."""
        types = {int: "Integer", float: "Float", str: "String", dict: "Object"}
        definitions = [{"key": key, "type": types[type(value)], "default": value}
                       for key, value in parameters.items()]
        return self.add("simulator", name=name, command=command, parameter_definitions=definitions, **fields)

    def release(self):
        (self.folder / "go").touch()

    def runs(self, *selection):
        return self.json("run", "list", *selection, "--limit", 10000)["items"]

    def results(self, *arguments):
        return self.json("results", *arguments)

    def wait_for_state(self, state, count):
        wait_for(lambda: self.json("status")[state] == count)

    def marker(self):
        """The file that names the owner, or None."""
        return next((self.path / ".owner" / "marker").glob("*"), None)

    def owner(self):
        """What the marker says, if that process lives."""
        with suppress(FileNotFoundError):
            if (marker := self.marker()) and is_alive((owner := json.loads(marker.read_text()))["pid"]):
                return owner

    def kill_owner(self):
        """Says whether there was one."""
        owner = self.owner()
        if owner:
            with suppress(ProcessLookupError):
                os.kill(owner["pid"], signal.SIGKILL)
            wait_for(lambda: not is_alive(owner["pid"]))
        return bool(owner)

    def send(self, method, path, body=None, headers={}):
        """Sends a request to the owner, with the token unless the headers set Authorization to None."""
        owner = self.owner()
        connection = HTTPConnection("127.0.0.1", owner["port"], timeout=60)
        headers = {"Authorization": "Bearer " + owner["token"], **headers}
        connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body,
                           {name: value for name, value in headers.items() if value})
        return connection

    def api(self, *request, **options):
        with closing(self.send(*request, **options)) as connection:
            response = connection.getresponse()
            return response.status, json.loads(response.read())

    def close(self):
        for process in self.started:
            with process:
                process.kill()
        if self.path.exists():
            self.release()
            status = self("status", "--json", status=None)
            for simulator in json.loads(status.stdout)["simulators"] if status.returncode == 0 else []:
                if simulator["created"] + simulator["submitted"] + simulator["running"] > 0:
                    self("cancel", simulator["name"], status=None)
                    with suppress(subprocess.TimeoutExpired):
                        self("wait", simulator["name"], status=None, timeout=5)
            self("stop", "--force")
