"""What the program offers, and why some of it is not timed."""
import re
import subprocess
from pathlib import Path

EXCUSES = {
    "it needs Slurm, and runs the code of `shoal balance`": ["shoal load-balancer"],
    "it serves until the process ends, as Server does in the background": ["python serve"],
    "it is `study` and ArviZ's reader": ["python infer"],
    "it is the body of Server's thread": ["python run"],
    "it stays in the process, and reads no record": [
        "ruby inspect", "ruby hash", "ruby save", "ruby persisted?", "ruby only", "ruby logger", "ruby path",
        "ruby workspace", "ruby current"],
    "it is a step of a call that is timed": [
        "ruby make", "ruby sketch", "ruby order_of", "ruby definition_of", "ruby read", "ruby run",
        "ruby call_again"],
}


def commands(program: Path) -> list[str]:
    """The leaves of the help's tree."""
    def leaves(words: list[str], mark: str) -> list[str]:
        text = subprocess.run([program.parent / words[0], *words[1:], "--help"], check=True, text=True,
                              stdout=subprocess.PIPE).stdout
        names = re.findall(r"^  ([a-z][-a-z_]+)  ", text, re.MULTILINE) if mark in text else []
        return [leaf for name in names for leaf in leaves([*words, name], "COMMAND")] or [" ".join(words)]

    return leaves(["shoal"], "COMMAND") + leaves(["oacis_cli"], "COMMAND")


def account_for(offered: set[str], timed: set[str]) -> None:
    excused = {name for names in EXCUSES.values() for name in names}
    print(f"\n{len(offered & timed)} of {len(offered)} calls were timed. Not timed:")
    for reason, names in EXCUSES.items():
        print(f"  {', '.join(names)}: {reason}")
    if missing := offered - timed - excused:
        raise SystemExit(f"neither timed nor excused: {', '.join(sorted(missing))}")
    if gone := excused - offered:
        raise SystemExit(f"excused, but no longer there: {', '.join(sorted(gone))}")
