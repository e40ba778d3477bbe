"""CONTRIBUTING.md names files that exist, and quotes code that is there."""

import re

from tests.docs.pages import blocks_of
from tools.places import ROOT

PAGE = ROOT / "CONTRIBUTING.md"


def test_its_paths_exist():
    paths = re.findall(r"[`(]((?:src|tests|docs)/[^`)]*)", PAGE.read_text())
    assert paths
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_its_code_is_from_the_files_that_it_names():
    files = re.findall(r"`(src/\S*\.cpp)`", PAGE.read_text())
    source = "".join("".join((ROOT / file).read_text().split()) for file in files)
    quoted = [block.text for block in blocks_of(PAGE) if block.language == "cpp"]
    assert quoted
    assert [code for code in quoted if "".join(code.split()) not in source] == []
