"""Holds each folder under src/ to the floors that docs/architecture.md gives: it includes only lower ones."""
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def documented_floors() -> dict[str, int]:
    rows = re.findall(r"^\| (\d) \| `(\w+)/` \|", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)
    return {folder: int(floor) for floor, folder in rows}


def faults(floors: dict[str, int]) -> list[str]:
    folders = {path.name for path in (ROOT / "src").iterdir()}
    if folders != floors.keys():
        return [f"src/ and docs/architecture.md disagree on: {', '.join(sorted(folders ^ floors.keys()))}"]
    return [
        f"{source.relative_to(ROOT)} includes {included}/, which is not on a lower floor"
        for source in (ROOT / "src").glob("*/*pp")
        for included in re.findall(r'^#include "(\w+)/', source.read_text(), re.MULTILINE)
        if included != source.parent.name and floors.get(included, -1) >= floors[source.parent.name]
    ]


if __name__ == "__main__":
    sys.exit("\n".join(faults(documented_floors())) or 0)
