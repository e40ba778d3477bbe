"""The examples of docs/hdfs.md."""

import pyarrow as pa

from tests.docs.pages import examples_of
from tools.hadoop import HOST, USER
from tools.kdc import REALM


def test_the_examples_run(kerberized, trusting, query):
    rows = pa.table({"n": [4, 5]})
    trusting.put_table("/sales/a.parquet", rows)
    kerberized.create_hive_table("manual.t", rows)
    own = {
        "namenode:9870": f"{HOST}:{trusting.ports[0]['http']}",
        "thrift://metastore:9083": kerberized.metastore_uri,
        "one:8020": f"{HOST}:{kerberized.ports[0]['rpc']}",
        "two:8020": f"{HOST}:{kerberized.ports[1]['rpc']}",
        "tarn@": f"{USER}@",
        "EXAMPLE.COM": REALM,
        "tarn.keytab": str(kerberized.keytab),
    }
    select, create = examples_of("hdfs.md", own)
    assert query(select) == [(4,), (5,)]
    query(create)
    # These data nodes have no privileged port, and so want more than the example says.
    query("ALTER CATALOG hive SET PROPERTIES ('dfs.data.transfer.protection' = 'integrity')")
    assert query("SELECT n FROM hive.manual.t") == [(4,), (5,)]
