"""A dbt project, built twice by dbt-doris as a user who has only its database."""

import json

from dbt.cli.main import dbtRunner

from tools.server import HOST

PROJECT = {
    "dbt_project.yml": "name: shop\nprofile: shop\nflags: {send_anonymous_usage_stats: false}",
    "seeds/kinds.csv": "name,kind\npen,tool\nink,supply\n",
    "models/priced.sql": """{{ config(materialized='view') }}
        SELECT id, name, price FROM shop.items WHERE price IS NOT NULL""",
    "models/totals.sql": """{{ config(materialized='table', duplicate_key=['kind'],
            distributed_by=['kind'], buckets=2, replication_num=1) }}
        SELECT kind, sum(price) AS total
        FROM {{ ref('priced') }} JOIN {{ ref('kinds') }} USING (name) GROUP BY kind""",
    "models/latest.sql": """{{ config(materialized='incremental', unique_key=['id']) }}
        SELECT id, name FROM {{ ref('priced') }}
        {% if is_incremental() %} WHERE id >= (SELECT max(id) FROM {{ this }}) {% endif %}""",
    "models/log.sql": """{{ config(materialized='incremental', incremental_strategy='append') }}
        SELECT count(*) AS items FROM {{ ref('priced') }}""",
    "models/schema.yml": """
models:
  - name: latest
    columns:
      - {name: id, data_tests: [unique, not_null]}
      - {name: name}""",
}


def test_table_view_and_incremental_models(server, shop, query, ada, tmp_path):
    query("GRANT SELECT_PRIV, LOAD_PRIV, CREATE_PRIV, DROP_PRIV, ALTER_PRIV ON marts.* TO ada")
    output = {"type": "doris", "host": HOST, "port": server.port, "schema": "marts"}
    output |= {"username": ada["user"], "password": ada["password"]}
    profiles = {"shop": {"target": "test", "outputs": {"test": output}}}
    project = tmp_path / "project"
    for name, text in (PROJECT | {"profiles.yml": json.dumps(profiles)}).items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)

    def dbt(*words):
        done = dbtRunner().invoke([*words, f"--project-dir={project}", f"--profiles-dir={project}"])
        assert done.success, done.exception

    dbt("build")
    assert query("SELECT * FROM marts.totals ORDER BY 1") == [("supply", 12), ("tool", 1.5)]

    query("UPDATE items SET name = 'pen' WHERE id = 2")
    query("UPDATE items SET name = 'quill' WHERE id = 1")
    query("INSERT INTO items (id, name, price) VALUES (4, 'ink', 3)")
    dbt("build")
    assert query("SELECT * FROM marts.totals ORDER BY 1") == [("supply", 3), ("tool", 12)]
    assert query("SELECT * FROM marts.latest ORDER BY 1") == [(1, "pen"), (2, "pen"), (4, "ink")]
    assert query("SELECT * FROM marts.log ORDER BY 1") == [(2,), (3,)]
    assert query("SHOW VIEWS FROM marts") == [("priced",)]
    assert len(query("SHOW TABLES FROM marts")) == 5
