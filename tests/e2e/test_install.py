"""The program as it is installed: its version, what it loads, its completion and its packages."""
import json
import os
import pty
import re
import select
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from balancing import DOUBLED, SERVER
from conftest import PROGRAM, ROOT

BUILD = PROGRAM.parent


def run(*command, status=0, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def test_every_package_has_the_version_of_the_program(shoal):
    version = shoal("--version").stdout.split()[1]
    for file in "clients/python/pyproject.toml", "clients/ruby/shoal.gemspec", "packaging/conda/recipe.yaml":
        assert re.search(r'\bversion(?: =|:) "(.*)"', (ROOT / file).read_text())[1] == version, file


def test_a_small_command_loads_no_large_library():
    loaded = run(PROGRAM, "example", env={**os.environ, "LD_DEBUG": "files"}).stderr
    assert "libstdc++" in loaded
    assert not re.search("netcdf|curl|libarchive|libmpi", " ".join(re.findall(r"file=(\S+)", loaded)))


def test_a_missing_library_is_named_by_the_command_that_needs_it(tmp_path):
    program = tmp_path / "shoal"
    program.write_bytes(PROGRAM.read_bytes().replace(b"libnetcdf.so", b"libabsent.so"))
    program.chmod(0o755)
    run(program, "example", "tohoku", cwd=tmp_path)
    message = run(program, "tsunami", "run", "tohoku/scenario.toml", cwd=tmp_path, status=1).stderr
    assert re.search(r"libabsent\.so\S* must be installed to read and write netCDF files", message)


@pytest.mark.parametrize("words, offered", [
    (["sw"], ["sweep"]),
    (["comple"], ["completion"]),
    (["tsunami", "r"], ["run"]),
    (["tsunami", "run", "scenario.toml", "--lev"], ["--level"]),
    (["--workspace", "status", "sw"], ["sweep"]),
    (["--workspace", "=", "status", "sw"], ["sweep"]),
    (["--workspace", ""], []),
    (["infer", ""], []),
    (["balance", "--act"], []),
    (["balance", "--", "./server", "--"], []),
])
def test_completion_offers_what_may_stand_there(shoal, words, offered):
    assert [line.split("\t")[0] for line in shoal("complete", "--", *words).stdout.splitlines()] == offered


SHELLS = {
    "bash": (["bash", "--norc"], "source <(shoal completion bash)"),
    "zsh": (["zsh", "--no-rcs"], "autoload compinit; compinit -uD; source <(shoal completion zsh)"),
    "fish": (["fish", "--no-config"], "shoal completion fish | source"),
}


@pytest.mark.system
@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_commands_options_and_files_in_a_real_shell(shell, tmp_path):
    command, setup = SHELLS[shell]
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/shoal").write_text(  # It completes as the program does, but only records a command.
        f'#!/bin/sh\ncase $1 in complet*) exec "{PROGRAM}" "$@";; esac\necho "$@" >typed\necho recorded\n')
    (tmp_path / "bin/shoal").chmod(0o755)
    (tmp_path / "wave.toml").touch()
    ours, theirs = pty.openpty()
    env = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "HOME": str(tmp_path), "TERM": "dumb"}
    process = subprocess.Popen(["setsid", "--ctty", *command], stdin=theirs, stdout=theirs, stderr=theirs,
                               cwd=tmp_path, env=env)
    try:
        for keys, answer in [(f"{setup}; expr 600 + 66\n", b"666"),
                             ("shoal tsu\tru\twav\t--lev\t1\n", b"recorded")]:
            os.write(ours, keys.encode())
            shown = b""
            while answer not in shown:
                assert select.select([ours], [], [], 60)[0], shown
                shown += os.read(ours, 4096)
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)
    assert (tmp_path / "typed").read_text() == "tsunami run wave.toml --level 1\n"


@pytest.mark.system
def test_the_balancer_alone_balances_and_links_only_what_it_needs(launch):
    program = BUILD / "shoal-balancer"
    assert not re.search("sqlite|bson|nlopt|gomp", run("ldd", program).stdout)
    pool = launch(program, "balance", "--port", 0, "--servers", 2, "--", *SERVER)
    assert pool.evaluate() == DOUBLED


@pytest.fixture
def without_checkout(tmp_path):
    """Runs a program where the checkout is hidden."""
    if os.geteuid() != 0 or (ROOT / ".conda").exists():
        pytest.skip("this needs root, and a program built with Debian's libraries")
    hide = 'mount -t tmpfs none "$0" && exec env --ignore-environment PATH=/usr/bin:/bin "$@"'
    return lambda *command: run("unshare", "--mount", "sh", "-c", hide, ROOT, *command, cwd=tmp_path)


def solve_tohoku(start, program, *variables):
    """Returns the libraries that were loaded for it."""
    start(program, "example", "tohoku")
    done = start("LD_DEBUG=files", *variables, program, "tsunami", "run", "tohoku/scenario.toml",
                 "--level", 0, "--json")
    assert json.loads(done.stdout)["gauges"][0]["peak_time_s"] == pytest.approx(1800, rel=0.15)
    return [Path(path) for path in re.findall("calling init: (.*)", done.stderr)]


@pytest.mark.system
def test_the_debian_package_runs_tohoku_and_depends_on_what_it_loads(without_checkout, tmp_path):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path,
        "-D", "CPACK_COMPONENTS_ALL=program")
    package, = tmp_path.glob("shoal_*.deb")
    run("dpkg", "--extract", package, tmp_path / "root")
    solve_tohoku(without_checkout, tmp_path / "root/usr/bin/shoal")
    depends = run("dpkg-deb", "--field", package, "Depends").stdout
    assert all(name in depends for name in ("libnetcdf", "libcurl", "libarchive", "libhwy", "libsqlite"))
    assert "mpi" not in depends


@pytest.mark.system
def test_the_archive_runs_tohoku_on_its_own_libraries_and_lends_them_to_nobody(without_checkout, tmp_path):
    run("cmake", "--install", BUILD, "--component", "program", "--prefix", "/opt",
        env={**os.environ, "DESTDIR": str(tmp_path / "staged")})
    archive = run(sys.executable, ROOT / "packaging/archive.py", tmp_path / "staged/opt", tmp_path,
                  env={**os.environ, "GZIP": "-1"}).stdout
    shutil.rmtree(tmp_path / "staged")
    home = tmp_path / "my café"
    home.mkdir()
    run("tar", "xf", archive.strip(), "--directory", home, "--strip-components", 1)
    (tmp_path / "module").mkdir()
    (tmp_path / "module/libstdc++.so.6").write_text("a module's own")

    loaded = solve_tohoku(without_checkout, home / "bin/shoal", f"LD_LIBRARY_PATH={tmp_path}/module")

    outside = {path.name for path in loaded if home not in path.parents and not path.name.startswith("ld-")}
    assert outside <= {"libc.so.6", "libm.so.6", "libresolv.so.2"}
    assert (home / "share/doc/shoal/licences/libstdc++6").read_text()
    without_checkout("sh", "-c", '"$0" balance --port 0 -- sh -c "env >seen" || true', home / "bin/shoal")
    seen = [line.partition("=")[0] for line in (tmp_path / "seen").read_text().splitlines()]
    assert "PORT" in seen and not any(name.startswith("LD_") for name in seen)
