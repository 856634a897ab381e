"""Times the whole process of `shoal tsunami run` on 405 x 405 cells, as the best of five runs.

Usage: tsunami.py PATH_TO_SHOAL. With SHOAL_REFERENCE_DIR it runs the UCSB displacement on ETOPO5 to 6820 s,
which is the case that docs/benchmarks.md compares with GeoClaw. Without, it runs the shipped example.
"""
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

EXAMPLE = Path(__file__).resolve().parents[1] / "examples" / "tohoku" / "scenario.toml"


def best_seconds(program: str, scenario: Path, threads: int) -> float:
    def once() -> float:
        start = time.perf_counter()
        subprocess.run([program, "tsunami", "run", scenario, f"--threads={threads}"], check=True,
                       capture_output=True)
        return time.perf_counter() - start
    return min(once() for _ in range(5))


def write_ucsb_scenario(data: Path, path: Path) -> Path:
    text = EXAMPLE.read_text()
    for old, new in (("end_time = 7000", "end_time = 6820"), ("smoothing = 7.5e3", ""),
                     ("etopo5-japan.nc", data / "bathymetry-etopo5-2km.nc"),
                     ("sift-2011.csv", data / "tohoku_gebco_ucsb3_2000m_hawaii_displ.nc")):
        if old not in text:
            sys.exit(f"{EXAMPLE} no longer holds {old}")
        text = text.replace(old, str(new))
    path.write_text(text)
    return path


def main(program: str) -> None:
    reference = os.environ.get("SHOAL_REFERENCE_DIR")
    data = Path(reference).resolve() / "tohoku" if reference else None
    with tempfile.TemporaryDirectory() as folder:
        scenario = write_ucsb_scenario(data, Path(folder) / "ucsb.toml") if data else EXAMPLE
        one, two = (best_seconds(program, scenario, threads) for threads in (1, 2))
    print(f"Tohoku, {'UCSB' if data else 'example'}, 405 x 405, whole process, best of five")
    print(f"  one thread   {one:.3f} s")
    print(f"  two threads  {two:.3f} s, {one / two:.2f} times as fast")


if __name__ == "__main__":
    main(sys.argv[1])
