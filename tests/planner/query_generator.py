"""Seeded random queries over the random tables, in the SQL that Tarn and DuckDB share.

Every query has one right answer as a multiset of rows: a LIMIT always follows a total order, as
does a window function that can tell peers apart, and a scalar subquery never has a second row.
"""

import random
from typing import NamedTuple

from tests.planner.random_tables import COLUMNS, DECIMAL, DOUBLE, INT, TABLE_ROWS, TEXT, Kind

COMPARISONS = ["=", "=", "=", "<>", "<", "<=", ">", ">="]
SET_OPERATORS = ["UNION ALL"] * 3 + ["UNION", "INTERSECT", "EXCEPT", "INTERSECT ALL", "EXCEPT ALL"]
JOINS = ["INNER"] * 4 + ["LEFT", "LEFT", "RIGHT", "FULL", "LEFT SEMI", "LEFT ANTI"]


class Column(NamedTuple):
    sql: str
    kind: Kind


def for_duckdb(sql):
    for ours, theirs in [
        ("<=>", "IS NOT DISTINCT FROM"),
        ("LEFT SEMI", "SEMI"),
        ("LEFT ANTI", "ANTI"),
        # The two mean the same, but with the first, DuckDB sometimes leaves out a row's peers.
        ("UNBOUNDED PRECEDING AND 0 PRECEDING", "UNBOUNDED PRECEDING AND CURRENT ROW"),
    ]:
        sql = sql.replace(ours, theirs)
    return sql


def named(alias, kinds):
    return [Column(f"{alias}.{name}", kind) for name, kind in kinds.items()]


def of_kind(columns, kind):
    return [column.sql for column in columns if column.kind is kind]


class QueryGenerator:
    """`columns` are those of the FROM clause at hand, and `outer` those of enclosing queries."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.aliases = 0
        self.join_kinds = JOINS
        names = ["t0", "t1", "t2", "t2", "t3", "t3", "t3", "t4", "t4", "t5"]
        self.tables = [(name, COLUMNS) for name in names]

    def statement(self):
        prefix = ""
        if self.chance(0.2):
            kinds = self.kinds(3)
            body = self.query(kinds, [], 1) if self.chance(0.7) else self.recursion(kinds)
            prefix = f"WITH RECURSIVE w(x0, x1, x2) AS ({body}) "
            self.tables += [("w", {f"x{i}": kind for i, kind in enumerate(kinds)})] * 8
        kinds = [self.kind() for _ in range(self.rng.randint(1, 3))]
        return prefix + self.query(kinds, [], self.rng.choice([1, 1, 2, 2, 3]))

    def chance(self, probability):
        return self.rng.random() < probability

    def pick(self, *makers):
        return self.rng.choice(makers)()

    def alias(self):
        self.aliases += 1
        return f"r{self.aliases}"

    def kind(self, columns=None):
        kinds = [column.kind for column in columns] if columns else list(COLUMNS.values())
        return self.rng.choice(kinds)

    def kinds(self, count):
        """Every table has an INT, so that any two can be linked."""
        return [INT] + [self.kind() for _ in range(count - 1)]

    # Queries

    def recursion(self, kinds):
        """Walks up the keys of a table, so that it ends."""
        start, step = self.alias(), self.alias()
        first = [f"{start}.k"] + [self.column(named(start, COLUMNS), [], k) for k in kinds[1:]]
        columns = named(step, COLUMNS) + named("w", {f"x{i}": k for i, k in enumerate(kinds)})
        later = [f"{step}.k"] + [self.column(columns, [], kind) for kind in kinds[1:]]
        # DuckDB loses the rows of a FULL JOIN that a recursion repeats.
        self.join_kinds = [kind for kind in JOINS if kind != "FULL"]
        test = self.predicate(columns, [], 1)
        self.join_kinds = JOINS
        return (
            f"SELECT {', '.join(first)} FROM t2 {start} {self.rng.choice(['UNION', 'UNION ALL'])} "
            f"SELECT {', '.join(later)} FROM w, t3 {step} "
            f"WHERE {step}.k BETWEEN w.x0 + 1 AND w.x0 + 2 AND {test}"
        )

    def query(self, kinds, outer, depth):
        if depth > 0 and self.chance(0.1):
            operator = self.rng.choice(SET_OPERATORS)
            return f" {operator} ".join(f"({self.select(kinds, outer, depth - 1)})" for _ in "12")
        sql = self.select(kinds, outer, depth)
        if self.chance(0.1):
            sql += f" {self.total_order(range(1, len(kinds) + 1))}"
            sql += f" LIMIT {self.rng.randint(1, 5)} OFFSET {self.rng.randint(0, 1)}"
        return sql

    def total_order(self, keys):
        return "ORDER BY " + ", ".join(
            f"{key} {self.rng.choice(['ASC', 'DESC'])} NULLS {self.rng.choice(['FIRST', 'LAST'])}"
            for key in self.rng.sample(keys, len(keys))
        )

    def select(self, kinds, outer, depth, one_row=False):
        source, columns = self.joins(outer, depth)
        rest = f"FROM {source}"
        conjuncts = [self.predicate(columns, outer, depth) for _ in range(self.rng.randint(0, 2))]
        if outer and self.chance(0.7):
            conjuncts.insert(self.rng.randint(0, 2), self.link(columns, outer))
        if conjuncts:
            rest += " WHERE " + " AND ".join(conjuncts)
        if one_row or self.chance(0.3):
            keys = [] if one_row else self.rng.sample(columns, self.rng.randint(0, 2))
            items, clauses = self.grouping(kinds, keys, columns, outer, depth)
        elif self.chance(0.25):
            items, clauses = self.windowing(kinds, columns, outer, depth)
        else:
            items, clauses = [self.value(columns, outer, depth, kind) for kind in kinds], ""
        listed = ", ".join(f"{item} AS x{i}" for i, item in enumerate(items))
        return f"SELECT {'DISTINCT ' if self.chance(0.1) else ''}{listed} {rest}{clauses}"

    def table(self, outer, depth):
        alias = self.alias()
        if depth > 0 and self.chance(0.2):
            kinds = self.kinds(2)
            query = self.query(kinds, outer if self.chance(0.5) else [], depth - 1)
            return f"({query}) {alias}", named(alias, {"x0": kinds[0], "x1": kinds[1]})
        name, kinds = self.rng.choice(self.tables)
        return f"{name} {alias}", named(alias, kinds)

    def joins(self, outer, depth):
        sql, columns = self.table(outer, depth)
        for _ in range(self.rng.choice([0, 0, 0, 1, 1, 2, 3] if depth > 0 else [0, 0, 0, 1])):
            table, added = self.table(outer, depth)
            kind = self.rng.choice(self.join_kinds)
            condition = self.link(columns, added)
            if self.chance(0.4):
                nested = depth if kind == "INNER" or (kind != "FULL" and self.chance(0.2)) else 0
                condition += f" AND {self.predicate(columns + added, [], nested)}"
            sql += f" {kind} JOIN {table} ON {condition}"
            if kind not in ("LEFT SEMI", "LEFT ANTI"):
                columns = columns + added
        return sql, columns

    def link(self, left, right):
        kind = self.kind([column for column in left if of_kind(right, column.kind)])
        first, second = self.column(left, [], kind), self.column(right, [], kind)
        if kind is INT and self.chance(0.1):
            second += " + 1"
        return f"{first} = {second}" if self.chance(0.7) else self.compare(first, second)

    # Aggregates and windows

    def grouping(self, kinds, keys, columns, outer, depth):
        names = [key.sql for key in keys]
        items = [self.aggregate(columns, outer, kinds[0])]
        for kind in kinds[1:]:
            if keys and kind is INT and self.chance(0.1):
                items.append(f"grouping({', '.join(names)})")
            elif keys and self.chance(0.5):
                items.append(self.value(keys, outer, depth, kind))
            elif keys and self.chance(0.2):
                function = self.rng.choice(["min", "max"])
                items.append(
                    f"{function}({self.aggregate(columns, outer, kind)}) {self.over(keys)}"
                )
            else:
                items.append(self.aggregate(columns, outer, kind))
        clauses = ""
        if keys:
            listed = ", ".join(names)
            sets = [
                f"ROLLUP ({listed})",
                f"CUBE ({listed})",
                f"GROUPING SETS (({listed}), ({names[0]}))",
            ]
            clauses = f" GROUP BY {self.rng.choice(sets) if self.chance(0.25) else listed}"
        if self.chance(0.2):
            test = self.compare(self.aggregate(columns, outer, INT), self.constant(INT))
            clauses += f" HAVING {test}"
        return items, clauses

    def aggregate(self, columns, outer, kind, windowed=False):
        if kind is INT and self.chance(0.15):
            return "count(*)"
        counts = kind is INT and self.chance(0.3)
        own = self.kind(columns) if counts else kind
        argument = self.column(columns, [], own)
        if not of_kind(columns, own):
            argument = f"CASE WHEN {self.rng.choice(columns).sql} IS NOT NULL THEN {argument} END"
        elif self.chance(0.15):
            argument = f"coalesce({argument}, {self.column(columns, outer, own)})"
        elif self.chance(0.15):
            argument = f"CASE WHEN {self.rng.choice(columns).sql} IS NOT NULL THEN {argument} END"
        distinct = "DISTINCT " if not windowed and self.chance(0.2) else ""
        if own is TEXT and not counts and not windowed and self.chance(0.3):
            return f"group_concat({distinct}{argument} {self.total_order([argument])})"
        functions = ["min", "max"] + ["sum"] * (kind in (INT, DOUBLE, DECIMAL))
        return f"{'count' if counts else self.rng.choice(functions)}({distinct}{argument})"

    def windowing(self, kinds, columns, outer, depth):
        """Only one call tells peers apart: two could number the same duplicates differently."""
        items = [self.exact_window(columns, outer, kinds[0])]
        for kind in kinds[1:]:
            windowed = self.chance(0.3)
            items.append(
                self.peer_window(columns, outer, kind)
                if windowed
                else self.value(columns, outer, depth, kind)
            )
        if self.chance(0.5):
            items[0] = self.peer_window(columns, outer, kinds[0])
        if self.chance(0.2):
            test = self.compare(self.peer_window(columns, outer, INT), self.constant(INT))
            return items, f" QUALIFY {test}"
        if self.chance(0.2):
            test = f"{self.rng.choice(['=', '<', '<='])} {self.rng.randint(0, 4)}"
            items = [self.value(columns, outer, depth, kind) for kind in kinds]
            return items, f" QUALIFY rank() {self.over(columns)} {test}"
        return items, ""

    def over(self, columns, order=None, frame=""):
        names = [column.sql for column in columns]
        partition = self.rng.sample(names, self.rng.randint(0, min(2, len(names))))
        if order is None:
            order = self.rng.sample(names, self.rng.randint(0, min(2, len(names))))
        parts = [
            f"PARTITION BY {', '.join(partition)}" if partition else "",
            self.total_order(order) if order else "",
            frame,
        ]
        return f"OVER ({' '.join(filter(None, parts))})"

    def frame(self, unit):
        bounds = ["UNBOUNDED PRECEDING", "{} PRECEDING", "CURRENT ROW", "{} FOLLOWING"]
        first = self.rng.randrange(len(bounds))
        last = self.rng.choice([*bounds[max(first, 1) :], "UNBOUNDED FOLLOWING"])
        distances = self.rng.choices([0, 1, 2, 3, 20], k=2)
        return f"{unit} BETWEEN {bounds[first]} AND {last}".format(*distances)

    def peer_window(self, columns, outer, kind):
        if kind is INT and self.chance(0.3):
            return f"{self.rng.choice(['rank', 'dense_rank'])}() {self.over(columns)}"
        call = self.aggregate(columns, outer, kind, windowed=True)
        if self.chance(0.5):
            return f"{call} {self.over(columns)}"
        return f"{call} {self.over(columns, [self.column(columns, [], INT)], self.frame('RANGE'))}"

    def exact_window(self, columns, outer, kind):
        order = [column.sql for column in columns]
        if kind is INT and self.chance(0.3):
            return f"{self.rng.choice(['row_number()', 'ntile(3)'])} {self.over(columns, order)}"
        value, other = self.column(columns, outer, kind), self.column(columns, outer, kind)
        if self.chance(0.3):
            function = self.rng.choice(["lag", "lead"])
            arguments = [value, str(self.rng.randint(0, 2)), other][: self.rng.randint(1, 3)]
            return f"{function}({', '.join(arguments)}) {self.over(columns, order)}"
        nulls = " IGNORE NULLS" if self.chance(0.3) else ""
        call = self.pick(
            lambda: f"{self.rng.choice(['first_value', 'last_value'])}({value}{nulls})",
            lambda: f"nth_value({value}, 2{nulls})",
            lambda: self.aggregate(columns, outer, kind, windowed=True),
            lambda: self.aggregate(columns, outer, kind, windowed=True),
        )
        return f"{call} {self.over(columns, order, self.frame('ROWS'))}"

    # Expressions

    def constant(self, kind):
        return self.rng.choice(kind.literals)

    def column(self, columns, outer, kind):
        """A constant if there is no column of that kind."""
        names = of_kind(outer if outer and self.chance(0.15) else columns, kind)
        return self.rng.choice(names) if names else self.constant(kind)

    def compare(self, left, right):
        return f"({left} {self.rng.choice([*COMPARISONS, '<=>'])} {right})"

    def value(self, columns, outer, depth, kind):
        if depth > 0 and self.chance(0.15):
            return self.scalar_subquery(columns + outer, depth - 1, kind)
        column = self.column(columns, outer, kind)
        if self.chance(0.7):
            return column
        if kind is INT and self.chance(0.4):
            return self.pick(
                lambda: f"({column} + {self.column(columns, outer, INT)})",
                lambda: f"CAST({self.predicate(columns, outer, depth)} AS INT)",
            )
        constant = self.constant(kind)
        return self.pick(
            lambda: constant,
            lambda: f"coalesce({column}, {constant})",
            lambda: f"nullif({column}, {constant})",
            lambda: f"if({self.predicate(columns, outer, depth)}, {column}, {constant})",
        )

    def scalar_subquery(self, outer, depth, kind):
        if self.chance(0.6):
            return f"({self.select([kind], outer, depth, one_row=True)})"
        if self.chance(0.5):
            return f"({self.select([kind], outer, depth)} {self.total_order([1])} LIMIT 1)"
        alias = self.alias()
        item = self.value(named(alias, COLUMNS), outer, depth, kind)
        table = self.rng.choice(list(TABLE_ROWS))
        key = self.column(outer, [], INT)
        return f"(SELECT {item} FROM {table} {alias} WHERE {alias}.k = {key})"

    def predicate(self, columns, outer, depth):
        kind = self.kind(columns)
        column = self.column(columns, outer, kind)
        negation = "NOT " if self.chance(0.4) else ""
        if depth > 0 and self.chance(0.4):
            visible = columns + outer if self.chance(0.8) else []
            quantified = f"{self.rng.choice(COMPARISONS)} {self.rng.choice(['ANY', 'ALL'])}"
            return self.pick(
                lambda: f"({negation}EXISTS ({self.query([kind], visible, depth - 1)}))",
                lambda: f"({column} {negation}IN ({self.query([kind], visible, depth - 1)}))",
                lambda: f"({column} {quantified} ({self.query([kind], visible, depth - 1)}))",
                lambda: self.compare(
                    column, self.scalar_subquery(columns + outer, depth - 1, kind)
                ),
            )

        def simple():
            own = self.kind(columns)
            return self.compare(self.column(columns, outer, own), self.constant(own))

        return self.pick(
            simple,
            simple,
            lambda: self.compare(column, self.value(columns, outer, 0, kind)),
            lambda: f"({column} IS {negation}NULL)",
            lambda: f"({column} {negation}IN ({self.constant(kind)}, {self.constant(kind)}))",
            lambda: f"({negation}({self.predicate(columns, outer, depth)} OR {simple()}))",
            lambda: "({0} AND {1} OR {0} AND {2})".format(simple(), simple(), simple()),
            lambda: f"({simple()} AND {simple()} OR {simple()} AND {simple()})",
        )
