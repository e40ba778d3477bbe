"""Naming, listing and logging in, on a real MinIO."""

import io
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.orc
import pymysql
import pytest

from tools.minio import ACCESS_KEY, SECRET_KEY, sql_properties


def test_a_url_in_from_takes_the_environments_login(bucket, minio, tarn, monkeypatch):
    bucket.write("sales/day=1/a.parquet", {"x": [1, 2]})
    bucket.write("sales/day=2/a.parquet", {"x": [30]})
    for name, value in minio.environment().items():
        monkeypatch.setenv(name, value)
    sql = f"SELECT day, sum(x) AS x FROM '{bucket.url('sales')}' GROUP BY day ORDER BY day"
    done = tarn("sql", "--format=csv", "-e", sql)
    assert (done.stdout, done.stderr, done.returncode) == ("day,x\n1,3\n2,30\n", "", 0)


def test_the_login_may_come_from_the_credentials_file(bucket, minio, tarn, monkeypatch, tmp_path):
    bucket.write("a.parquet", {"x": [7]})
    monkeypatch.setenv("AWS_ENDPOINT_URL", minio.endpoint)
    sql = f"SELECT x FROM '{bucket.url('a.parquet')}'"
    assert "AccessDenied" in tarn("sql", "-e", sql).stderr
    (tmp_path / ".aws").mkdir()
    (tmp_path / ".aws/credentials").write_text(
        f"[default]\naws_access_key_id = {ACCESS_KEY}\naws_secret_access_key = {SECRET_KEY}\n"
    )
    assert tarn("sql", "--format=csv", "-e", sql).stdout == "x\n7\n"


def test_doris_spellings(bucket, minio, query):
    bucket.write("a.parquet", {"x": [7]})
    keys = {"s3.access_key": ACCESS_KEY, "s3.secret_key": SECRET_KEY}
    for properties in (
        {"uri": f"{minio.endpoint}/{bucket.name}/a.parquet", "use_path_style": "true", **keys},
        {"URI": f"s3a://{bucket.name}/a.parquet", "s3.endpoint": minio.endpoint, **keys},
        {
            "uri": bucket.url("a.parquet"),
            "AWS_ENDPOINT": minio.endpoint.removeprefix("http://"),
            "AWS_REGION": "us-east-1",
            "AWS_ACCESS_KEY": ACCESS_KEY,
            "AWS_SECRET_KEY": SECRET_KEY,
            "provider": "S3",
        },
    ):
        assert query(f"SELECT x FROM s3({sql_properties(properties)}, 'format'='parquet')") == [
            (7,)
        ]


def test_a_role_is_assumed(bucket, query):
    bucket.write("a.parquet", {"x": [7]})
    table = bucket.table("a.parquet", {"s3.role_arn": "arn:aws:iam::123456789012:role/reader"})
    assert query(f"SELECT x FROM {table}") == [(7,)]
    assert bucket.proxy.requests[0].method == "POST"


def test_a_session_token_is_sent(bucket, minio, query):
    bucket.write("a.parquet", {"x": [7]})
    session = minio.temporary_login()
    assert query(f"SELECT x FROM {bucket.table('a.parquet', session)}") == [(7,)]
    with pytest.raises(pymysql.Error, match="HTTP 40"):
        query(f"SELECT x FROM {bucket.table('a.parquet', session | {'s3.session_token': ''})}")


def test_patterns_mean_what_they_do_on_a_local_disk(bucket, query):
    keys = ["t/a", "t/b", "t/sub/c", "t/sub/deep/d", "t2/e", "t/_hidden/f", "odd/ä +%20&=?"]
    for bit, key in enumerate(keys):
        bucket.write(f"{key}.parquet", {"key": [key], "bit": [bit]})
    bucket.put("t/_SUCCESS", b"")
    bucket.minio.files.create_dir(f"{bucket.name}/t/empty")
    for pattern, expected in {
        "t": keys[:4],
        "t/": keys[:4],
        "t/*.parquet": keys[:2],
        "t/**/[cd].parquet": keys[2:4],
        "t*/{a,e}.parquet": ["t/a", "t2/e"],
        "odd/ä +%20&=?.parquet": [keys[6]],
    }.items():
        rows = query(f"SELECT `key` FROM {bucket.table(pattern)} ORDER BY bit")
        assert [key for (key,) in rows] == expected, pattern


def test_a_listing_goes_past_a_thousand_keys_with_no_request_for_each(bucket, query):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: bucket.write(f"t/{n % 7}/{n}.parquet", {"x": [n]}), range(1050)))
    assert query(f"SELECT count(*), sum(x) FROM {bucket.table('t/')}") == [(1050, 1049 * 525)]
    bucket.proxy.requests.clear()
    assert query(f"SELECT count(*) FROM {bucket.table('t/')}") == [(1050,)]
    assert ["list-type=2" in request.target for request in bucket.proxy.requests] == [True, True]


def test_orc_takes_few_requests_however_many_stripes(bucket, query):
    sink = io.BytesIO()
    values = [n * n % 1_000_003 for n in range(300_000)]
    pyarrow.orc.write_table(pa.table({"x": values}), sink, stripe_size=16384, batch_size=4096)
    assert pyarrow.orc.ORCFile(sink).nstripes > 30
    bucket.put("a.orc", sink.getvalue())
    table = bucket.table("a.orc", {"format": "orc"})
    assert query(f"SELECT count(*) FROM {table}") == [(len(values),)]
    assert len(bucket.proxy.requests) < 5
    assert query(f"SELECT sum(x) FROM {table} WHERE x > 5") == [(sum(x for x in values if x > 5),)]


def test_a_catalog_on_a_bucket(bucket, query):
    bucket.write("lake/shop/items/0.parquet", {"x": [1]})
    bucket.write("lake/shop/items2/0.parquet", {"x": [2]})
    bucket.write("lake/shop/orders.parquet", {"x": [3]})
    bucket.write("lake/hr/staff/0.parquet", {"x": [4]})
    properties = bucket.properties({"type": "files", "warehouse": bucket.url("lake")})
    query(f"CREATE CATALOG lake PROPERTIES ({properties})")
    assert {("hr",), ("shop",)} <= set(query("SHOW DATABASES FROM lake"))
    assert query("SHOW TABLES FROM lake.shop") == [("items",), ("items2",), ("orders",)]
    assert query("SELECT * FROM lake.shop.items, lake.shop.orders") == [(1, 3)]
    with pytest.raises(pymysql.Error, match="1146"):
        query("SELECT * FROM lake.shop.item")
    bucket.write("lake/shop/items.parquet", {"x": [5]})
    with pytest.raises(pymysql.Error, match="rename one"):
        query("SELECT * FROM lake.shop.items")


def test_errors_name_their_cause(bucket, query):
    bucket.write("a.parquet", {"x": [7]})
    for changes, message in (
        ({"uri": bucket.url("b.parquet")}, "1017.*b.parquet' does not exist"),
        ({"uri": bucket.url("*.orc")}, "1017.*No file matches"),
        ({"uri": "s3://no-such-bucket/a"}, "1017.*NoSuchBucket"),
        ({"uri": bucket.url("/a.parquet")}, "two slashes in a row"),
        ({"uri": "s3://*/a"}, "not the name of a bucket"),
        ({"s3.access_key": "nobody"}, "InvalidAccessKeyId"),
        ({"s3.secret_key": ""}, "both an access key and a secret key"),
        ({"s3.secret_key": "pasted\\n"}, "s3.secret_key' holds a line break"),
        ({"AWS_REGION": "elsewhere"}, "mean the same, but differ"),
        ({"use_path_style": "yes"}, "must be true or false"),
    ):
        with pytest.raises(pymysql.Error, match=message):
            query(f"SELECT x FROM {bucket.table('a.parquet', changes)}")


def test_caches_serve_no_other_login(bucket, minio, query):
    bucket.write("a.parquet", {"x": [7]})
    query("SET enable_page_cache = true, enable_file_cache = true")
    assert query(f"SELECT x FROM {bucket.table('*')}") == [(7,)]
    with pytest.raises(pymysql.Error, match="SignatureDoesNotMatch"):
        query(f"SELECT x FROM {bucket.table('*', {'s3.secret_key': 'wrong'})}")
    may_only_list = minio.temporary_login(actions=["s3:ListBucket"])
    with pytest.raises(pymysql.Error, match="Cannot read .*AccessDenied"):
        query(f"SELECT x FROM {bucket.table('*', may_only_list)}")


@pytest.fixture
def default_endpoint(proxy, monkeypatch):
    """A URL that should have been refused then leads to MinIO, and not to Amazon."""
    monkeypatch.setenv("AWS_ENDPOINT_URL", proxy.endpoint)


@pytest.mark.usefixtures("default_endpoint")
def test_the_secret_key_is_never_shown(bucket, query, server):
    bucket.write("a.parquet", {"x": [7]})
    table = bucket.table("a.parquet")
    # A label is cut short, so there the secret comes first.
    rest = table.removeprefix("s3(")[:-1].replace(f" 's3.secret_key' = '{SECRET_KEY}',", "")
    query("CREATE DATABASE d")
    query(f"CREATE VIEW d.v AS SELECT x FROM {table}")
    assert query("SELECT x FROM d.v") == [(7,)]
    shown = [query("SHOW CREATE VIEW d.v")]
    with server.connect().cursor() as cursor:
        cursor.execute(f"SELECT (SELECT max(x) FROM s3('s3.secret_key' = '{SECRET_KEY}', {rest}))")
        shown.append(cursor.description)
    for mode in ("ANALYZED", "REWRITTEN", "OPTIMIZED", "PHYSICAL", "ANALYZE"):
        shown.append(query(f"EXPLAIN {mode} SELECT (SELECT max(x) FROM {table})"))
    for wrong in (
        bucket.table("a.parquet", {"s3.access_key": "nobody"}),
        bucket.table("a.parquet", {"s3.secret": SECRET_KEY}),
        bucket.table("a.parquet", {"uri": f"s3://{ACCESS_KEY}:{SECRET_KEY}@bucket/a"}),
        table.replace(", 's3.secret_key'", ",, 's3.secret_key'"),
        table.replace("'s3.secret_key' =", "'s3.secret_key'"),
        table.replace("'s3.secret_key' =", "'s3.secret_key':"),
        table.replace("'s3.secret_key'", ", s3.secret_key"),
        table.replace("'s3.secret_key'", ", `s3.secret_key`"),
        table.replace(f"'{SECRET_KEY}'", f"/{SECRET_KEY}"),
        f"'s3://{ACCESS_KEY}:{SECRET_KEY}/more@bucket/a'",
        f"'https://{bucket.proxy.endpoint.removeprefix('http://')}/a?X-Amz-Signature={SECRET_KEY}'",
    ):
        with pytest.raises(pymysql.Error) as raised:
            query(f"SELECT x FROM {wrong}")
        shown.append(raised.value)
    assert "s3.secret_key" in str(shown[0])
    assert SECRET_KEY[:8] not in f"{shown} {server.log.read_text()}"
