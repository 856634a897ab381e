"""Pools the gaps between cars over all runs of a parameter set."""
import json
from collections import Counter
from pathlib import Path


def main() -> None:
    given = json.loads(Path("_input.json").read_text())
    length = given["simulation_parameters"]["length"]
    gaps: Counter[int] = Counter()
    for run in given["run_ids"]:
        for line in Path("_input", run, "positions.txt").read_text().splitlines():
            cars = [int(word) for word in line.split()]
            gaps.update((ahead - here - 1) % length for here, ahead in zip(cars, cars[1:] + cars[:1]))
    total = sum(gaps.values())
    if total == 0:
        raise SystemExit("no run of this set has finished")

    rows = [f"{gap},{gaps[gap] / total}\n" for gap in sorted(gaps)]
    Path("gaps.csv").write_text("gap,share\n" + "".join(rows))
    close = sum(count for gap, count in gaps.items() if gap <= given["analysis_parameters"]["close"])
    Path("_output.json").write_text(json.dumps({"close": close / total, "runs": len(given["run_ids"])}))


if __name__ == "__main__":
    main()
