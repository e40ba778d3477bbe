"""The fenced blocks of the manual's pages."""

import re
from dataclasses import dataclass

from tools.places import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
TUTORIAL = ROOT / "docs" / "tutorial.md"


@dataclass(frozen=True)
class Block:
    language: str
    text: str

    @property
    def statements(self):
        """Each ends with a semicolon at the end of a line, before any comment."""
        parts = re.split(r";[ ]*(?:--.*)?$", self.text, flags=re.MULTILINE)
        return [part.strip() for part in parts if re.sub("--.*", "", part).strip()]


def blocks_of(page):
    fenced = re.findall(r"^ *```(\w*)\n(.*?)^ *```$", page.read_text(), re.MULTILINE | re.DOTALL)
    return [Block(language, text) for language, text in fenced]
