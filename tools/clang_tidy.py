"""Runs clang-tidy, skipping each source that was clean before with the same contents.

The others are read in the groups that the build compiles, which takes a fraction of the time.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from tools.includes import files_read_by, included_names
from tools.places import BUILD, ROOT, cache_folder, cached_folder

PRECOMPILED = "-include-pch"
OWN_FILES = r"/(src|tests|examples)/.*\.(h|cpp)$"
PLACE_OF_FAULT = re.compile(r"^(\S+):\d+:\d+: (?:fatal )?error", re.MULTILINE)


def linter() -> Path:
    """The folder in which `./dev` installed it."""
    return Path(os.environ["TARN_LINTER"])


def toolchain_flags(compiler: Path) -> list[str]:
    """What the compiler knows from where it lies, and the linter must be told."""
    toolchain, target = compiler.parent.parent, compiler.name.removesuffix("-clang++")
    sysroot = toolchain / target / "sysroot"
    return [f"--target={target}", f"--gcc-toolchain={toolchain}", f"--sysroot={sysroot}"]


@cache
def precompile(compiler: Path, header: Path) -> Path:
    """The build's precompiled header, as the linter's release of Clang can read it."""

    def fill(folder: Path) -> None:
        cache_file = (BUILD / "CMakeCache.txt").read_text()
        (flags,) = re.findall(r"TARN_PRECOMPILED_FLAGS:INTERNAL=(.*)", cache_file)
        clang = [f"{linter()}/bin/clang-22", *toolchain_flags(compiler), *flags.split(";")]
        subprocess.run([*clang, header, "-o", folder / "header.pch"], check=True)

    return cached_folder(f"precompiled/{header.stem}-{linter().name}", fill) / "header.pch"


def flags_of(command: str) -> list[str]:
    compiler, *flags = shlex.split(command)
    # Some files are optimized less than the precompiled header, which this Clang would refuse.
    flags = [flag for flag in flags[: flags.index("-o")] if flag != "-O1"]
    if PRECOMPILED in flags:
        position = flags.index(PRECOMPILED) + 1
        flags[position] = str(precompile(Path(compiler), Path(flags[position]).with_suffix("")))
    return [*toolchain_flags(Path(compiler)), *flags]


def fingerprint(source: Path, flags: list[str]) -> str:
    """Covers all that the verdict depends on, and is the same in a clone at another path.

    The flags name the toolchain's folder, which stands for every library.
    """
    digest = hashlib.sha256(f"{linter().name} {flags}".replace(str(ROOT), "").encode())
    for file in sorted(files_read_by(source) | {ROOT / ".clang-tidy"}):
        digest.update(f"\0{file.relative_to(ROOT)}\0".encode())
        digest.update(file.read_bytes())
    return digest.hexdigest()


def mark_of(source: Path, flags: Sequence[str]) -> Path:
    return cache_folder() / "clang-tidy" / fingerprint(source, list(flags))


def faults_in(sources: Sequence[Path], flags: Sequence[str]) -> str:
    """Empty if they are clean as one translation unit, which is that of the last."""
    earlier = [f"--include={source}" for source in sources[:-1]]
    command = [f"{linter()}/bin/clang-tidy", "--quiet", f"--header-filter={OWN_FILES}"]
    command += [str(sources[-1]), "--", *flags, *earlier]
    run = subprocess.run(command, cwd=BUILD, capture_output=True, text=True, check=False)
    return "" if run.returncode == 0 else run.stdout or run.stderr or "clang-tidy failed\n"


def check_group(sources: Sequence[Path], flags: Sequence[str]) -> bool:
    """Only a source by itself is found at fault, as its neighbours may be the cause."""
    marks = [mark_of(source, flags) for source in sources]
    faults = faults_in(sources, flags)
    if not faults:
        for mark in marks:
            mark.parent.mkdir(exist_ok=True)
            mark.touch()
        return True
    if len(sources) == 1:
        print(faults, end="", flush=True)
        return False
    named = {Path(BUILD, name).resolve() for name in PLACE_OF_FAULT.findall(faults)}
    suspects = [source for source in sources if source in named] or sources
    others = [source for source in sources if source not in suspects]
    parts = [[source] for source in suspects] + ([others] if others else [])
    return all([check_group(part, flags) for part in parts])  # noqa: C419  All must be reported.


def sources_of(unit: Path) -> list[Path]:
    """The unit is a source, or a file that CMake made to include several."""
    if unit.parent.name != "Unity":
        return [unit]
    return [ROOT / name for name in included_names(unit)]


def check(sources: Collection[Path]) -> bool:
    """Headers are checked through the sources that include them."""
    unbuilt, work = set(sources), []
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        if asked := [one for one in sources_of(Path(entry["file"]).resolve()) if one in unbuilt]:
            unbuilt.difference_update(asked)
            flags = flags_of(entry["command"])
            if changed := [one for one in asked if not mark_of(one, flags).exists()]:
                work.append((changed, flags))
    for source in sorted(unbuilt):
        print(f"{source.relative_to(ROOT)}: no target builds it")
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        verdicts = list(pool.map(lambda job: check_group(*job), work))
    return all(verdicts) and not unbuilt
