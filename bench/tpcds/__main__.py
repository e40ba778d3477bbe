"""./dev bench tpcds"""

import sys

from bench.tpc import report, workload

if __name__ == "__main__":
    sys.exit(report.main(workload.TPCDS))
