"""./dev bench tpcds"""

import sys
from dataclasses import replace

from bench.harness import report
from bench.tpc.workload import TPCDS

# Query 49 ranks quotients. Doris cuts those of decimals off at 8 places, so on large data it finds
# ties where DuckDB finds none.
RESPELLINGS = {**TPCDS.respellings, 49: ("decimal(15,4)", "DOUBLE")}

if __name__ == "__main__":
    sys.exit(report.main(replace(TPCDS, respellings=RESPELLINGS)))
