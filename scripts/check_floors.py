"""Holds each folder under src/ to the floors that docs/architecture.md gives.

It includes only lower ones, and its `shoal_folder` links exactly those that it includes.
"""
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def documented_floors() -> dict[str, int]:
    rows = re.findall(r"^\| (\d) \| `(\w+)/` \|", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)
    return {folder: int(floor) for floor, folder in rows}


def faults_of(folder: Path, floors: dict[str, int]) -> Iterator[str]:
    included = set()
    for source in folder.rglob("*pp"):
        for other in set(re.findall(r'^#include "(\w+)/', source.read_text(), re.MULTILINE)) - {folder.name}:
            included.add(other)
            if floors.get(other, -1) >= floors[folder.name]:
                yield f"{source.relative_to(ROOT)} includes {other}/, which is not on a lower floor"
    if call := re.search(r"shoal_folder\(([^)]*)", (folder / "CMakeLists.txt").read_text()):
        linked = set(re.findall(r"shoal_(\w+)", call[1]))
        for other in sorted((linked ^ included) & floors.keys()):
            yield f"src/{folder.name} must both include and link {other}/, or do neither"


def faults(floors: dict[str, int]) -> list[str]:
    folders = {path.name for path in (ROOT / "src").iterdir()}
    if folders != floors.keys():
        return [f"src/ and docs/architecture.md disagree on: {', '.join(sorted(folders ^ floors.keys()))}"]
    return [fault for name in floors for fault in faults_of(ROOT / "src" / name, floors)]


if __name__ == "__main__":
    sys.exit("\n".join(faults(documented_floors())) or 0)
