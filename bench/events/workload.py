"""A generated web log, with skewed keys and long URLs, and queries in the manner of ClickBench."""

import sys
import tempfile
from collections.abc import Mapping
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from bench.tpc.workload import WRITERS
from tools.offline_duckdb import connect_duckdb
from tools.places import cached_folder

HERE = Path(__file__).parent
ROWS_PER_SCALE = 20_000_000


class Events:
    name = "events"
    title = "Events"
    slack: Mapping[int, float] = {}

    @property
    def query_numbers(self) -> range:
        return range(1, len(self.queries()) + 1)

    def queries(self) -> dict[int, str]:
        statements = (HERE / "queries.sql").read_text().split(";\n")[:-1]
        lines = (
            [line for line in text.splitlines() if not line.startswith("--")] for text in statements
        )
        return {number: "\n".join(kept).strip() for number, kept in enumerate(lines, start=1)}

    def database(self, scale: float, writer: str) -> Path:
        recipe = (HERE / "table.sql").read_text()

        def generate(folder: Path) -> None:
            print(f"Generating the events at SF{scale:g}, by {writer} (once)", file=sys.stderr)
            table = folder / self.name / "events"
            table.mkdir(parents=True)
            with tempfile.TemporaryDirectory(dir=folder) as scratch, connect_duckdb() as connection:
                source = Path(scratch) / "events.parquet"
                connection.execute("SET enable_progress_bar = false")
                connection.execute(f"SET VARIABLE rows = {round(scale * ROWS_PER_SCALE)}")
                connection.sql(recipe).write_parquet(str(source), compression="snappy")
                if writer == "duckdb":
                    source.rename(table / "data.parquet")
                else:
                    WRITERS[writer](source, table / "data.parquet")

        made_by = f"{sha256(recipe.encode()).hexdigest()[:12]}-{writer}{version(writer)}"
        return cached_folder(f"{self.name}/sf{scale:g}-{made_by}", generate) / self.name
