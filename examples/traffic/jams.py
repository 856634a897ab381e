"""Draws one run as a diagram of space and time, and measures the share of cars that stand still."""
import json
from pathlib import Path


def main() -> None:
    length = json.loads(Path("_input.json").read_text())["simulation_parameters"]["length"]
    rows = [line.split() for line in Path("_input/positions.txt").read_text().splitlines()]
    standing: list[str] = []
    moving: list[str] = []
    for time, (before, after) in enumerate(zip(rows, rows[1:])):
        for old, new in zip(before, after):
            (standing if old == new else moving).append(f"M{new} {time}.5h1")

    Path("diagram.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {length} {len(rows) - 1}">'
        '<rect width="100%" height="100%" fill="white"/>'
        f'<path stroke="steelblue" d="{"".join(moving)}"/>'
        f'<path stroke="crimson" d="{"".join(standing)}"/></svg>')
    Path("_output.json").write_text(json.dumps({"standing": len(standing) / (len(standing) + len(moving))}))


if __name__ == "__main__":
    main()
