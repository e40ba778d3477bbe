"""Seeded runs of random writes and ALTERs, against a list of dicts."""

import random

import pytest

KEYS = 25


class Model:
    """A table of a key `k` and integer columns, and the statements that do the same in Tarn."""

    def __init__(self, kind, rng):
        self.kind, self.rng = kind, rng
        self.aggregate = "SUM" if kind == "AGGREGATE" else ""
        self.columns, self.rows = ["v"], []

    def create(self):
        return f"CREATE TABLE t (k INT, v INT {self.aggregate}) {self.kind} KEY(k)"

    def value(self):
        return self.rng.choice([None, *range(KEYS)])

    def add(self, row):
        old = next((it for it in self.rows if it["k"] == row["k"]), None)
        if old is None or self.kind == "DUPLICATE":
            self.rows.append(row)
            return
        for name in self.columns:
            present = [value for value in (old[name], row[name]) if value is not None]
            old[name] = sum(present) if present and self.aggregate else row[name]

    def insert(self, verb="INTO"):
        names = ["k", *self.columns]
        rows = [[self.value() for _ in names] for _ in range(self.rng.choice([1, 1, 1, 10]))]
        for row in rows:
            self.add(dict(zip(names, row, strict=True)))
        values = ", ".join(str(tuple(row)).replace("None", "NULL") for row in rows)
        return f"INSERT {verb} t ({', '.join(names)}) VALUES {values}"

    def overwrite(self):
        self.rows = []
        return self.insert("OVERWRITE TABLE")

    def condition(self):
        name, low = self.rng.choice(["k", *self.columns]), self.rng.randrange(KEYS)
        chosen = [row for row in self.rows if row[name] in range(low, low + 3)]
        return f"{name} BETWEEN {low} AND {low + 2}", chosen

    def delete(self):
        where, chosen = self.condition()
        self.rows = [row for row in self.rows if row not in chosen]
        return f"DELETE FROM t WHERE {where}"

    def update(self):
        (where, chosen), name = self.condition(), self.rng.choice(self.columns)
        for row in chosen:
            row[name] = row["k"]
        return f"UPDATE t SET {name} = k WHERE {where}"

    def alter(self):
        name = self.rng.choice(self.columns)
        if self.rng.random() < 0.3:
            return f"ALTER TABLE t MODIFY COLUMN {name} BIGINT {self.aggregate} FIRST"
        if len(self.columns) > 2:
            self.columns.remove(name)
            return f"ALTER TABLE t DROP COLUMN {name}"
        name, default = next(it for it in "vwx" if it not in self.columns), self.value()
        self.columns.append(name)
        for row in self.rows:
            row[name] = default
        return f"ALTER TABLE t ADD COLUMN {name} INT {self.aggregate} DEFAULT {default}".replace(
            "None", "NULL"
        )


@pytest.mark.parametrize("kind", ["DUPLICATE", "UNIQUE", "AGGREGATE"])
@pytest.mark.parametrize("seed", range(2))
def test_a_table_follows_its_model(kind, seed, query):
    rng = random.Random(f"{kind} {seed}")
    model = Model(kind, rng)
    for sql in ["CREATE DATABASE d", "USE d", model.create()]:
        query(sql)
    steps = [model.insert, model.delete, model.update, model.alter, model.overwrite]
    for step in rng.choices(steps, weights=[70, 10, 10, 9, 1], k=300):
        query(sql := step())
        names = ["k", *model.columns]
        for where, rows in [("TRUE", model.rows), model.condition()]:
            received = query(f"SELECT {', '.join(names)} FROM t WHERE {where}")
            expected = [tuple(row[name] for name in names) for row in rows]
            assert sorted(received, key=repr) == sorted(expected, key=repr), sql
        # These may be answered from the files' statistics, which still count deleted rows.
        name = rng.choice(names)
        present = [row[name] for row in model.rows if row[name] is not None]
        for call, value in {
            "count(*)": len(model.rows),
            f"count({name})": len(present),
            f"min({name})": min(present, default=None),
            f"max({name})": max(present, default=None),
        }.items():
            assert query(f"SELECT {call} FROM t") == [(value,)], sql
