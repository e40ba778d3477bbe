"""The project's own checks fail when they should."""

import zipfile
from decimal import Decimal

import pytest

from bench.tpc import answers
from tools import sql_test
from tools.includes import files_read_by, layering_faults
from tools.notices import add_jar_notices
from tools.places import ROOT
from tools.type_names import name_faults


def test_layering_allows_only_what_lies_below(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        "tarn_folder(base)\ntarn_folder(sql base)\ntarn_folder(top sql)\n"
    )
    includes = {
        "top/a.h": "base/x.h",
        "sql/b.h": "top/x.h",
        "sql/c.h": "sql/../top/x.h",
        "new/d.h": "x.h",
    }
    for name, included in includes.items():
        file = tmp_path / "src" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f'#include "{included}"\n')
    faults = layering_faults(tmp_path, sorted(tmp_path.rglob("*.h")))
    assert [fault.split(":")[0] for fault in faults] == [
        "src/new/d.h",
        "src/sql/b.h",
        "src/sql/c.h",
    ]


def test_two_headers_may_share_a_name_only_in_different_namespaces(tmp_path):
    headers = {
        "a.h": "namespace x {\nclass Row;\nstruct Span {\n  struct Row {};\n};",
        "b.h": "namespace x {\nnamespace y {\nstruct Span {};\n}  // namespace y\nclass Row {};",
        "c.h": "namespace x {\nclass Span final : public Row {};",
    }
    for name, text in headers.items():
        (tmp_path / name).write_text(text)
    assert list(name_faults(sorted(tmp_path.iterdir()))) == [
        f"{tmp_path}/c.h: x::Span is also defined in {tmp_path}/a.h"
    ]


def test_a_source_depends_on_headers_that_it_includes_indirectly():
    assert ROOT / "src/base/properties.h" in files_read_by(ROOT / "src/sql/parser.cpp")


@pytest.mark.parametrize(
    ("ours", "theirs", "same"),
    [
        ([(1, Decimal("0.3333"))], [(1, 1 / 3)], True),
        ([(1, Decimal("0.3335"))], [(1, 1 / 3)], False),
        ([(1, Decimal("0.34"))], [(1, Decimal("0.33"))], False),
        ([(1, None)], [(1, 0)], False),
        ([(1, "a")], [(1, "a"), (2, "b")], False),
        ([(1, "b"), (1, "a")], [(1, "a"), (1, "b")], True),
        ([(2, "b"), (1, "a")], [(1, "a"), (2, "b")], False),
        ([(1, Decimal("0.6666")), (1, Decimal("0.3333"))], [(1, 1 / 3), (1, 2 / 3)], True),
        ([(1, "a"), (1, "a"), (1, "b")], [(1, "a"), (1, "b"), (1, "b")], False),
    ],
)
def test_comparing_answers(ours, theirs, same):
    assert (answers.difference(ours, theirs, order=[0]) is None) == same


@pytest.mark.parametrize(
    ("sql", "positions"),
    [
        ("SELECT a, b, c FROM t ORDER BY c DESC, 1 LIMIT 5", [2, 0]),
        ("SELECT x a, t.y AS b, c FROM t ORDER BY y, x", [1, 0]),
        ("SELECT a, 1 + x b, c FROM t ORDER BY x", [0, 1, 2]),
        ("SELECT a, b, c FROM t ORDER BY a + b", [0, 1, 2]),
    ],
)
def test_finding_the_columns_that_order_an_answer(sql, positions):
    assert answers.order_columns(sql, ["a", "b", "c"]) == positions


@pytest.mark.parametrize(
    ("record", "complaint"),
    [
        ("query\nSELECT 1, ''\n----\n2 | (empty)", r"-2 \| \(empty\)\n\+1 \| \(empty\)"),
        ("query\nSELECT 1\n----", r"\+1"),
        ("query\nSELECT @@enable_topn\n----\n1", "SET enable_topn = false"),
        ("query\nSELECT @@batch_size > 3\n----\n1", "SET batch_size = 3"),
        ("statement ok\nSELECT nothing", "failed: 1054"),
        ("statement error 1054\nSELECT 1", "but it succeeded"),
        ("statement error 1054\nSELECT (", "but it failed with: 1064"),
        ("query\nSELECT 1", "needs a line"),
        ("query sorted\nSELECT 1\n----\n1", "flags are"),
        ("statement error\nSELECT 1", "expected 'statement"),
    ],
)
def test_the_sql_runner_reports_a_wrong_record_with_its_line(server, record, complaint):
    with server.connect(conv={}, autocommit=None) as connection:
        runner = sql_test.Runner(connection.cursor())
        with pytest.raises(sql_test.SqlTestError, match=f"(?s)^3: .*{complaint}"):
            runner.run(*sql_test.parse(f"\n# A comment\n{record}\n"))


def test_a_library_without_a_licence_text_stops_the_packaging(tmp_path):
    jar = tmp_path / "unheard-of-1.0.jar"
    with zipfile.ZipFile(jar, "w") as archive:
        archive.writestr("org/LicenseChecker.class", "")
    with pytest.raises(SystemExit, match="unheard-of brings no licence text"):
        add_jar_notices(tmp_path / "notices", jar)
    with zipfile.ZipFile(jar, "a") as archive:
        archive.writestr("META-INF/LICENSE.txt", "Terms")
    add_jar_notices(tmp_path / "notices", jar)
    assert (tmp_path / "notices" / jar.stem / "META-INF/LICENSE.txt").read_text() == "Terms"
