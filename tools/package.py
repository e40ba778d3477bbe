"""`./dev package`: a relocatable archive and a conda package, in build/package.

Both have bin/tarn, a link to libexec/tarn/tarn, beside which the Java module lies. The archive has
the libraries in lib/, where a conda environment has those that the package depends on.
"""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from tools.conda_packages import TOOLCHAIN, owners_of
from tools.notices import add_notices
from tools.places import BUILD, ROOT, TARN

OUTPUT = ROOT / "build" / "package"
PROGRAM = Path("libexec/tarn/tarn")
LIBRARY_PATH = "$ORIGIN/../../lib:$ORIGIN/../../lib/mariadb"
# What the toolchain's system root is.
GLIBC = "__glibc >=2.34"
# Libraries open these as they run.
DATA = ["lib/mariadb/plugin/*.so", "share/zoneinfo/tzdata.zi", "share/zoneinfo/leapseconds"]
CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"
# Where the archive's libraries look in place of the toolchain. Its other paths lead nowhere.
SYSTEM_PATHS = {
    "/ssl/cacert.pem": CERTIFICATES,
    "/ssl/cert.pem": CERTIFICATES,
    "/share/terminfo": "/usr/share/terminfo:/lib/terminfo",
}
NOWHERE = "/nonexistent"


def needed_files() -> list[Path]:
    """Within the toolchain."""
    loaded = re.findall(r"=> (\S+)", subprocess.check_output(["ldd", TARN], text=True))
    paths = [Path(os.path.normpath(path)) for path in loaded]
    paths += [path for pattern in DATA for path in TOOLCHAIN.glob(pattern)]
    return sorted(path.relative_to(TOOLCHAIN) for path in paths if path.is_relative_to(TOOLCHAIN))


def compiled_in() -> list[str]:
    """Some of these are only headers, and so have no file among those that are needed."""
    listing = (ROOT / "toolchain" / "conda.txt").read_text()
    (section,) = re.findall(r"# Libraries that Tarn links\n(.*?)\n\n", listing, re.DOTALL)
    return [line.partition("=")[0] for line in section.splitlines()]


def without_toolchain(library: bytes) -> bytes:
    """Each path keeps its length, through leading slashes, as code may have that built in."""

    def replace(path: re.Match[bytes]) -> bytes:
        other = SYSTEM_PATHS.get(path[1].decode(), NOWHERE).encode()
        if len(other) > len(path[0]):
            sys.exit(f"To package Tarn, set TARN_CACHE to a longer path than that of {TOOLCHAIN}")
        return other.rjust(len(path[0]), b"/")

    return re.sub(re.escape(bytes(TOOLCHAIN)) + rb"([\w./*+-]*)", replace, library)


def add_program(folder: Path) -> None:
    program = folder / PROGRAM
    program.parent.mkdir(parents=True)
    subprocess.run(["llvm-strip", "--strip-debug", TARN, "-o", program], check=True)
    subprocess.run(["patchelf", "--set-rpath", LIBRARY_PATH, program], check=True)
    (folder / "bin").mkdir()
    (folder / "bin" / "tarn").symlink_to(".." / PROGRAM)
    if (BUILD / "java").exists():
        shutil.copytree(BUILD / "java", program.parent / "java")
    else:
        print("Without a JDK and Maven, the packages have no Java module", file=sys.stderr)


def pack(entries: Iterable[Path], base: Path, tar: tarfile.TarFile) -> None:
    def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
        return member.replace(uid=0, gid=0, uname="", gname="", deep=False)

    for entry in entries:
        tar.add(entry, entry.relative_to(base), filter=without_owner)


def make_archive(version: str, scratch: Path) -> Path:
    folder = scratch / f"tarn-{version}"
    add_program(folder)
    needed = needed_files()
    for file in needed:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_bytes(without_toolchain((TOOLCHAIN / file).read_bytes()))
    add_notices(folder / "licenses", owners_of(needed, compiled_in()))
    shutil.copytree(ROOT / "docs", folder / "docs")
    for page in ("README.md", "CONTRIBUTING.md", "LICENSE"):
        shutil.copy(ROOT / page, folder)
    archive = OUTPUT / f"tarn-{version}-linux-x86_64.tar.gz"
    with tarfile.open(archive, "w:gz", compresslevel=6) as tar:
        pack([folder], scratch, tar)
    return archive


def conda_entry(file: Path, folder: Path) -> dict[str, str | int]:
    contents = file.read_bytes()
    return {
        "_path": str(file.relative_to(folder)),
        "path_type": "softlink" if file.is_symlink() else "hardlink",
        "sha256": hashlib.sha256(contents).hexdigest(),
        "size_in_bytes": len(contents),
    }


def make_conda_package(version: str, folder: Path) -> Path:
    """It lies in a channel of its own, from which installers also fetch what it depends on."""
    add_program(folder)
    files = sorted(file for file in folder.rglob("*") if file.is_file())
    # The libraries' C++ interfaces hold only within one release.
    depends = [GLIBC, *(f"{p.name} =={p.version} {p.build}" for p in owners_of(needed_files()))]
    index = {"name": "tarn", "version": version, "build": "0", "build_number": 0}
    index |= {"subdir": "linux-64", "license": "Apache-2.0", "depends": depends}
    index["timestamp"] = time.time_ns() // 10**6
    add_notices(folder / "info" / "licenses", owners_of([], compiled_in()))
    (folder / "info" / "index.json").write_text(json.dumps(index))
    paths = {"paths": [conda_entry(file, folder) for file in files], "paths_version": 1}
    (folder / "info" / "paths.json").write_text(json.dumps(paths))

    package = OUTPUT / "conda" / "linux-64" / f"tarn-{version}-0.tar.bz2"
    package.parent.mkdir(parents=True)
    with tarfile.open(package, "w:bz2") as tar:
        pack([folder / "info", *files], folder, tar)
    contents = package.read_bytes()
    index |= {"sha256": hashlib.sha256(contents).hexdigest(), "size": len(contents)}
    for subdir, listed in {"linux-64": {package.name: index}, "noarch": {}}.items():
        listing = OUTPUT / "conda" / subdir / "repodata.json"
        listing.parent.mkdir(exist_ok=True)
        listing.write_text(json.dumps({"info": {"subdir": subdir}, "packages": listed}))
    return package


def main() -> None:
    version = subprocess.check_output([TARN, "--version"], text=True).split()[-1]
    shutil.rmtree(OUTPUT, ignore_errors=True)
    OUTPUT.mkdir()
    for make in (make_archive, make_conda_package):
        with tempfile.TemporaryDirectory(dir=OUTPUT) as scratch:
            made = make(version, Path(scratch))
        print(f"{made.relative_to(ROOT)}: {made.stat().st_size >> 20} MB")


if __name__ == "__main__":
    main()
