"""The conda packages that are installed in the toolchain."""

import json
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

TOOLCHAIN = Path(sys.base_prefix)


@dataclass(frozen=True)
class CondaPackage:
    name: str
    version: str
    build: str
    license: str
    files: frozenset[Path]
    unpacked: Path
    """In the installer's downloads. Only there does it have its `info` folder."""

    @classmethod
    def read(cls, file: Path) -> "CondaPackage":
        record = json.loads(file.read_text())
        facts = (record[key] for key in ("name", "version", "build", "license"))
        name, version, build, license = facts
        files = frozenset(map(Path, record["files"]))
        return cls(name, version, build, license, files, Path(record["extracted_package_dir"]))


def owners_of(files: Iterable[Path], names: Iterable[str] = ()) -> list[CondaPackage]:
    """And the packages of those names."""
    files, names = set(files), set(names)
    installed = map(CondaPackage.read, sorted((TOOLCHAIN / "conda-meta").glob("*.json")))
    return [package for package in installed if package.files & files or package.name in names]
