"""Reads `#include "..."` lines, and checks them against the layering in CMakeLists.txt."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from tools.places import ROOT

INCLUDE = re.compile(r'^\s*#\s*include\s+"([^"]+)"', re.MULTILINE)
FOLDER = re.compile(r"^tarn_folder\(([^)]+)\)", re.MULTILINE)
INCLUDE_ROOTS = (ROOT / "src", ROOT / "tests" / "unit")


@cache
def included_names(file: Path) -> list[str]:
    return INCLUDE.findall(file.read_text())


def files_read_by(source: Path) -> set[Path]:
    """The file itself, and every header of the checkout that it includes, however indirectly."""
    found = {source}
    pending = [source]
    while pending:
        file = pending.pop()
        roots = (file.parent, *INCLUDE_ROOTS)
        candidates = {root / name for name in included_names(file) for root in roots}
        headers = {header for header in candidates - found if header.is_file()}
        found |= headers
        pending += headers
    return found


def read_layering(cmake_lists: str) -> dict[str, set[str]]:
    """For each folder of src/, the folders that it may include."""
    allowed: dict[str, set[str]] = {}
    for arguments in FOLDER.findall(cmake_lists):
        folder, *below = arguments.split()
        allowed[folder] = {folder}.union(*(allowed[dependency] for dependency in below))
    return allowed


def layering_faults(root: Path, files: Iterable[Path]) -> Iterator[str]:
    allowed = read_layering((root / "CMakeLists.txt").read_text())
    for file in files:
        if not file.is_relative_to(root / "src"):
            continue
        shown = file.relative_to(root)
        folder = shown.parts[1]
        if folder not in allowed:
            yield f"{shown}: CMakeLists.txt has no tarn_folder({folder})"
            continue
        for name in included_names(file):
            if ".." in name or name.split("/")[0] not in allowed[folder]:
                choices = ", ".join(sorted(allowed[folder]))
                yield f'{shown}: includes "{name}", but {folder} may include only from {choices}'
