"""What the tests of the Python and Ruby packages share."""
import importlib.util
import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

ROOT = Path(__file__).resolve().parents[2]
PYTHON_PACKAGE = ROOT / "clients" / "python"
sys.path.insert(0, str(PYTHON_PACKAGE))

ARVIZ_PYTHON = sys.executable if importlib.util.find_spec("arviz") else ROOT / "build/arviz/bin/python"
needs_arviz = pytest.mark.skipif(not os.path.exists(ARVIZ_PYTHON),
                                 reason="ArviZ comes with ./run test --system, where there is conda")

# Its result y is (x - 3)^2. Each run notes its x in `executed`; while `hold` exists, those past 2.6 wait.
PARABOLA = """f() {
  echo $1 >> "$SHOAL_SOURCE_DIR/executed"
  if awk "BEGIN { exit !($1 > 2.6) }"; then
    for i in $(seq 1200); do
      [ -e "$SHOAL_SOURCE_DIR/hold" ] && [ ! -e "$SHOAL_SOURCE_DIR/go" ] || break; sleep 0.05
    done
  fi
  awk -v x=$1 'BEGIN { print "{\\"y\\": " (x - 3)^2 "}" }' > _output.json
}; f"""


def add_parabola(workspace, name="sim", parameters={"x": 0.0}):
    workspace.simulator(PARABOLA, name, parameters, support_input_json=False)


class Scripts:
    """Runs scripts on a test's workspace. Python's start with `from shoal import *`."""

    def __init__(self, workspace):
        self.workspace = workspace

    def start(self, language, text, **options):
        script = self.workspace.folder / f"script-{len(self.workspace.started)}"
        script.write_text(("from shoal import *\n" if language == "python" else "") + dedent(text))
        environment = {**os.environ, "SHOAL_WORKSPACE": str(self.workspace.path)}
        if language == "python":
            environment.update(PYTHONPATH=str(PYTHON_PACKAGE), SHOAL_PROGRAM=str(self.workspace.program))
        program = sys.executable if language == "python" else self.workspace.program.with_name("oacis_ruby")
        self.workspace.started.append(subprocess.Popen(
            [program, script], cwd=self.workspace.folder, env=environment, text=True, stdin=subprocess.PIPE,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True, **options))
        return self.workspace.started[-1]

    def run(self, language, text):
        return finish(self.start(language, text))


def finish(process):
    output, errors = process.communicate(timeout=120)
    assert process.returncode == 0, output + errors
    return output
