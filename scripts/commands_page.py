"""Writes docs/commands.md from the program's own help.

Usage: commands_page.py PATH_TO_SHOAL
"""
import re
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

PAGE = Path(__file__).resolve().parents[1] / "docs" / "commands.md"
SHARED_BY = 5  # An option of so many commands is described once, at the end.
INTRODUCTION = """<!-- Made by scripts/commands_page.py from the help texts in src/cli. Edit those. -->
# Commands

This is what `--help` prints, which every command takes. [Reference](reference.md) has the files, the exit
statuses and the environment variables, and [Moving from OACIS](from-oacis.md#oacis_cli) has `oacis_cli`.
"""


@dataclass(frozen=True)
class Row:
    heading: str
    label: str
    help: str

    @property
    def flag(self) -> str:
        """The long name of an option, or else nothing."""
        found = re.search(r"--[\w-]+", self.label)
        return found[0] if found else ""


@dataclass
class Command:
    name: str
    summary: str
    usage: str
    rows: list[Row] = field(default_factory=list)
    footer: list[str] = field(default_factory=list)
    children: dict[str, "Command"] = field(default_factory=dict)

    def family(self) -> list["Command"]:
        return [self, *(each for child in self.children.values() for each in child.family())]


def read_help(program: Path, words: tuple[str, ...] = ()) -> Command:
    text = subprocess.run([program, *words, "--help"], capture_output=True, text=True, check=True).stdout
    head, *blocks = text.strip().split("\n\n")
    summary, usage = head.split("\nUsage: ")
    command = Command(" ".join(["shoal", *words]), summary, usage)
    for block in blocks:
        heading, *lines = block.splitlines()
        if not re.fullmatch(r"[\w -]+:", heading) or heading == "For example:":
            command.footer += [heading, *lines]
            continue
        for line in lines:
            label, meaning = re.split(r" {2,}", line.strip(), maxsplit=1)
            command.rows.append(Row(heading[:-1], label, meaning))
            if re.fullmatch(r"[a-z][a-z-]*", label):
                command.children[label] = read_help(program, (*words, label))
    return command


def link(text: str, title: str) -> str:
    return f"[{text}](#{title.lower().replace(' ', '-')})"


def prose(text: str) -> str:
    """Sets flags and variables as code, and keeps Markdown from reading the rest."""
    def plain(part: str) -> str:
        return re.sub(r"([*<])", r"\\\1", part)
    parts = re.split(r"(`[^`]*`|\$\w+|(?<![\w-])--[a-z](?:[\w=:.-]*\w)?|(?<!\w)_\w[\w.]*\w)", text)
    return "".join(f"`{part.strip('`')}`" if place % 2 else plain(part) for place, part in enumerate(parts))


def table(heading: str, rows: list[tuple[str, str]]) -> str:
    lines = [" | ".join(cell.replace("|", r"\|") for cell in (label, prose(text))) for label, text in rows]
    return "".join([f"| {heading} | Meaning |\n|---|---|\n", *(f"| {line} |\n" for line in lines)])


def by_heading(rows: list[Row]) -> dict[str, list[Row]]:
    return {row.heading: [each for each in rows if each.heading == row.heading] for row in rows}


def describe(command: Command, places: dict[Row, str]) -> list[str]:
    """Its paragraphs. `places` has the title under which an option stands, and gains those placed here."""
    parts = [f"{'#' * max(2, len(command.name.split()))} {command.name}\n",
             f"{prose(command.summary).rstrip('.')}.\n", f"    {command.usage}\n"]
    elsewhere: dict[str, list[str]] = {}
    for heading, rows in by_heading(command.rows).items():
        own = []
        for row in rows:
            if child := command.children.get(row.label):
                own.append((link(f"`{row.label}`", child.name), row.help))
            elif row in places:
                elsewhere.setdefault(places[row], []).append(f"`{row.flag}`")
            elif row.flag != "--help":
                own.append((f"`{row.label}`", row.help))
                if row.flag and heading != "Options":
                    places[row] = command.name
        if own:
            parts.append(table(heading, own))
    if elsewhere:
        lists = [link(", ".join(flags), title) for title, flags in elsewhere.items()]
        parts.append(f"It also takes {'; '.join(lists)}.\n")
    if command.footer:
        text = "".join(f"{prose(line)}\n" for line in command.footer if not line.startswith(" "))
        examples = "".join(f"  {line}\n" for line in command.footer if line.startswith(" "))
        parts += filter(None, [text, examples])
    return parts


def page(program: Command) -> str:
    uses = Counter(row for command in program.family() for row in command.rows if row.flag)
    shared = [row for row, count in uses.items() if count >= SHARED_BY and row.flag != "--help"]
    places = {row: row.heading for row in shared}
    parts = [INTRODUCTION, *(part for command in program.family() for part in describe(command, places))]
    parts.append("## Shared by many commands\n")
    for heading, rows in by_heading(shared).items():
        parts += [f"### {heading}\n", table("Option", [(f"`{row.label}`", row.help) for row in rows])]
    return "\n".join(parts)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    PAGE.write_text(page(read_help(Path(sys.argv[1]).resolve())), encoding="utf-8")
