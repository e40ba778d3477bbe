"""SQL that several suites write, and what they read from EXPLAIN ANALYZE."""

import re


def numbers(count):
    """A table whose column `number` counts from zero."""
    return f'numbers("number" = "{count}")'


def sum_counter(profile, name):
    """The sum of a counter over the rows of EXPLAIN ANALYZE, or zero if none has it."""
    counts = re.findall(rf"{name} ([\d,]*\d)", "\n".join(line for (line,) in profile))
    return sum(int(count.replace(",", "")) for count in counts)
