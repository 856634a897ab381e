"""ADER-DG levels, alone and under a real mpirun and srun."""
import json
import os
import shutil
import subprocess
from pathlib import Path

import netCDF4
import pytest

from balancing import wait_for
from conftest import PROGRAM, ROOT

GAUGE = '[[gauge]]\nname = "near"\nxy = [170e3, -50e3]\n'
LEVELS = '[[level]]\nscheme = "fv"\ncells = 54\n[[level]]\nscheme = "ader-dg"\ncells = 27\ndegree = 4\n'


def mpirun(ranks):
    return ["mpirun", "--allow-run-as-root", "--oversubscribe", "--mca", "btl", "self,vader", "--mca",
            "oob_tcp_if_include", "lo", "--mca", "mpi_yield_when_idle", "1", "-n", str(ranks), PROGRAM]


@pytest.fixture
def scenario(tmp_path):
    path = shutil.copytree(ROOT / "examples" / "tohoku", tmp_path / "event") / "scenario.toml"
    # Few steps, because ranks that share cores wait long for each other.
    path.write_text(path.read_text().split("[[gauge]]")[0].replace("7000", "400") + GAUGE + LEVELS)
    return path


def processes_with(text):
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            if (folder / "exe").resolve() == PROGRAM.resolve() and text in (folder / "cmdline").read_text():
                found.append(folder)
        except OSError:
            pass
    return found


@pytest.mark.system
@pytest.mark.parametrize("ranks", [2, 4])
def test_ranks_give_the_same_results_once(shoal, scenario, tmp_path, ranks):
    arguments = ["tsunami", "run", scenario, "--json", "--shift=9e3,4e3", "--snapshots", "2", "--out"]
    alone = json.loads(shoal(*arguments, "alone").stdout)
    done = subprocess.run([*mpirun(ranks), *arguments, "shared"], cwd=tmp_path, capture_output=True,
                          timeout=100)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["gauges"] == alone["gauges"] and alone["gauges"][0]["peak_height_m"] > 1
    maps = list((tmp_path / "alone").glob("*.nc"))
    assert maps
    for path in maps:
        with netCDF4.Dataset(path) as expected, netCDF4.Dataset(tmp_path / "shared" / path.name) as found:
            expected.set_auto_mask(False)
            found.set_auto_mask(False)
            for name in expected.variables:
                assert found[name][:].tobytes() == expected[name][:].tobytes(), name


@pytest.mark.system
def test_ranks_are_one_server_of_a_pool_and_end_with_it(shoal, balance, scenario):
    pool = balance("--servers", 1, "--", *mpirun(2), "tsunami", "serve", scenario)
    for level in [1, 0, 1]:
        expected = shoal("tsunami", "run", scenario, "--json", "--level", level, "--shift=5e3,0").stdout
        answer = shoal("eval", pool.url, "forward", 5e3, 0, "--config", json.dumps({"level": level}))
        assert json.loads(answer.stdout)[0][1] == json.loads(expected)["gauges"][0]["peak_height_m"]
        shoal("eval", pool.url, "forward", 0, 0, "--config", '{"level": 7}', status=2)
    pool.process.terminate()
    pool.process.wait(timeout=30)
    wait_for(lambda: not processes_with(str(scenario)))


@pytest.mark.system
def test_ranks_under_srun_span_the_nodes_of_a_job(shoal, testbed, start_on, scenario):
    expected = json.loads(shoal("tsunami", "run", scenario, "--json").stdout)["gauges"][0]["peak_height_m"]
    pool = start_on(testbed.login, PROGRAM, "balance", "--port", 0, "--scheduler", "slurm", "--servers", 1,
                    "--option=--nodes=2", "--", "env", "OMPI_MCA_mpi_yield_when_idle=1", "srun", "--mpi=pmix",
                    PROGRAM, "tsunami", "serve", scenario)
    assert json.loads(testbed.login.run(PROGRAM, "eval", pool.url, "forward", 0, 0))[0][1] == expected
    assert len(processes_with(str(scenario))) == 3  # The balancer and a rank on each node.
    pool.process.terminate()
    wait_for(lambda: not processes_with(str(scenario)))


@pytest.mark.system
def test_a_failure_of_the_first_rank_ends_the_others(scenario):
    done = subprocess.run([*mpirun(2), "tsunami", "run", scenario, "--out", scenario], capture_output=True,
                          text=True, timeout=60)
    assert done.returncode != 0 and done.stderr.count(scenario.name) == 1


@pytest.mark.system
@pytest.mark.parametrize("cells, message", [(2, "too few for 3 ranks"), (0, "must be from 2 to")])
def test_ranks_report_a_bad_scenario_once(scenario, cells, message):
    scenario.write_text(scenario.read_text().replace("cells = 27", f"cells = {cells}"))
    done = subprocess.run([*mpirun(3), "tsunami", "run", scenario], capture_output=True, text=True,
                          timeout=60)
    assert done.returncode == 2 and done.stderr.count(message) == 1


def test_ranks_without_mpi_are_refused_rather_than_run_apart(scenario, tmp_path):
    program = shutil.copy(PROGRAM, tmp_path)
    done = subprocess.run([program, "tsunami", "run", scenario], env=os.environ | {"PMI_SIZE": "3"},
                          capture_output=True, text=True, timeout=60)
    assert done.returncode == 1 and "built without MPI" in done.stderr and not done.stdout


def test_the_program_does_not_load_mpi_at_its_start():
    assert "libmpi" not in subprocess.run(["ldd", PROGRAM], capture_output=True, text=True, check=True).stdout


def test_a_level_too_large_for_one_rank_says_so(shoal, scenario):
    scenario.write_text(scenario.read_text().replace("cells = 27", "cells = 2000"))
    assert "start more MPI ranks" in shoal("tsunami", "run", scenario, status=2, timeout=10).stderr


def test_the_coast_depth_moves_the_limiter(shoal, scenario):
    usual = shoal("tsunami", "run", scenario).stdout
    scenario.write_text(scenario.read_text().replace("end_time", "coast_depth = 1e4\nend_time"))
    assert shoal("tsunami", "run", scenario).stdout != usual
