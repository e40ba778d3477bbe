"""Mixed queries, loads, cancels and DDL from many clients: no wrong answer, and nothing leaks."""

import argparse
import re
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from pathlib import Path

from bench.soak.client import SHARED, Client
from tools.server import Server, ask

# Short, so that clean-up keeps pace.
FLAGS = ("--data-dir=state", "--retention=60")
# The caches of results and samples grow to a share of it, and must be full within the first half.
MEMORY_LIMIT = "1GB"
PERIODS = 10
GAUGES = ("resident MB", "threads", "descriptors")
# Of the last period's median over that of the one in the middle.
MOST_GROWTH = 1.15


def gauges_of(process: int) -> tuple[int, int, int]:
    status = dict(re.findall(r"(\w+):\s+(\d+)", Path(f"/proc/{process}/status").read_text()))
    descriptors = len(list(Path(f"/proc/{process}/fd").iterdir()))
    return int(status["VmRSS"]) >> 10, int(status["Threads"]), descriptors


def print_row(*cells: object) -> None:
    print(*(f"{cell:>12}" for cell in cells), flush=True)


def soak(server: Server, clients: list[Client], seconds: float) -> list[list[int]]:
    """Gives the medians of the gauges in each period. It raises what any client does."""
    stop, periods = threading.Event(), []
    print_row("period", "steps", *GAUGES, "reserved MB")
    with ThreadPoolExecutor(len(clients)) as pool:
        running = [pool.submit(client.run, stop) for client in clients]
        try:
            for period in range(1, PERIODS + 1):
                samples, end = [], time.monotonic() + seconds / PERIODS
                while time.monotonic() < end:
                    for failed in wait(running, 0.25, FIRST_EXCEPTION).done:
                        failed.result()
                    samples.append(gauges_of(server.process.pid))
                periods.append([statistics.median_low(one) for one in zip(*samples, strict=True)])
                steps = sum(client.counts.total() for client in clients)
                print_row(period, steps, *periods[-1], server.reserved_bytes() >> 20)
        finally:
            stop.set()
    for client in running:
        client.result()
    return periods


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench soak", description=__doc__)
    parser.add_argument("--minutes", type=float, default=20, help="(default: 20)")
    parser.add_argument("--clients", type=int, default=32, help="(default: 32)")
    parser.add_argument("--memory-limit", default=MEMORY_LIMIT, help=f"(default: {MEMORY_LIMIT})")
    options = parser.parse_args()
    flags = (*FLAGS, f"--memory-limit={options.memory_limit}")
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), *flags) as server:
        with server.connect() as root:
            for sql in SHARED:
                ask(root, sql)
        clients = [Client(server, number) for number in range(options.clients)]
        periods = soak(server, clients, options.minutes * 60)
        errors = [line for line in server.log.read_text().splitlines() if "[error]" in line]
    print(dict(sum((client.counts for client in clients), Counter[str]())))
    pairs = zip(GAUGES, periods[PERIODS // 2 - 1], periods[-1], strict=True)
    faults = [f"{name} grew from {a} to {b}" for name, a, b in pairs if b > a * MOST_GROWTH]
    print("\n".join(faults + errors) or "No wrong answer, no error in the log, and no growth.")
    return 1 if faults or errors else 0


if __name__ == "__main__":
    sys.exit(main())
