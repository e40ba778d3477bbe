"""Has pypaimon write a table, in a process of its own.

It needs pandas, whose mere presence changes the values that pyarrow gives to other tests.
"""

import os
import pickle
import subprocess
import sys

from tools.places import ROOT, cached_packages


def write_paimon(warehouse, steps, **definition):
    """Makes d.t, and returns what pypaimon reads of it after each step.

    A step is an Arrow table to write, a tag's name, or a call of SchemaChange as a tuple.
    """
    packages = cached_packages("paimon_writer")
    answer = subprocess.check_output(
        [sys.executable, "-m", "tests.lake.paimon_writer"],
        input=pickle.dumps((str(warehouse), steps, definition)),
        cwd=ROOT,
        env=os.environ | {"PYTHONPATH": str(packages)},
    )
    return pickle.loads(answer)


def take_steps(warehouse, steps, definition):
    from pypaimon import CatalogFactory, Schema
    from pypaimon.schema.data_types import AtomicType
    from pypaimon.schema.schema_change import SchemaChange

    catalog = CatalogFactory.create({"warehouse": warehouse})
    catalog.create_database("d", False)
    catalog.create_table("d.t", Schema.from_pyarrow_schema(steps[0].schema, **definition), False)
    for step in steps:
        table = catalog.get_table("d.t")
        if isinstance(step, str):
            table.create_tag(step)
        elif isinstance(step, tuple):
            method, *arguments = step
            if method in ("add_column", "update_column_type"):
                arguments[1] = AtomicType(arguments[1])
            catalog.alter_table("d.t", [getattr(SchemaChange, method)(*arguments)], False)
        else:
            builder = table.new_batch_write_builder()
            writer = builder.new_write()
            writer.write_arrow(step)
            builder.new_commit().commit(writer.prepare_commit())
        reading = catalog.get_table("d.t").new_read_builder()
        yield reading.new_read().to_arrow(reading.new_scan().plan().splits())


if __name__ == "__main__":
    import sqlite3  # noqa: F401  Before pyarrow, which would load the system's older C++ library.

    pickle.dump(list(take_steps(*pickle.load(sys.stdin.buffer))), sys.stdout.buffer)
