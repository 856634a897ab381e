"""The C++ package, installed away from the checkout, with the example and the programs of its docs."""
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.system  # They take a minute to compile, and cannot link a sanitized library.
DOCS = (Path(__file__).parents[2] / "docs/cpp.md").read_text()


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def prefix(workspace, tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    run("cmake", "--install", workspace.program.parent, "--prefix", folder / "installed")
    return (folder / "installed").rename(folder / "moved")


def test_the_example_calibrates_a_served_model_and_solves_its_own_equations(prefix, tmp_path):
    env = {**os.environ, "PREFIX": str(prefix), "PATH": f"{prefix}/bin:{os.environ['PATH']}",
           "CMAKE_BUILD_PARALLEL_LEVEL": "2"}
    run("shoal", "example", "cpp", cwd=tmp_path, env=env)
    folder = tmp_path / "cpp"
    commands = re.findall(r"^    (.*)", (folder / "README.md").read_text(), re.MULTILINE)

    *_, sampled, smoke = [run("bash", "-c", command, cwd=folder, env=env) for command in commands]

    served = json.loads((folder / "out/summary.json").read_text())["parameters"]
    for name, truth, line in zip(["length", "damping"], [1.2, 0.3], sampled.splitlines(), strict=True):
        assert served[name]["mean"] == pytest.approx(truth, abs=served[name]["sd"])
        assert float(line.split()[0]) == pytest.approx(truth, abs=served[name]["sd"])
    found, exact = zip(*re.findall(r"(\S+), exactly (\S+)", smoke))
    assert len(set(exact)) == 3
    assert list(map(float, found)) == pytest.approx(list(map(float, exact)), abs=0.002)


def test_the_programs_of_the_docs_print_what_they_say_beside_headers_of_the_same_names(prefix, tmp_path):
    recipe, = re.findall(r"```cmake\n(.*?)```", DOCS, re.DOTALL)
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(mine CXX)\ninclude_directories(BEFORE .)\n" + recipe)
    (tmp_path / "core").mkdir()
    (tmp_path / "core/model.hpp").write_text("#error the user's own header")
    programs = re.findall(r"```cpp\n(.*?)```", DOCS, re.DOTALL)
    assert len(programs) == 2
    for program in programs:
        (tmp_path / "main.cpp").write_text(program)
        run("cmake", "-S", ".", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
        run("cmake", "--build", "build", cwd=tmp_path)

        promised = re.findall(r"// ([\d.]+)$", program, re.MULTILINE)
        assert run(tmp_path / "build/my_program").split() == promised
