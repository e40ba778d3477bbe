"""The Python packages that only the tests of the HTTP port and the console need."""

import sys

from tools.places import cached_packages


def import_web_tools() -> None:
    """Makes them importable, and installs them first unless that has been done."""
    folder = str(cached_packages("web_tools"))
    if folder not in sys.path:
        sys.path.append(folder)
