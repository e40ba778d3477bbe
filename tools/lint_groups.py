"""Puts sources together that clang-tidy can read as one.

Most of its time on a file goes to the headers, which neighbours share. Two sources can share a
translation unit unless a name that one keeps to itself would meet a namesake.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from tools.includes import files_read_by

MOST_SOURCES = 12
# The formatter starts a line with a word only outside all classes and functions.
DECLARATION = re.compile(r"^(?!namespace |template )[A-Za-z\[][^(={;\n]*", re.MULTILINE)
BASES = re.compile(r"( final)? : .*| final *$")
PRIVATE_PART = re.compile(r"^namespace \{\n(.*?)^\}  // namespace$", re.MULTILINE | re.DOTALL)
# These would reach into the sources that follow.
CONTAGIOUS = re.compile(r"^(#define|#undef|using namespace|using enum) ", re.MULTILINE)


def names_declared_in(text: str) -> set[str]:
    heads = (BASES.sub("", head) for head in DECLARATION.findall(text))
    return {words[-1] for head in heads if (words := re.findall(r"[\w:]+", head))}


@cache
def all_names(file: Path) -> set[str]:
    return names_declared_in(file.read_text())


@dataclass
class Group:
    sources: list[Path] = field(default_factory=list)
    private: set[str] = field(default_factory=set)
    declared: set[str] = field(default_factory=set)
    """Also by the headers."""

    @classmethod
    def of(cls, source: Path) -> "Group":
        private = names_declared_in("".join(PRIVATE_PART.findall(source.read_text())))
        return cls([source], private, set().union(*map(all_names, files_read_by(source))))

    def take(self, other: "Group") -> bool:
        meets = self.private & other.declared or other.private & self.declared
        if meets or len(self.sources) >= MOST_SOURCES:
            return False
        self.sources += other.sources
        self.private |= other.private
        self.declared |= other.declared
        return True


def groups_of(sources: Iterable[Path]) -> list[list[Path]]:
    """They must all be compiled with the same flags."""
    alone: list[list[Path]] = []
    groups: list[Group] = []
    for source in sources:
        newcomer = Group.of(source)
        if CONTAGIOUS.search(source.read_text()):
            alone.append([source])
        elif not any(group.take(newcomer) for group in groups):
            groups.append(newcomer)
    return [group.sources for group in groups] + alone
