"""./dev bench tpch"""

import sys

from bench.harness import report
from bench.tpc import workload

if __name__ == "__main__":
    sys.exit(report.main(workload.TPCH))
