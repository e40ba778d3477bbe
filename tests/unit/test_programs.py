"""Runs the GoogleTest program that is built from each folder beside this file."""

import subprocess
from pathlib import Path

import pytest

from tools.places import TESTED_BUILD

FOLDER = Path(__file__).parent
NAMES = sorted({source.relative_to(FOLDER).parts[0] for source in FOLDER.glob("*/**/*_test.cpp")})


@pytest.mark.parametrize("name", NAMES)
def test_folder(name, tmp_path):
    program = [TESTED_BUILD / f"{name}_test", "--gtest_brief=1", "--gtest_fail_if_no_test_linked"]
    assert subprocess.run(program, cwd=tmp_path, timeout=600, check=False).returncode == 0
