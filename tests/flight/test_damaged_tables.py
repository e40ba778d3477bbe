"""One damaged table must not hide the others from a client."""


def test_a_damaged_table_is_listed_without_columns(query, create_lake, warehouse, adbc):
    (warehouse / "shop" / "orders" / "data.parquet").write_bytes(b"PAR1 and then nothing")
    query(create_lake)
    (catalog,) = adbc().adbc_get_objects(catalog_filter="lake").read_all().to_pylist()
    assert {
        table["table_name"]: [column["column_name"] for column in table["table_columns"] or []]
        for database in catalog["catalog_db_schemas"]
        for table in database["db_schema_tables"]
        if database["db_schema_name"] == "shop"
    } == {"items": ["id", "name"], "orders": []}
