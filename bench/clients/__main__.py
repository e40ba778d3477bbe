"""Measures what clients get from a server."""

import argparse
import sys

from bench.clients import connections, flight_rows, mysql_rows

# Each has a docstring, add_options(parser) and run(options), which gives the exit status.
BENCHMARKS = {
    "mysql": mysql_rows,
    "flight": flight_rows,
    "connections": connections,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench clients", description=__doc__)
    commands = parser.add_subparsers(dest="benchmark", required=True)
    for name, module in BENCHMARKS.items():
        module.add_options(commands.add_parser(name, help=module.__doc__))
    options = parser.parse_args()
    return int(BENCHMARKS[options.benchmark].run(options))


if __name__ == "__main__":
    sys.exit(main())
