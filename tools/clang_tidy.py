"""Runs clang-tidy, skipping each source that was clean before with the same contents."""

import hashlib
import json
import os
import subprocess
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.includes import files_read_by
from tools.places import BUILD, ROOT, cache_folder


def fingerprint(source: Path, command: str) -> str:
    """Covers all that the verdict depends on, and is the same in a clone at another path.

    The command names the toolchain's folder, which stands for the compiler and every library.
    """
    digest = hashlib.sha256(command.replace(str(ROOT), "").encode())
    for file in sorted(files_read_by(source) | {ROOT / ".clang-tidy"}):
        digest.update(f"\0{file.relative_to(ROOT)}\0".encode())
        digest.update(file.read_bytes())
    return digest.hexdigest()


def check_source(source: Path, command: str) -> bool:
    mark = cache_folder() / "clang-tidy" / fingerprint(source, command)
    if mark.exists():
        return True
    run = subprocess.run(
        ["clang-tidy", "--quiet", "-p", BUILD, source], capture_output=True, text=True, check=False
    )
    if run.returncode != 0:
        print(run.stdout or run.stderr, end="", flush=True)
        return False
    mark.parent.mkdir(exist_ok=True)
    mark.touch()
    return True


def check(sources: Collection[Path]) -> bool:
    """Headers are checked through the sources that include them."""
    database = json.loads((BUILD / "compile_commands.json").read_text())
    commands = {Path(entry["file"]).resolve(): entry["command"] for entry in database}
    unbuilt = [source for source in sources if source not in commands]
    for source in unbuilt:
        print(f"{source.relative_to(ROOT)}: no target builds it")
    built = [source for source in sources if source in commands]
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        verdicts = list(pool.map(lambda source: check_source(source, commands[source]), built))
    return all(verdicts) and not unbuilt
