"""Prints the errors, orders and coverages that the docs quote, as the tests that bound them record them.

Usage: verification.py PATH_TO_SHOAL, with the tests built beside it. Those on outside data need
SHOAL_REFERENCE_DIR.
"""
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

TESTS = {"hyperbolic": "*", "tsunami": "*", "explore": "SobolIndices.*:Multilevel.*"}


def main(program: Path) -> None:
    for folder, wanted in TESTS.items():
        with tempfile.NamedTemporaryFile(suffix=".xml") as report:
            subprocess.run([program.parent / "tests" / f"{folder}_test", f"--gtest_filter={wanted}",
                            f"--gtest_output=xml:{report.name}"], stdout=subprocess.DEVNULL, check=True,
                           env={**os.environ, "RC_PARAMS": "seed=1", "SHOAL_ALL_POINTS": "1"})
            cases = ElementTree.parse(report.name).iter("testcase")
        for case in cases:
            if figures := [f"{each.get('name')} {each.get('value')}" for each in case.iter("property")]:
                print(f"{case.get('classname')}.{case.get('name')}: {'; '.join(figures)}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
