"""Times every command, API route and client call, and sorts them by their distance from a floor or a peer.

Each scenario runs on a large input, about ten times the usual size, and on a twentieth of that. A ratio is
the large time over its floor. A growth is the large time over the small one, so over 20 it is superlinear.
Without a filter, the script fails if the program has a call that is neither timed nor excused.
"""
import argparse
import re
import sys
import tempfile
import time
from pathlib import Path

from breadth_suite import catalogue, clients, definitions, files, models, records, runs, tsunami
from breadth_suite.stage import SHRINK, Row, Stage

SCENARIOS = {scenario.__name__: scenario for scenario in (
    definitions.definitions, records.queries, records.changes, records.oacis, runs.sweeps, files.many_files,
    files.big_files, models.surrogates, models.pools, models.studies, tsunami.tsunami, clients.python,
    clients.ruby)}


def report(small: dict[str, Row], large: dict[str, Row]) -> None:
    print(f"{'ratio':>6} {'growth':>6} {'small':>8} {'large':>8} {'its CPU':>8} {'floor':>8}  (milliseconds)")
    for name, row in sorted(large.items(), key=lambda item: -item[1].seconds / item[1].floor.seconds):
        less = small[name].seconds
        times = " ".join(f"{1e3 * each:8.1f}" for each in (less, row.seconds, row.cpu, row.floor.seconds))
        print(f"{row.seconds / row.floor.seconds:6.1f} {row.seconds / less:6.1f} {times}  "
              f"{name}  [{row.floor.name}]")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("filter", nargs="?", default="", help=f"a pattern for some of: {' '.join(SCENARIOS)}")
    given = parser.parse_args()
    program = given.program.resolve()
    chosen = [name for name in SCENARIOS if re.search(given.filter, name)]
    if not chosen:
        parser.error(f"no scenario matches {given.filter}")
    commands = catalogue.commands(program)
    offered, timed = set(commands), set[str]()
    small: dict[str, Row] = {}
    large: dict[str, Row] = {}
    with tempfile.TemporaryDirectory() as folder:
        for name in chosen:
            start = time.perf_counter()
            for shrink, rows in ((SHRINK, small), (1, large)):
                with Stage(program, commands, Path(folder).resolve() / f"{name}-{shrink}", shrink) as stage:
                    SCENARIOS[name](stage)
                rows.update({f"{name}: {label}": row for label, row in stage.rows.items()})
                offered |= stage.offered
                timed |= stage.timed
            print(f"{name} took {time.perf_counter() - start:.0f} s", file=sys.stderr, flush=True)
    report(small, large)
    if not given.filter:
        catalogue.account_for(offered, timed)


if __name__ == "__main__":
    main()
