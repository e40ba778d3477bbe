"""`./dev lint`: formatting, layering, type names, and each language's linter and type checker.

Warnings are errors.
"""

import argparse
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from tools import checkstyle, clang_tidy
from tools.includes import layering_faults
from tools.places import ROOT
from tools.type_names import name_faults

CODE_FOLDERS = ("src", "java", "tests", "tools", "bench", "examples", "console")
CONSOLE = ROOT / "console"


def find_files(paths: Sequence[Path], *suffixes: str) -> list[Path]:
    found = {file for path in paths for file in (path.rglob("*") if path.is_dir() else [path])}
    return sorted(file for file in found if file.suffix in suffixes)


def run(command: Sequence[str], files: Sequence[Path]) -> bool:
    return not files or subprocess.run([*command, *files], cwd=ROOT, check=False).returncode == 0


def check_console(paths: Sequence[Path], *command: str) -> bool:
    """Its tools take the whole folder, if any of the paths leads there."""
    if not any(path.is_relative_to(CONSOLE) or CONSOLE.is_relative_to(path) for path in paths):
        return True
    return subprocess.run(command, cwd=CONSOLE, check=False).returncode == 0


def report(found: Iterable[str]) -> bool:
    faults = list(found)
    for fault in faults:
        print(fault, flush=True)
    return not faults


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev lint", description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, help="files or folders; all by default")
    parser.add_argument("--fix", action="store_true", help="format the files, then check them")
    options = parser.parse_args()
    paths = [(ROOT / path).resolve() for path in options.paths or CODE_FOLDERS]
    for path in paths:
        if not path.exists():
            parser.error(f"{path} does not exist")

    cpp = find_files(paths, ".cpp", ".h")
    java = find_files(paths, ".java")
    python = find_files(paths, ".py")
    typed = [file for file in python if not file.is_relative_to(ROOT / "tests")]
    if options.fix:
        run(["clang-format", "-i"], cpp)
        run(["ruff", "check", "--quiet", "--fix-only"], python)
        run(["ruff", "format", "--quiet"], python)
        check_console(paths, "biome", "check", "--write")
    verdicts = {
        "clang-format": run(["clang-format", "--dry-run", "--Werror"], cpp),
        "layering": report(layering_faults(ROOT, cpp)),
        "type names": report(name_faults(find_files([ROOT / "src"], ".h"))),
        "ruff format": run(["ruff", "format", "--quiet", "--diff"], python),
        "ruff check": run(["ruff", "check", "--quiet"], python),
        "mypy": run(["mypy", "--no-error-summary"], typed),
        "tsc": check_console(paths, "tsc"),
        "Biome": check_console(paths, "biome", "check", "--error-on-warnings"),
        "Checkstyle": checkstyle.check(java),
        "clang-tidy": clang_tidy.check(find_files(paths, ".cpp")),
    }
    failed = [name for name, clean in verdicts.items() if not clean]
    count = len(cpp + java + python)
    print(f"lint failed: {', '.join(failed)}" if failed else f"lint: {count} files clean")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
