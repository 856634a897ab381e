"""A study that is stopped, extended, moved or changed."""
import platform
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from balancing import wait_for
from campaigns import is_alive
from conftest import PROGRAM
from studying import RIDGE, SERVE

# Without solving ahead, the solves of a study are the same in every run.
SHORT = "\n[sampler]\nsolve_ahead = false\ndraws = 10\n"
RESULTS = ["draws.csv", "posterior.nc", "report.html", "summary.json"]


def append(path, text):
    path.parent.mkdir(exist_ok=True)
    with path.open("a") as file:
        file.write(text)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["SIGINT", "SIGKILL"])
def test_a_stopped_study_leaves_no_process_and_loses_only_the_solves_under_way(study, stop):
    text = RIDGE + "config = { sleep = 0.002 }\n[sampler]\ndraws = 60\n[pool]\nservers = 2"
    for solves in (30, 100, 220):
        process = study.start(text)
        wait_for(lambda: len(study.solves()) >= solves)
        process.send_signal(stop)
        _, errors = process.communicate(timeout=30)
        assert stop == signal.SIGKILL or "interrupted" in errors
        wait_for(lambda: not any(is_alive(pid) for pid, *_ in study.solves()))
    study.infer(text, status=3)
    # At each stop, each server has a solve under way, and its last answer may be in transit.
    assert len(study.repeats()) <= 3 * 2 * 2
    study.infer(text, out="unbroken", status=3)
    assert study.draws() == study.draws("unbroken")


def test_more_draws_repeat_no_solve_although_the_model_writes_files_and_sometimes_fails(study):
    text = RIDGE + 'config = { journal = "journal.txt", fails_above = 150, sleep = 0.002 }'
    text += SHORT + 'on_failure = "reject"\n'
    study.infer(text, status=3)
    before = study.draws().splitlines()
    assert study.summary()["levels"][1]["failures"] > 0
    study.infer(text.replace("draws = 10", "draws = 20"), status=3)
    assert not study.repeats()
    assert set(before) < set(study.draws().splitlines())


def test_a_study_resumes_in_another_place_on_a_cpu_for_which_glibc_rounds_otherwise(study, monkeypatch):
    text = RIDGE + SHORT.replace("10", "50")
    study.infer(text, status=3)
    before = len(study.solves()), study.draws()
    study.folder = Path(shutil.copytree(study.folder, study.root / "moved", copy_function=shutil.copy))
    study.problem = study.folder / "problem.toml"
    monkeypatch.setenv("GLIBC_TUNABLES", "glibc.cpu.hwcaps=-AVX2,-FMA,-FMA4,-AVX,-AVX512F")
    study.infer(text, status=3)
    assert (len(study.solves()), study.draws()) == before


@pytest.mark.system
@pytest.mark.skipif(platform.machine() != "x86_64", reason="it emulates an older x86 CPU")
def test_a_study_resumes_on_a_cpu_without_avx_and_with_other_caches(study):
    study.infer(RIDGE + SHORT, status=3)
    before = len(study.solves()), study.draws()
    command = ["qemu-x86_64", "-cpu", "Nehalem", PROGRAM, "infer", study.problem, "--out", study.root / "out"]
    assert subprocess.run(command, capture_output=True, timeout=120).returncode == 3
    assert (len(study.solves()), study.draws()) == before


@pytest.mark.parametrize("folder", ["infer", "surrogate"])
def test_no_chain_is_steered_by_a_function_that_glibc_picks_by_the_cpu(folder):
    library = PROGRAM.parent / "src" / folder / f"libshoal_{folder}.a"
    listing = subprocess.run(["nm", "--undefined-only", "--print-file-name", library], capture_output=True,
                             text=True, check=True).stdout
    picked = {"exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "pow", "erf", "erfc", "lgamma", "sin",
              "cos", "sincos", "tan", "atan", "atan2", "asin", "acos", "sinh", "cosh", "tanh", "asinh"}
    # The diagnostics' Fourier transform reaches a chain only through whole numbers of steps.
    steering = [line for line in listing.splitlines() if ":diagnostics." not in line]
    assert [line for line in steering if line.split()[-1] in picked] == []


def test_a_bare_url_solves_one_logged_point_again_and_a_fingerprint_none(study, balance):
    balancer = balance("--servers", 1, "--", sys.executable, study.folder / "ridge_server.py")
    study.folder = study.root  # Where these servers log.
    by_url = RIDGE.replace(f'serve = "{SERVE}"', f'url = "{balancer.url}"')
    for text, repeats in ((by_url, ["1", "2"]), (by_url + 'fingerprint = "1"', [])):
        (study.root / "solves.log").unlink(missing_ok=True)
        for _ in range(2):
            study.infer(text + SHORT, status=3)
        assert study.repeats() == repeats


@pytest.mark.parametrize("file, text, cause", [
    ("offset", "0.5", "Level 2 starts afresh: it now gives other"),
    ("ridge_server.py", "\n", "Level 1 starts afresh: ridge_server.py has changed"),
])
def test_solves_of_a_changed_model_are_not_reused(study, file, text, cause):
    study.infer(RIDGE + SHORT, status=3)
    append(study.folder / file, text)
    assert cause in study.infer(RIDGE + SHORT, status=3).stderr
    study.infer(RIDGE + SHORT, out="fresh", status=3)
    assert study.draws() == study.draws("fresh")


def test_another_file_that_the_model_may_read_costs_one_solve_a_level_once(study):
    inside = study.folder / "out"
    study.infer(RIDGE + SHORT, out=inside, status=3)
    append(study.folder / "meshes" / "coarse.msh", "0")
    assert "since meshes/coarse.msh has changed" in study.infer(RIDGE + SHORT, out=inside, status=3).stderr
    study.infer(RIDGE + SHORT, out=inside, status=3)
    assert study.repeats() == ["1", "2"]


def test_a_workspace_beside_the_model_is_none_of_its_files(study, shoal):
    workspace = study.folder / "shoal-data"
    shoal("group", "add", "all", "--host", "localhost", "--workspace", workspace)
    shoal("stop", "--workspace", workspace)
    study.infer(RIDGE + SHORT, status=3)
    (workspace / "result.txt").write_text("of a sweep")
    study.infer(RIDGE + SHORT, status=3)
    assert study.repeats() == []


def test_the_user_may_vouch_for_an_edited_model(study):
    study.infer(RIDGE + SHORT, status=3)
    before = len(study.solves())
    append(study.folder / "ridge_server.py", "# A comment.\n")
    for flags in (["--same-model"], []):
        assert f"{before} solves came from the log" in study.infer(RIDGE + SHORT, *flags, status=3).stderr


def test_a_failed_run_leaves_no_results_that_seem_its_own_and_goes_on_once_mended(study):
    text = RIDGE + 'fingerprint = "1"' + SHORT
    study.infer(text, status=3)
    before = study.draws()
    (study.folder / "outage").touch()
    longer = text.replace("draws = 10", "draws = 20")
    assert "the licence server is down" in study.infer(longer, status=1).stderr
    assert not any((study.root / "out" / name).exists() for name in RESULTS)
    assert sorted(path.name for path in (study.root / "out/previous").iterdir()) == RESULTS
    assert study.draws("out/previous") == before
    assert set(before.splitlines()) <= set((study.root / "out/draws.csv.part").read_text().splitlines())

    (study.folder / "outage").unlink()
    study.infer(longer, status=3)
    study.infer(longer, out="unbroken", status=3)
    assert study.draws() == study.draws("unbroken")
