"""The licence texts of all that a package ships. A library without one stops the packaging."""

import re
import shutil
import sys
import tomllib
import zipfile
from collections.abc import Iterable
from pathlib import Path

from tools.conda_packages import TOOLCHAIN, CondaPackage
from tools.places import BUILD, ROOT

SUPPLIED = ROOT / "toolchain" / "licenses" / "libraries.toml"
NOTICE = re.compile(r"(?i)(licen[cs]e|notice|copying)[^/]*(?<!\.class)$")


def complete(folder: Path, library: str) -> None:
    """Adds to a library's folder the texts that it does not bring."""
    folder.mkdir(parents=True, exist_ok=True)
    for text, libraries in tomllib.loads(SUPPLIED.read_text()).items():
        if library in libraries:
            shutil.copy(SUPPLIED.parent / text, folder)
    if not any(folder.iterdir()):
        sys.exit(f"{library} brings no licence text. Name one in {SUPPLIED.relative_to(ROOT)}")


def add_conda_notices(folder: Path, package: CondaPackage) -> None:
    if not package.unpacked.exists():
        sys.exit(
            f"The licence of {package.name} was in {package.unpacked}, which is gone. "
            f"Delete {TOOLCHAIN}, which is then installed again"
        )
    if (texts := package.unpacked / "info" / "licenses").exists():
        shutil.copytree(texts, folder / package.name)
    complete(folder / package.name, package.name)


def add_jar_notices(folder: Path, jar: Path) -> None:
    with zipfile.ZipFile(jar) as archive:
        notices = [name for name in archive.namelist() if NOTICE.search(name)]
        archive.extractall(folder / jar.stem, notices)
    complete(folder / jar.stem, re.sub(r"-\d.*", "", jar.stem))


def add_notices(folder: Path, packages: Iterable[CondaPackage]) -> None:
    """Tarn's own, the console's, the packages' and those of the Java module's libraries."""
    folder.mkdir(parents=True)
    shutil.copy(ROOT / "LICENSE", folder)
    defines = (BUILD / "generated" / "console_files.h").read_text()
    shutil.copy(re.findall(r'LICENSES "(.*)"', defines)[0], folder / "console.txt")
    lines = []
    for package in packages:
        lines.append(f"{package.name} {package.version}: {package.license}\n")
        add_conda_notices(folder, package)
    (folder / "libraries.txt").write_text("".join(lines))
    for jar in BUILD.glob("java/*.jar"):
        if jar.name != "tarn-bridge.jar":
            add_jar_notices(folder / "java", jar)
