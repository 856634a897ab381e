"""Measures `shoal import` of an OACIS result tree with its archive, beside a plain copy of the same files.

Each run has six small files. The import's time includes starting the owner and syncing to the disk.
"""
import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def timed(*command: object) -> tuple[float, str]:
    os.sync()
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True, check=True)
    return time.perf_counter() - start, done.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--runs", type=int, default=100_000, help="a multiple of 10")
    given = parser.parse_args()
    sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "e2e"))
    from oacis_source import many_runs

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        tree = many_runs(folder / "tree", given.runs).dump()
        print(f"{given.runs} runs, {6 * given.runs} files, "
              f"an archive of {(tree / 'db_dump').stat().st_size / 1e6:.0f} MB")
        for label, workspace, source, outcome in (("import", "all", [tree], "added"),
                                                  ("import again", "all", [tree], "present"),
                                                  ("import the records alone", "records",
                                                   [folder, "--dump", tree / "db_dump"], "added")):
            shoal = (given.program, "--workspace", folder / workspace)
            try:
                seconds, reply = timed(*shoal, "import", *source, "--json")
            finally:
                timed(*shoal, "stop")
            report = json.loads(reply)
            if report["records"]["run"][outcome] != given.runs or report["left_out"]:
                raise SystemExit(reply)
            print(f"{label:26}{seconds:6.1f} s   {report['files']} files copied")
        seconds, _ = timed("sh", "-c", 'cp -a "$0" "$1" && sync -f "$1"', tree, folder / "copy")
        print(f"{'cp -a and sync':26}{seconds:6.1f} s")


if __name__ == "__main__":
    main()
