"""Reports pairs of times that were taken in turn."""

import statistics
from collections.abc import Sequence

COLUMNS = "{:>12} {:>10} {:>10} {:>6} {:>16}"


def report(rows: int, names: tuple[str, str], times: Sequence[tuple[float, float]]) -> float:
    """Returns the first's median over the second's."""
    first, second = map(statistics.median, zip(*times, strict=True))
    ratios = [one / other for one, other in times]
    print(COLUMNS.format("rows", *(f"{name} s" for name in names), "ratio", "ratio by run"))
    cells = [f"{figure:.2f}" for figure in (first, second, first / second)]
    print(COLUMNS.format(f"{rows:,}", *cells, f"{min(ratios):.2f} to {max(ratios):.2f}"))
    return float(first / second)
