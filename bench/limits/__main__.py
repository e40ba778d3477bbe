"""Measures how Tarn scales, how soon it answers and stops, and how it does in little memory."""

import argparse
import os
import sys

from bench.limits import latency, memory, scaling

PARTS = {"scaling": scaling.report, "latency": latency.report, "memory": memory.report}


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench limits", description=__doc__)
    parser.add_argument("parts", nargs="*", choices=PARTS, help="default: all")
    parser.add_argument("--threads", type=int, default=os.process_cpu_count())
    options = parser.parse_args()
    for part in options.parts or PARTS:
        PARTS[part](options.threads)
    return 0


if __name__ == "__main__":
    sys.exit(main())
