"""The Markdown files lead where they say, and show only commands that the program has."""
import os
import re
from pathlib import Path

import pytest

import commands_page
from conftest import PROGRAM, ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*/*.md"),
                *ROOT.glob("clients/*/*.md"), *ROOT.glob("web/*.md")])
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)


@pytest.fixture(scope="module")
def program():
    return commands_page.read_help(PROGRAM)


def read(page):
    return page.read_text(encoding="utf-8")


def anchors(page):
    """As GitHub makes them."""
    found = []
    for title in re.findall(r"^#+ (.*)", FENCED.sub("", read(page)), re.M):
        anchor = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
        found.append(f"{anchor}-{found.count(anchor)}" if anchor in found else anchor)
    return found


def links(page):
    """The file and the anchor of each relative link."""
    text = re.sub(r"^    .*|`[^`\n]*`", "", FENCED.sub("", read(page)), flags=re.M)
    for target in re.findall(r'(?:\]\(|src=")([^)"\s]+)', text):
        if not re.match(r"[a-z]+:", target):
            name, _, anchor = target.partition("#")
            yield Path(os.path.normpath(page.parent / name)) if name else page, anchor


def calls(page):
    """The words after each `shoal` that begins a command in code."""
    text = read(page).replace("\\\n", " ")
    code = [block for language, block in FENCED.findall(text) if language in ("sh", "toml", "json")]
    text = FENCED.sub("", text)
    code += re.findall(r"^    (.*)", text, re.M) + re.findall(r"`([^`\n]+)`", text)
    start = r"""(?:^ *|\$ |&& |\| |-- |[=:] "|\b(?:build|bin)/|\b(?:mpirun|srun) (?:-\S+ |\d+ )*)"""
    for found in re.finditer(start + r"shoal (?=([a-z-].*))", "\n".join(code), re.M):
        line = re.sub(r"'[^']*'|\"[^\"]*\"", "TEXT", found[1])
        yield re.split(r'  +(?![- ])| [#|>] | && |"', line)[0].split()


def faults_of(words, command):
    for word in words:
        if word == "--":
            return
        if flag := re.match(r"\[?(--[\w-]+)", word):
            if flag[1] not in [row.flag for row in command.rows]:
                yield f"{command.name} has no {flag[1]}"
        elif word in command.children:
            command = command.children[word]
        elif command.children and re.fullmatch(r"[a-z][a-z-]*", word):
            yield f"{command.name} has no command {word}"
            return


def test_the_page_of_commands_is_the_programs_help(program):
    is_current = read(commands_page.PAGE) == commands_page.page(program)
    assert is_current, "docs/commands.md is out of date: run python3 scripts/commands_page.py build/shoal"


def test_every_link_leads_to_a_file_and_a_heading():
    headings = {page: anchors(page) for page in PAGES}
    broken = [f"{page.name}: {target.name}#{anchor}" for page in PAGES for target, anchor in links(page)
              if not target.exists() or (anchor and anchor not in headings.get(target, []))]
    assert not broken, "\n".join(broken)


def test_the_readme_lists_every_page_and_every_picture_is_shown():
    unlisted = set(ROOT.glob("docs/*.md")) - {target for target, _ in links(ROOT / "README.md")}
    unshown = set(ROOT.glob("docs/*.png")) - {target for page in PAGES for target, _ in links(page)}
    assert not unlisted and not unshown


def test_the_docs_use_only_commands_and_flags_that_exist(program):
    manuals = [page for page in PAGES if page.name not in ("CHANGELOG.md", "architecture.md")]
    found = [(page, words) for page in manuals for words in calls(page)]
    assert len(found) > 300
    faults = [f"{page.name}: {fault}" for page, words in found for fault in faults_of(words, program)]
    assert not faults, "\n".join(faults)
    assert list(faults_of(["host", "add", "x", "--sh"], program)) == ["shoal host add has no --sh"]
