"""Where the checkout, its build and the cache that clones share are found."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build" / "release"
FUZZERS = ROOT / "build" / "address"
# `./dev test --sanitize` sets it to "address" or "thread".
TESTED_BUILD = ROOT / "build" / os.environ.get("TARN_BUILD", "release")
TARN = TESTED_BUILD / "tarn"
# Public test files from other projects. The folder may be missing.
CORPUS = Path(os.environ.get("TARN_CORPUS", ROOT.parent / "shared" / "corpus")).resolve()


def cache_folder() -> Path:
    """The folder that `./dev` chose."""
    return Path(os.environ["TARN_CACHE"])


def cached_folder(name: str, fill: Callable[[Path], None]) -> Path:
    """A folder in the cache that `fill` writes on first use. It appears whole or not at all."""
    folder = cache_folder() / name
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(dir=folder.parent, prefix=".draft-"))
        try:
            fill(draft)
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return folder


def cached_packages(name: str) -> Path:
    """A folder of the Python packages that toolchain/NAME.txt lists, for few tests' use."""
    requirements = ROOT / "toolchain" / f"{name}.txt"

    def install(folder: Path) -> None:
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        options = ["--no-deps", f"--target={folder}", f"--requirement={requirements}"]
        subprocess.run([*pip, *options], check=True)

    digest = hashlib.sha256(requirements.read_bytes()).hexdigest()[:12]
    return cached_folder(f"{name.replace('_', '-')}-{digest}", install)
