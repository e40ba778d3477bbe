"""Every operator that keeps rows gives DuckDB's answer in a small part of the memory they take."""

import pytest

from tools.server import Server

PAIRS = "SELECT count(*), count(a.id), count(b.id), sum(a.id), sum(b.id), max(a.name), max(b.name)"
WINDOWS = """
SELECT sum(place * (id % 7)), sum(running % 1000), max(before), sum(near), sum(total)
FROM (SELECT id, rank() OVER (PARTITION ORDER BY name, id) AS place,
             sum(id) OVER (PARTITION ORDER BY name, id) AS running,
             lag(name, 3) OVER (PARTITION ORDER BY name, id) AS before,
             min(id) OVER (PARTITION ORDER BY name, id
                           ROWS BETWEEN 100 PRECEDING AND 40 FOLLOWING) AS near,
             count(key) OVER (PARTITION) AS total
      FROM {t}) windowed
"""
QUERIES = {
    "inner join": (
        "Join",
        PAIRS + " FROM {t} a JOIN {t} b ON a.key = b.id",
    ),
    "full join on text": (
        "Join",
        PAIRS + " FROM {t} a FULL JOIN {t} b ON a.name = b.name AND a.id < b.id",
    ),
    "full join with a dominant key": (
        "Join",
        PAIRS + " FROM {t} a FULL JOIN {t} b ON a.id = b.skewed AND b.id % 3 != a.id % 2",
    ),
    "full join with a dominant key, swapped": (
        "Join",
        PAIRS + " FROM {t} b FULL JOIN {t} a ON a.id = b.skewed AND b.id % 3 != a.id % 2",
    ),
    "anti join": (
        "Join",
        "SELECT count(*), sum(id), min(name) FROM {t} a"
        " WHERE NOT EXISTS (SELECT 1 FROM {t} b WHERE b.skewed = a.id AND b.name > a.name)",
    ),
    "null-aware mark join": (
        "Join",
        "SELECT count(mark), sum(CAST(mark AS int))"
        " FROM (SELECT key IN (SELECT skewed FROM {t}) AS mark FROM {t}) marked",
    ),
    "group by text": (
        "Aggregate",
        "SELECT count(*), sum(n * total), max(name), min(most) FROM (SELECT name,"
        " count(*) n, sum(id) total, max(concat(name, id)) most FROM {t} GROUP BY 1) g",
    ),
    "distinct with a dominant key": (
        "Aggregate",
        "SELECT skewed, count(DISTINCT name) FROM {t} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 3",
    ),
    "sort": (
        "Sort",
        "SELECT id, name FROM {t} ORDER BY skewed DESC, name, id LIMIT 50 OFFSET 1000000",
    ),
    "window": (
        "Window",
        WINDOWS.replace("PARTITION", "PARTITION BY key"),
    ),
    "window with a dominant key": (
        "Window",
        WINDOWS.replace("PARTITION", "PARTITION BY skewed"),
    ),
    "shared subquery": (
        "Share",
        "WITH s AS (SELECT name, max(id) AS id FROM {t} GROUP BY 1)"
        " SELECT max(name), sum(id) FROM s WHERE id > (SELECT avg(id) FROM s)",
    ),
}


@pytest.fixture(scope="module")
def cursor(big, tmp_path_factory):
    flags = [f"--allow-path={big.parent}", "--threads=2"]
    with (
        Server(tmp_path_factory.mktemp("server"), *flags) as server,
        server.connect() as connection,
    ):
        cursor = connection.cursor()
        cursor.execute("SET exec_mem_limit = '24MB'")
        yield cursor


@pytest.mark.parametrize("name", QUERIES)
def test_spills_and_agrees(name, cursor, big, oracle):
    node, template = QUERIES[name]
    sql = template.format(t=f"'{big}'")
    cursor.execute(sql)
    assert list(cursor.fetchall()) == oracle(sql)

    cursor.execute(f"EXPLAIN ANALYZE {sql}")
    spillers = []
    for (line,) in cursor.fetchall():
        if "(estimated" in line:
            current = line.split()[0]
        elif "spilled" in line:
            spillers.append(current)
    assert any(node in spiller or (node, spiller) == ("Sort", "TopN") for spiller in spillers)


@pytest.mark.parametrize("name", ["full join on text", "sort", "window with a dominant key"])
def test_what_is_done_in_stretches_agrees_in_ample_memory(name, cursor, big, oracle):
    sql = QUERIES[name][1].format(t=f"'{big}'")
    cursor.execute(sql.replace("SELECT", "SELECT /*+ SET_VAR(exec_mem_limit = 0) */", 1))
    assert list(cursor.fetchall()) == oracle(sql)
