"""The example of docs/jdbc.md that reads from PostgreSQL."""

from tests.docs.pages import examples_of
from tools.loopback import HOST
from tools.postgres import PASSWORD, USER


def test_the_example_runs(postgres, query):
    url = postgres.new_database()
    postgres.sql("CREATE TABLE orders AS SELECT 'new' AS status, date '2025-06-01' placed_on", url)
    own = {
        "db.example.com:5432/shop": f"{HOST}:{postgres.port}/{url.rpartition('/')[2]}",
        "reader": USER,
        "...": PASSWORD,
    }
    create, explain = examples_of("jdbc.md", own, count=2)
    query(create)
    assert query(explain)
    assert query(explain.removeprefix("EXPLAIN")) == [("new", 1)]
