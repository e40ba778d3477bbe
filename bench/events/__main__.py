"""./dev bench events"""

import sys

from bench.events.workload import Events
from bench.harness import report

if __name__ == "__main__":
    sys.exit(report.main(Events()))
