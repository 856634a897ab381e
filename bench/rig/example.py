"""A scratch copy of the Tohoku example, and variants of its files."""
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

UCSB_GRID = "tohoku_gebco_ucsb3_2000m_hawaii_displ.nc"


def outside_data() -> Path | None:
    folder = os.environ.get("SHOAL_REFERENCE_DIR")
    return Path(folder).resolve() / "tohoku" if folder else None


class Example:
    def __init__(self, program: str, folder: Path):
        self.program = os.path.abspath(program)
        self.folder = folder
        self.variants = 0

    def run(self, *arguments: object) -> str:
        done = subprocess.run([self.program, *map(str, arguments)], cwd=self.folder, capture_output=True,
                              text=True)
        if done.returncode != 0:
            sys.exit(done.stderr)
        return done.stdout

    def json(self, *arguments: object) -> Any:
        return json.loads(self.run(*arguments, "--json"))

    def variant(self, file: str, changes: dict[str, object]) -> str:
        """Writes the file again with these texts replaced, and gives its new name."""
        text = (self.folder / file).read_text()
        for old, new in changes.items():
            if old not in text:
                sys.exit(f"{file} no longer holds {old}")
            text = text.replace(old, str(new))
        self.variants += 1
        (self.folder / (name := f"variant-{self.variants}.toml")).write_text(text)
        return name


@contextmanager
def tohoku(program: str) -> Iterator[Example]:
    with tempfile.TemporaryDirectory() as folder:
        Example(program, Path(folder)).run("example", "tohoku")
        yield Example(program, Path(folder, "tohoku"))
