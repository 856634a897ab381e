"""Runs the examples of docs/python.md and docs/ruby.md against packages installed outside the checkout."""
import os
import re
import shutil
import subprocess
import sys

import pytest

from scripting import ARVIZ_PYTHON, ROOT, needs_arviz

pytestmark = pytest.mark.system


def run(*command, folder, **variables):
    environment = {key: value for key, value in os.environ.items() if not key.startswith("SHOAL_")}
    done = subprocess.run(command, cwd=folder, env={**environment, **variables}, capture_output=True,
                          text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def examples(language):
    """Each with the name that its first line gives it as a module, if any."""
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / f"docs/{language}.md").read_text(), re.M | re.S)
    assert {kind for kind, _ in blocks} == {language}
    return [(re.match(r"(?:# (\w+\.py)\n)?", text)[1], text) for _, text in blocks]


def search_path(workspace):
    return f"{workspace.program.parent}:{os.environ['PATH']}"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("python")
    shutil.copytree(ROOT / "clients/python", folder / "source")  # setuptools builds in place.
    run(sys.executable, "-m", "pip", "install", "--no-build-isolation", "--no-index", "--target", "site",
        "./source", folder=folder)
    shutil.rmtree(folder / "source")
    assert (folder / "site/shoal/py.typed").exists()
    return folder / "site"


def run_python_examples(workspace, site, python, with_arviz):
    printed = ""
    for module, text in examples("python"):
        if module:
            (workspace.folder / module).write_text(text)
        elif ("import arviz" in text) == with_arviz:
            printed += run(python, "-c", text, folder=workspace.folder, PYTHONPATH=site,
                           PATH=search_path(workspace))
    return printed


def test_pythons_examples_run(workspace, site, launch, monkeypatch):
    printed = run_python_examples(workspace, site, sys.executable, with_arviz=False)
    assert "The minimum is near 2.98" in printed and "[9.0, 4.0, 1.0, 0.0, 1.0, 4.0]" in printed
    figures = {name: float(value) for name, value in re.findall(r"^([A-Z][a-z ]+): (\S+)$", printed, re.M)}
    assert figures == pytest.approx({"Share of a": 0.8, "Mean": 1, "Best a": 2, "Best b": 1}, abs=0.1)
    assert workspace.json("status")["failed"] == 0
    monkeypatch.setenv("PYTHONPATH", str(site))
    monkeypatch.setenv("PATH", search_path(workspace))
    server = launch("env", "PORT=0", sys.executable, "server.py")
    assert workspace("eval", server.url, "forward", 2, 1).stdout == "[[3.0,1.0]]\n"


@needs_arviz
def test_pythons_example_gives_arviz_the_posterior(workspace, site):
    printed = run_python_examples(workspace, site, ARVIZ_PYTHON, with_arviz=True)
    means = dict(re.findall(r"^([ab]) +(\S+)", printed, re.M))
    assert {name: float(mean) for name, mean in means.items()} == pytest.approx({"a": 2, "b": 1}, abs=0.03)


@pytest.mark.parametrize("installer", ["gem", "cmake"])
def test_rubys_examples_run(workspace, installer):
    prefix = workspace.folder / "prefix"
    if installer == "gem":
        gem = workspace.folder / "shoal.gem"
        run("gem", "build", "shoal.gemspec", "--output", gem, folder=ROOT / "clients/ruby")
        run("gem", "install", "--local", "--no-document", "--install-dir", prefix, "--bindir", prefix / "bin",
            gem, folder=workspace.folder)
        variables = {"GEM_HOME": prefix, "PATH": search_path(workspace)}
        assert run("ruby", "-rshoal", "-e", "print defined?(Run), Shoal::Run.count", folder=workspace.folder,
                   **variables) == "0"
    else:
        run("cmake", "--install", workspace.program.parent / "clients", "--prefix", prefix,
            folder=workspace.folder)
        (prefix / "bin/shoal").symlink_to(workspace.program)
        variables = {}
    printed = "".join(run(prefix / "bin/oacis_ruby", "-w", "-e", text, folder=workspace.folder, **variables)
                      for _, text in examples("ruby"))
    assert "The minimum is near 2.98" in printed and "is done" in printed
    assert workspace.json("status")["failed"] == 0
