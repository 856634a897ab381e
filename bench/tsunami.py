"""Whole runs of `shoal tsunami run` on Tohoku: their time, and what moves their peaks.

Usage: tsunami.py PATH_TO_SHOAL. With SHOAL_REFERENCE_DIR it times the UCSB displacement on ETOPO5 to 6820 s,
which is the case that docs/benchmarks.md compares with GeoClaw. Without, it times the shipped example.
"""
import sys
import time
from pathlib import Path

from rig.example import UCSB_GRID, Example, outside_data, tohoku

FINEST = 'scheme = "fv"\ncells = 405'
BUOYS = {"21401": [152.583, 42.617], "21413": [152.117, 30.515], "21418": [148.694, 38.711],
         "21419": [155.736, 44.455]}


def best_seconds(example: Example, scenario: str, *flags: str) -> float:
    def once() -> float:
        start = time.perf_counter()
        example.run("tsunami", "run", scenario, *flags)
        return time.perf_counter() - start
    return min(once() for _ in range(5))


def ucsb(data: Path) -> dict[str, object]:
    return {"smoothing = 7.5e3": "", "etopo5-japan.nc": data / "bathymetry-etopo5-2km.nc",
            "sift-2011.csv": data / UCSB_GRID}


def time_whole_process(example: Example, data: Path | None) -> None:
    scenario = example.variant("scenario.toml", {**ucsb(data), "= 7000": "= 6820"} if data else {})
    one, two = (best_seconds(example, scenario, f"--threads={threads}") for threads in (1, 2))
    print(f"Tohoku, {'UCSB' if data else 'example'}, 405 x 405, whole process, best of five")
    print(f"  one thread   {one:.3f} s")
    print(f"  two threads  {two:.3f} s, {one / two:.2f} times as fast")


def show_peaks(example: Example, name: str, changes: dict[str, object]) -> None:
    run = example.json("tsunami", "run", example.variant("scenario.toml", changes), "--threads=1")
    peaks = "   ".join("{peak_height_m:.3f} m at {peak_time_s:.0f} s".format(**one) for one in run["gauges"])
    print(f"  {name:<36}{peaks}   {run['cpu_s']:.2f} CPU s", flush=True)


def show_clock(example: Example, data: Path) -> None:
    text = (example.folder / "scenario.toml").read_text()
    gauges = "".join(f'[[gauge]]\nname = "{name}"\nlonlat = {place}\n'
                     f'observed = "{data}/dart-{name}-raw.txt"\n' for name, place in BUOYS.items())
    scenario = example.variant("scenario.toml", {
        **ucsb(data), text[text.index("[[gauge]]"):text.index("[[level]]")]: gauges,
        "end_time": 'start_time = "2011-03-11T05:46:24Z"\nend_time'})
    simulated, observed = (example.json("tsunami", verb, scenario)["gauges"] for verb in ("run", "observed"))
    print("On the earthquake's clock, UCSB's source peaks early by",
          ", ".join(f"{seen['peak_time_s'] - own['peak_time_s']:.0f} s at {own['name']}"
                    for own, seen in zip(simulated, observed)))


def main(example: Example) -> None:
    data = outside_data()
    time_whole_process(example, data)
    print("The example's peaks at 21418 and 21419")
    for cells in 405, 810, 1215:
        show_peaks(example, f"{cells} cells", {"cells = 405": f"cells = {cells}"})
    for cells, degree in (36, 4), (68, 2):
        show_peaks(example, f"{cells} cells of degree {degree}",
                   {FINEST: f'scheme = "ader-dg"\ncells = {cells}\ndegree = {degree}'})
    show_peaks(example, "a margin of 1200 km", {"smoothing": "margin = 1200e3\nsmoothing"})
    if data:
        for point in "centroid", "top":
            show_peaks(example, f"UCSB's subfaults by their {point}", {
                "smoothing = 7.5e3": f'reference = "{point}"', "sift-2011.csv": data / "tohoku_ucsb.txt"})
        show_clock(example, data)


if __name__ == "__main__":
    with tohoku(sys.argv[1]) as copy:
        main(copy)
