"""The fenced blocks of the manual's pages."""

import re
from dataclasses import dataclass

from tools.places import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
TUTORIAL = ROOT / "docs" / "tutorial.md"
# With a port, or in a URL. A bucket is on the server that the environment names.
ADDRESS = re.compile(r"[\w.-]+:\d{4,5}\b|(?<=//)(?<!s3://)[\w.-]+")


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


def statements_of(page):
    blocks = [block for block in blocks_of(page) if block.language == "sql"]
    return [statement for block in blocks for statement in block.statements]


def examples_of(name, own, count=None):
    """A page's first statements, with what `own` gives for the addresses and logins in them."""
    statements = statements_of(ROOT / "docs" / name)[:count]
    for printed, replacement in own.items():
        assert any(printed in statement for statement in statements), printed
        statements = [statement.replace(printed, replacement) for statement in statements]
    allowed = set(ADDRESS.findall(" ".join(own.values())))
    assert set(ADDRESS.findall(" ".join(statements))) <= allowed, "it would reach another server"
    return statements
