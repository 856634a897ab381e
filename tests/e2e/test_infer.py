"""`shoal infer` and `shoal check`, on a model that real server processes solve."""
import csv
import json
import os
import shutil
import signal
import statistics
import subprocess
import sys
from pathlib import Path

import pytest

from balancing import wait_for
from conftest import PROGRAM

SERVE = f"'{sys.executable}' ridge_server.py"
PARAMETERS = """
[parameters]
x = { uniform = [-200, 200] }
y = { uniform = [-200, 200] }
"""
RIDGE = PARAMETERS + f"""
[data]
values = [30.7, 91.2, 1.92, 0.64]
variance = [0.25, 0.25, 0.015, 0.015]

[[level]]
surrogate = {{ of = 1, points = 64 }}
[[level]]
config = {{ level = 1 }}
[[level]]
config = {{ level = 2 }}

[model]
serve = "{SERVE}"
"""


class Study:
    """A problem in a folder of its own, which is not the one that shoal runs in."""

    def __init__(self, shoal, root):
        self.shoal, self.root = shoal, root
        self.folder = root / "my études"
        self.folder.mkdir()
        self.problem = self.folder / "problem.toml"
        shutil.copy(Path(__file__).with_name("ridge_server.py"), self.folder)

    def infer(self, text, *arguments, out="out", status=0):
        self.problem.write_text(text)
        return self.shoal("infer", self.problem, "--out", out, *arguments, status=status)

    def start(self, text):
        self.problem.write_text(text)
        return subprocess.Popen([PROGRAM, "infer", self.problem, "--out", "out"], cwd=self.root,
                                stderr=subprocess.PIPE, text=True)

    def summary(self, out="out"):
        return json.loads((self.root / out / "summary.json").read_text())

    def draws(self, out="out"):
        return (self.root / out / "draws.csv").read_text()

    def solves(self):
        """The process id, level, x and y of each solve so far."""
        log = self.folder / "solves.log"
        return [line.split() for line in log.read_text().splitlines()] if log.exists() else []


@pytest.fixture
def study(shoal, tmp_path):
    return Study(shoal, tmp_path)


def expect_posterior(summary, truth):
    assert summary["converged"]
    for name, (mean, sd) in truth.items():
        found = summary["parameters"][name]
        assert found["r_hat"] <= 1.01 and found["ess_bulk"] >= 400
        assert found["mean"] == pytest.approx(mean, abs=4 * found["mcse"])
        assert found["sd"] == pytest.approx(sd, rel=0.15)


def is_running(pid):
    stat = Path(f"/proc/{pid}/stat")
    return stat.exists() and ") Z " not in stat.read_text()


def test_defaults_find_the_ridge_and_account_for_every_solve(study):
    done = study.infer(RIDGE)
    summary = study.summary()
    expect_posterior(summary, {"x": (1.283, 19.767), "y": (6.353, 50.475)})
    levels = [solve[1] for solve in study.solves()]
    assert [each["evaluations"] for each in summary["levels"][1:]] == [levels.count("1"), levels.count("2")]
    assert "Level 1 was skipped" in done.stdout and "training the surrogate" in done.stderr

    rows = list(csv.DictReader(study.draws().splitlines()))
    assert list(rows[0]) == ["chain", "draw", "x", "y"] and len(rows) == 4 * summary["draws"]
    mean = statistics.mean(float(row["y"]) for row in rows)
    assert mean == pytest.approx(summary["parameters"]["y"]["mean"])


def test_a_model_may_return_a_log_likelihood(study):
    study.infer(PARAMETERS + f'[model]\nserve = "{SERVE}"\nname = "density"\nreturns = "log_likelihood"')
    expect_posterior(study.summary(), {"x": (30, 10), "y": (-5, 20)})


def test_draws_depend_on_the_seed_and_not_on_the_servers(study, balance):
    short = "\n[sampler]\ndraws = 20\n"
    study.infer(RIDGE + short + "[pool]\nservers = 1", out="one", status=3)
    study.infer(RIDGE + short + "[pool]\nservers = 5", out="five", status=3)
    balancer = balance("--servers", 3, "--", sys.executable, study.folder / "ridge_server.py")
    by_url = RIDGE.replace(f'serve = "{SERVE}"', f'url = "{balancer.url}"')
    study.infer(by_url + short, out="url", status=3)
    study.infer(by_url + short, "--seed", 1, out="other", status=3)
    assert study.draws("one") == study.draws("five") == study.draws("url") != study.draws("other")
    assert not study.summary("one")["converged"]


def test_a_level_may_have_a_pool_of_its_own_that_grows_and_is_traced(study, shoal):
    own = "config = { level = 2, sleep = 0.1 }\npool = { max_servers = 2 }"
    text = RIDGE.replace("config = { level = 2 }", own)
    text += "\n[sampler]\ndraws = 10\nwarmup = 10\n[pool]\nservers = 1\ntrace = 'trace'"
    study.infer(text, status=3)
    coarse, fine = ({pid for pid, level, *_ in study.solves() if level == wanted} for wanted in "12")
    assert (len(coarse), len(fine), len(coarse | fine)) == (1, 2, 3)
    traced = json.loads(shoal("trace", study.folder / "trace", "--json").stdout)
    assert (traced["servers"], traced["points"]) == (3, len(study.solves()))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["SIGINT", "SIGKILL"])
def test_a_stopped_study_leaves_no_process_and_resumes_to_the_same_draws(study, stop):
    text = RIDGE + 'config = { sleep = 0.004 }\nfingerprint = "1"\n[sampler]\ndraws = 40\n[pool]\nservers = 2'
    process = study.start(text)
    wait_for(lambda: len(study.solves()) >= 200)
    process.send_signal(stop)
    _, errors = process.communicate(timeout=30)
    assert stop == signal.SIGKILL or "interrupted" in errors
    wait_for(lambda: not any(is_running(pid) for pid, *_ in study.solves()))

    study.infer(text, status=3)
    solved = [tuple(solve[1:]) for solve in study.solves()]
    # SIGKILL may also cost the last moments' solves, which the log had not yet synced.
    assert len(solved) - len(set(solved)) <= (2 if stop == signal.SIGINT else 100)
    study.infer(text, out="unbroken", status=3)
    assert study.draws() == study.draws("unbroken")


def test_more_draws_cost_only_the_new_solves_and_a_few_checks(study):
    study.infer(RIDGE + "[sampler]\ndraws = 20", status=3)
    before = len(study.solves())
    study.infer(RIDGE + "[sampler]\ndraws = 30", status=3)
    assert study.summary()["reused_solves"] == before
    assert len(study.solves()) - before <= 4 * 10 + 2 * 6


@pytest.mark.parametrize("file, text, cause", [
    ("offset", "0.5", "Level 2 starts afresh: it now gives other"),
    ("ridge_server.py", "\n", "Level 1 starts afresh: ridge_server.py has changed"),
])
def test_solves_of_a_changed_model_are_not_reused(study, file, text, cause):
    short = RIDGE + "[sampler]\ndraws = 10"
    study.infer(short, status=3)
    with (study.folder / file).open("a") as changed:
        changed.write(text)
    assert cause in study.infer(short, status=3).stderr
    study.infer(short, out="fresh", status=3)
    assert study.draws() == study.draws("fresh")


def test_the_user_may_vouch_for_an_edited_model(study):
    short = RIDGE + "[sampler]\ndraws = 10"
    study.infer(short, status=3)
    before = len(study.solves())
    with (study.folder / "ridge_server.py").open("a") as changed:
        changed.write("# A comment.\n")
    for flags in (["--same-model"], []):
        assert f"{before} solves came from the log" in study.infer(short, *flags, status=3).stderr


def test_a_killed_server_changes_no_draw(study):
    text = RIDGE + "config = { sleep = 0.002 }\n[sampler]\ndraws = 30"
    process = study.start(text)
    wait_for(lambda: len(study.solves()) >= 160)
    os.kill(int(study.solves()[-1][0]), signal.SIGKILL)
    process.communicate(timeout=60)
    assert process.returncode == 3
    study.infer(text, out="calm", status=3)
    assert study.draws() == study.draws("calm")


def test_a_folder_has_one_study_at_a_time(study):
    text = RIDGE + "config = { sleep = 0.2 }"
    process = study.start(text)
    try:
        wait_for(study.solves)
        assert "in use by another process" in study.infer(text, status=1).stderr
    finally:
        process.terminate()
        process.communicate(timeout=30)


def test_a_failing_fine_model_stops_the_study_with_its_words(study):
    assert "the mesh is tangled" in study.infer(RIDGE + "config = { fails_above = 40 }", status=1).stderr


@pytest.mark.parametrize("old, new, message", [
    ("variance =", "varaince =",
     'problem.toml:8: unknown key "varaince"; the nearest known key is "variance"'),
    ("[parameters]", "[parameters]\nz = { normal = [0, 1] }", "it takes 2 numbers, but [parameters] has 3"),
    (", 0.64]\nvariance = [0.25,", "]\nvariance = [", "it returns 4 numbers, but [data] has 3 values"),
    ("[model]", '[model]\nname = "backward"', "no model backward"),
    (SERVE, "echo the licence has expired >&2; exit 1", "the licence has expired"),
])
def test_bad_input_gets_one_message_before_any_solve(study, old, new, message):
    done = study.infer(RIDGE.replace(old, new), status=2)
    assert message in done.stderr and done.stderr.count("shoal:") == 1
    assert not study.solves()


def test_check_solves_each_level_once(study, shoal):
    study.problem.write_text(RIDGE)
    done = shoal("check", study.problem)
    assert [solve[1:] for solve in study.solves()] == [["1", "0.0", "0.0"], ["2", "0.0", "0.0"]]
    assert "30.5415" in done.stdout and "chi-square" in done.stdout and "Likely cost" in done.stdout


@pytest.mark.system
def test_the_report_draws_in_chromium_and_keeps_text_as_text(study, tmp_path):
    study.infer(RIDGE + 'config = { fails_above = 120 }\noutputs = ["<i>a", "b", "c", "d"]\n'
                '[sampler]\non_failure = "reject"')
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
             "--disable-background-networking", "--disable-component-update",
             f"--user-data-dir={tmp_path / 'browser'}"]
    if os.geteuid() == 0:
        flags.append("--no-sandbox")
    page = subprocess.run(["chromium", *flags, "--dump-dom", (tmp_path / "out/report.html").as_uri()],
                          capture_output=True, text=True, check=True, timeout=120).stdout
    assert 'id="posterior"' in page
    assert "&lt;i&gt;a" in page and "&lt;/script&gt;&lt;b&gt;the mesh is tangled" in page
