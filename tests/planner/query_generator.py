"""Seeded random queries over small integer tables, in the SQL that Tarn and DuckDB share.

Every query has one right answer as a multiset of rows: a LIMIT always follows a total order, and a
scalar subquery never has a second row.
"""

import random

import pyarrow as pa

# The sizes differ so that either side of a join may build. In every table `k` is unique and never
# NULL, `a` and `b` have repeats and NULLs, and `c` is an INT among BIGINTs with repeats alone.
TABLE_ROWS = {"t0": 0, "t1": 1, "t2": 4, "t3": 7, "t4": 12, "t5": 60}
COLUMNS = ["k", "a", "b", "c"]
COMPARISONS = ["=", "=", "=", "<>", "<", "<=", ">", ">=", "<=>"]


def make_tables(seed):
    rng = random.Random(seed)

    def values(rows, nulls):
        return [None if rng.random() < nulls else rng.randint(0, 4) for _ in range(rows)]

    return {
        name: pa.table(
            {
                "k": pa.array(range(rows), pa.int64()),
                "a": pa.array(values(rows, 0.2), pa.int64()),
                "b": pa.array(values(rows, 0.3), pa.int64()),
                "c": pa.array(values(rows, 0), pa.int32()),
            }
        )
        for name, rows in TABLE_ROWS.items()
    }


def for_duckdb(sql):
    for ours, theirs in [
        ("<=>", "IS NOT DISTINCT FROM"),
        ("LEFT SEMI", "SEMI"),
        ("LEFT ANTI", "ANTI"),
    ]:
        sql = sql.replace(ours, theirs)
    return sql


class QueryGenerator:
    """`columns` are those of the FROM clause at hand, and `outer` those of enclosing queries."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.aliases = 0
        self.tables = ["t0", "t1", "t2", "t2", "t3", "t3", "t3", "t4", "t4", "t5"]

    def statement(self):
        prefix = ""
        if self.chance(0.15):
            prefix = f"WITH w({', '.join(COLUMNS)}) AS ({self.query(len(COLUMNS), [], 1)}) "
            self.tables += ["w"] * 8
        return prefix + self.query(self.rng.randint(1, 3), [], self.rng.choice([1, 2, 2, 3]))

    def chance(self, probability):
        return self.rng.random() < probability

    def pick(self, *makers):
        return self.rng.choice(makers)()

    def query(self, width, outer, depth):
        if depth > 0 and self.chance(0.1):
            operator = self.rng.choice(["UNION ALL", "UNION ALL", "UNION", "INTERSECT", "EXCEPT"])
            return f" {operator} ".join(self.select(width, outer, depth - 1) for _ in range(2))
        sql = self.select(width, outer, depth)
        if self.chance(0.1):
            count = "1" if outer else f"{self.rng.randint(1, 5)} OFFSET {self.rng.randint(0, 1)}"
            sql += f" {self.total_order(width)} LIMIT {count}"
        return sql

    def total_order(self, width):
        return "ORDER BY " + ", ".join(
            f"{position} {self.rng.choice(['ASC', 'DESC'])} "
            f"NULLS {self.rng.choice(['FIRST', 'LAST'])}"
            for position in self.rng.sample(range(1, width + 1), width)
        )

    def select(self, width, outer, depth, one_row=False):
        source, columns = self.joins(outer, depth)
        rest = f"FROM {source}"
        conjuncts = [self.predicate(columns, outer, depth) for _ in range(self.rng.randint(0, 2))]
        if outer and self.chance(0.7):
            conjuncts.insert(self.rng.randint(0, 2), self.link(columns, outer))
        if conjuncts:
            rest += " WHERE " + " AND ".join(conjuncts)
        if one_row or self.chance(0.3):
            keys = [] if one_row else self.rng.sample(columns, self.rng.randint(0, 2))
            items = [self.aggregate(columns, outer)]
            items += [self.grouped_value(keys, columns, outer, depth) for _ in range(width - 1)]
            self.rng.shuffle(items)
            if keys:
                rest += f" GROUP BY {', '.join(keys)}"
            if self.chance(0.2):
                rest += f" HAVING {self.compare(self.aggregate(columns, outer), self.constant())}"
        else:
            items = [self.value(columns, outer, depth) for _ in range(width)]
        listed = ", ".join(f"{item} AS x{i}" for i, item in enumerate(items))
        return f"SELECT {'DISTINCT ' if self.chance(0.1) else ''}{listed} {rest}"

    def table(self, outer, depth):
        self.aliases += 1
        alias = f"r{self.aliases}"
        if depth > 0 and self.chance(0.2):
            query = self.query(2, outer if self.chance(0.5) else [], depth - 1)
            return f"({query}) {alias}", [f"{alias}.x0", f"{alias}.x1"]
        return f"{self.rng.choice(self.tables)} {alias}", [f"{alias}.{name}" for name in COLUMNS]

    def joins(self, outer, depth):
        sql, columns = self.table(outer, depth)
        for _ in range(self.rng.choice([0, 0, 0, 1, 1, 2, 3] if depth > 0 else [0, 0, 0, 1])):
            table, added = self.table(outer, depth)
            kind = self.rng.choice(
                ["INNER"] * 4 + ["LEFT", "LEFT", "RIGHT", "FULL", "LEFT SEMI", "LEFT ANTI"]
            )
            condition = self.link(columns, added)
            if self.chance(0.4):
                nested = depth if kind == "INNER" or self.chance(0.2) else 0
                condition += f" AND {self.predicate(columns + added, [], nested)}"
            sql += f" {kind} JOIN {table} ON {condition}"
            if kind not in ("LEFT SEMI", "LEFT ANTI"):
                columns = columns + added
        return sql, columns

    def link(self, left, right):
        first, second = self.rng.choice(left), self.rng.choice(right)
        if self.chance(0.1):
            second += " + 1"
        return f"{first} = {second}" if self.chance(0.7) else self.compare(first, second)

    def constant(self):
        return str(self.rng.randint(0, 4))

    def column(self, columns, outer):
        return self.rng.choice(outer if outer and self.chance(0.15) else columns)

    def compare(self, left, right):
        return f"({left} {self.rng.choice(COMPARISONS)} {right})"

    def value(self, columns, outer, depth):
        if depth > 0 and self.chance(0.15):
            return self.scalar_subquery(columns + outer, depth - 1)
        column = self.column(columns, outer)
        if self.chance(0.7):
            return column
        return self.pick(
            self.constant,
            lambda: f"({column} + {self.column(columns, outer)})",
            lambda: f"coalesce({column}, {self.constant()})",
            lambda: f"CASE WHEN {self.predicate(columns, outer, depth)} THEN {column} ELSE 9 END",
            lambda: f"CAST({self.predicate(columns, outer, depth)} AS INT)",
        )

    def aggregate(self, columns, outer):
        argument = self.rng.choice(columns)
        if self.chance(0.15):
            argument = f"coalesce({argument}, {self.column(columns, outer)})"
        function = self.rng.choice(["count", "count", "sum", "min", "max"])
        if self.chance(0.2):
            return "count(*)"
        return f"{function}({'DISTINCT ' if self.chance(0.2) else ''}{argument})"

    def grouped_value(self, keys, columns, outer, depth):
        if keys and self.chance(0.5):
            return self.value(keys, outer, depth)
        return self.aggregate(columns, outer)

    def scalar_subquery(self, outer, depth):
        if self.chance(0.6):
            return f"({self.select(1, outer, depth, one_row=True)})"
        if self.chance(0.5):
            return f"({self.select(1, outer, depth)} {self.total_order(1)} LIMIT 1)"
        self.aliases += 1
        alias = f"r{self.aliases}"
        item = self.value([f"{alias}.{name}" for name in COLUMNS], outer, depth)
        table = self.rng.choice(list(TABLE_ROWS))
        return f"(SELECT {item} FROM {table} {alias} WHERE {alias}.k = {self.rng.choice(outer)})"

    def predicate(self, columns, outer, depth):
        column = self.column(columns, outer)
        negation = "NOT " if self.chance(0.4) else ""
        if depth > 0 and self.chance(0.4):
            visible = columns + outer if self.chance(0.8) else []
            return self.pick(
                lambda: f"({negation}EXISTS ({self.query(1, visible, depth - 1)}))",
                lambda: f"({column} {negation}IN ({self.query(1, visible, depth - 1)}))",
                lambda: self.compare(column, self.scalar_subquery(columns + outer, depth - 1)),
            )

        def simple():
            return self.compare(self.column(columns, outer), self.constant())

        return self.pick(
            simple,
            simple,
            lambda: self.compare(column, self.value(columns, outer, 0)),
            lambda: f"({column} IS {negation}NULL)",
            lambda: f"({column} {negation}IN ({self.constant()}, {self.constant()}))",
            lambda: f"({negation}({self.predicate(columns, outer, depth)} OR {simple()}))",
            lambda: "({0} AND {1} OR {0} AND {2})".format(simple(), simple(), simple()),
            lambda: f"({simple()} AND {simple()} OR {simple()} AND {simple()})",
        )
