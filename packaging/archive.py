"""Packs an installed shoal and the libraries that it loads into an archive that runs from any folder.

usage: archive.py PREFIX OUTPUT_FOLDER

PREFIX is what `cmake --install` made on Debian or Ubuntu, or a conda environment that holds the package.
"""
import json
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

PARTS = ["bin/shoal", "bin/load-balancer", "bin/oacis_cli", "bin/oacis_ruby", "share/shoal/ruby",
         "share/doc/shoal", "share/bash-completion/completions/shoal", "share/zsh/site-functions/_shoal",
         "share/fish/vendor_completions.d/shoal.fish"]
# These must match the machine's loader, so the archive leaves them to it.
GLIBC = re.compile(r"(ld-linux.*|lib(c|m|mvec|dl|rt|pthread|resolv|util|anl))\.so")
OLDEST_GLIBC = 28  # The oldest tried, even if the symbols would allow an older one.
CONDA_COMPILED_IN = {"cli11", "eigen", "rapidjson"}


@dataclass(frozen=True)
class Package:
    name: str
    source: str
    licences: Path


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def libraries_of(prefix: Path) -> dict[str, Path]:
    """By soname."""
    on_demand = (prefix / "share/shoal/on-demand.txt").read_text().split()
    listing = output_of("env", "--ignore-environment", "LD_TRACE_LOADED_OBJECTS=1",
                        f"LD_PRELOAD={':'.join(on_demand)}", prefix / "bin/shoal")
    found = {name: Path(path) for name, path in re.findall(r"(\S+) => (.+) \(0x", listing)}
    if missing := {*on_demand, *re.findall(r"(\S+) => not found", listing)} - found.keys():
        sys.exit(f"cannot find {', '.join(missing)}")
    return {name: path.resolve() for name, path in found.items() if not GLIBC.match(Path(name).name)}


def debian_packages(libraries: set[Path]) -> set[Package]:
    # dpkg knows some files under /lib and others under /usr/lib.
    owners = output_of("dpkg-query", "--search", *(f"*/{path.parent.name}/{path.name}" for path in libraries))
    rows = output_of("dpkg-query", "--show", "--showformat=${Package} ${source:Package} ${source:Version}\n",
                     *{line.split(": ")[0] for line in owners.splitlines()})
    return {Package(name, f"{platform.freedesktop_os_release()['NAME']}: {source} {version}",
                    Path("/usr/share/doc", name, "copyright"))
            for name, source, version in map(str.split, rows.splitlines())}


def conda_packages(prefix: Path, libraries: set[Path]) -> set[Package]:
    packages, unowned = set(), set(libraries)
    for path in prefix.glob("conda-meta/*.json"):
        record = json.loads(path.read_text())
        owned = libraries & {prefix / file for file in record["files"]}
        if owned or record["name"] in CONDA_COMPILED_IN:
            unowned -= owned
            installed = [prefix / file for file in record["files"] if file.startswith("share/licenses/")]
            cached = Path(record["extracted_package_dir"], "info/licenses")
            licences = installed[0].parent if installed else cached
            source = f"conda-forge: {path.stem}, under {record['license']}"
            packages.add(Package(record["name"], source, licences))
    if unowned:
        sys.exit(f"no package of {prefix} holds {', '.join(map(str, unowned))}")
    return packages


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target)
    else:
        shutil.copy(source, target, follow_symlinks=False)


def add_licences(packages: set[Package], folder: Path) -> None:
    for package in packages:
        if package.licences.exists():
            copy(package.licences.resolve(), folder / package.name)
        else:
            print(f"no text of a licence comes with {package.source}", file=sys.stderr)
    if (common := Path("/usr/share/common-licenses")).exists():  # Debian's files refer to these.
        copy(common, folder / common.name)
    lines = sorted(f"{package.name}\t{package.source}\n" for package in packages)
    (folder / "SOURCES").write_text("".join(lines))


def glibc_needed(files: list[Path]) -> str:
    versions = re.findall(r"Name: GLIBC_2\.(\d+)", output_of("readelf", "--version-info", *files))
    return f"2.{max(OLDEST_GLIBC, *map(int, versions))}"


def make_archive(prefix: Path, output: Path, root: Path) -> Path:
    for part in PARTS:
        copy(prefix / part, root / part)
    libraries = libraries_of(prefix)
    # An RPATH, unlike a RUNPATH, comes before the LD_LIBRARY_PATH of a cluster's modules.
    # No child process inherits it.
    search = {root / "bin/shoal": "$ORIGIN/../lib/shoal"}
    for soname, path in libraries.items():
        copy(path, root / "lib/shoal" / soname)
        search[root / "lib/shoal" / soname] = "$ORIGIN"
    for file, folder in search.items():
        output_of("patchelf", "--force-rpath", "--set-rpath", folder, file)

    paths = set(libraries.values())
    packages = conda_packages(prefix, paths) if (prefix / "conda-meta").exists() else debian_packages(paths)
    add_licences(packages, root / "share/doc/shoal/licences")

    folder = output_of(root / "bin/shoal", "--version").strip().replace(" ", "-")
    archive = output / f"{folder}-linux-{platform.machine()}-glibc{glibc_needed(list(search))}.tar.gz"
    root.rename(root.with_name(folder))
    output_of("tar", "--create", "--gzip", "--owner=0", "--group=0", "--numeric-owner", "--mode=u=rwX,go=rX",
              "--file", archive, "--directory", root.parent, folder)
    return archive


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        print(make_archive(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), Path(scratch, "root")))
