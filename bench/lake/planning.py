"""Planning on large tables, and catching up with a metastore. Each returns whether it was right."""

import statistics
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.manifest import DataFile, DataFileContent, FileFormat
from pyiceberg.typedef import Record

from bench.harness import engines
from bench.harness.timing import milliseconds
from tools.spark import Spark

PARTITIONS = 10_000
FILES_OF_PARTITION = 10
PARTITIONS_OF_COMMIT = 100
EVENTS = 5000
WARM_RUNS = 20


@contextmanager
def new_tarn(spark: Spark, **properties: str) -> Iterator[Any]:
    """A cursor on a new server, whose catalog `h` is on the metastore."""
    with engines.serving(spark.warehouse) as server, server.connect() as connection:
        cursor = connection.cursor()
        cursor.execute(spark.create_catalog("h", properties))
        yield cursor


def millis(cursor: Any, sql: str) -> float:
    return milliseconds(lambda: cursor.execute(sql), 1)


def time_planning(spark: Spark, subject: str, table: str, rows_of_partition: int) -> bool:
    """Cold is in a new server. The metastore has answered the same before."""
    sql = f"SELECT sum(v) FROM h.default.{table} WHERE p BETWEEN 5000 AND 5002"
    colds = []
    for _ in range(4):
        with new_tarn(spark) as cursor:
            colds.append(millis(cursor, f"EXPLAIN {sql}"))
            warm = statistics.median(millis(cursor, f"EXPLAIN {sql}") for _ in range(WARM_RUNS))
            cursor.execute(sql)
            answer = cursor.fetchall()
    cold = statistics.median(colds[1:])
    print(f"Planning on {subject}: {cold:.0f} ms cold, {warm:.1f} ms warm")
    return bool(answer == ((3 * rows_of_partition,),))


def link_files(folder: Path, names: list[str]) -> list[Path]:
    """Each holds one row, in which `v` is 1."""
    paths = [folder / name for name in names]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
    schema = pa.schema([pa.field("v", pa.int32(), metadata={"PARQUET:field_id": "1"})])
    pq.write_table(pa.table({"v": [1]}, schema), paths[0])
    for path in paths[1:]:
        path.hardlink_to(paths[0])
    return paths


def many_files(spark: Spark) -> bool:
    catalog = SqlCatalog("c", uri="sqlite://", warehouse=f"file://{spark.warehouse}")
    catalog.create_namespace("d")
    table = catalog.create_table("d.t", pa.schema({"v": pa.int32(), "p": pa.int32()}))
    with table.update_spec() as spec:
        spec.add_identity("p")
    for first in range(0, PARTITIONS, PARTITIONS_OF_COMMIT):
        partitions = [*range(first, first + PARTITIONS_OF_COMMIT)] * FILES_OF_PARTITION
        names = [f"{first}/{number}.parquet" for number in range(len(partitions))]
        paths = link_files(spark.warehouse / "d/t/data", names)
        with table.transaction() as change, change.update_snapshot().fast_append() as append:
            for partition, path in zip(partitions, paths, strict=True):
                file = DataFile.from_args(
                    content=DataFileContent.DATA,
                    file_path=str(path),
                    file_format=FileFormat.PARQUET,
                    partition=Record(partition),
                    record_count=1,
                    file_size_in_bytes=path.stat().st_size,
                )
                file.spec_id = table.spec().spec_id
                append.append_data_file(file)
    spark.run(f"CALL ice.system.register_table('default.files', '{table.metadata_location}')")
    subject = f"an Iceberg table of {PARTITIONS * FILES_OF_PARTITION:,} files"
    return time_planning(spark, subject, "files", FILES_OF_PARTITION)


def many_partitions(spark: Spark) -> bool:
    spark.run("CREATE TABLE partitions (v INT) PARTITIONED BY (p INT) STORED AS PARQUET")
    link_files(spark.warehouse / "partitions", [f"p={p}/0.parquet" for p in range(PARTITIONS)])
    spark.run("SET spark.sql.hive.gatherFastStats = false", "MSCK REPAIR TABLE partitions")
    return time_planning(spark, f"a Hive table of {PARTITIONS:,} partitions", "partitions", 1)


def events(spark: Spark) -> bool:
    """The time is that of the first query after them, which has to see the last."""
    spark.run("CREATE TABLE busy USING parquet PARTITIONED BY (p) AS SELECT 1 v, 0 p")
    following = {
        "hive.enable_hms_events_incremental_sync": "true",
        "metadata_refresh_interval_sec": "86400",
    }
    sql = "SELECT max(p) FROM h.default.busy"
    with new_tarn(spark, **following) as cursor:
        cursor.execute(sql)
        spark.touch_partition("busy", "p=0", EVENTS)
        spark.run("INSERT INTO busy VALUES (1, 1)")
        seconds = millis(cursor, sql) / 1000
        print(f"{EVENTS:,} events in {seconds:.2f} s: {EVENTS / seconds:,.0f} a second")
        return bool(cursor.fetchall() == ((1,),))
