"""The examples of docs/storage.md."""

import pyarrow as pa
import pyarrow.parquet as pq

from tests.docs.pages import examples_of
from tools.minio import ACCESS_KEY, SECRET_KEY
from tools.server import Server


def test_the_examples_run(minio, tmp_path):
    bucket = minio.new_bucket()
    pq.write_table(pa.table({"n": [4, 5]}), f"{bucket}/sales/a.parquet", filesystem=minio.files)
    own = {
        "s3://lake/": f"s3://{bucket}/",
        "http://127.0.0.1:9000": minio.endpoint,
        "access_key' = '...": f"access_key' = '{ACCESS_KEY}",
        "secret_key' = '...": f"secret_key' = '{SECRET_KEY}",
    }
    script = ";".join([*examples_of("storage.md", own), "SHOW DATABASES FROM lake LIKE 's%'"])
    with Server(tmp_path, environment=minio.environment()) as server:
        done = server.mysql("--skip-column-names", script=script)
    assert (done.stderr, done.stdout.split()) == ("", ["2", "4", "5", "sales"])
