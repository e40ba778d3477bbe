"""What a person does in the console."""

import csv
import http.server
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.parquet as pq
import pymysql
import pytest

from tools.server import HOST

MARKUP = "<img src=x onerror=alert(1)>"


def test_logging_in_and_out(visitor, query, expect):
    query("CREATE USER clerk IDENTIFIED BY 'sésame'")
    page = visitor.page
    visitor.log_in("clerk", "wrong")
    expect(page.get_by_role("alert")).to_contain_text("Access denied for user 'clerk'")
    visitor.log_in("clerk", "sésame")
    visitor.run("SELECT * FROM shop.items")
    expect(page.get_by_role("alert")).to_contain_text("Error 1142")
    expect(page.get_by_role("button", name="shop", exact=True)).to_have_count(0)

    page.reload()
    expect(visitor.editor).to_have_text("SELECT * FROM shop.items")
    assert "same" not in page.evaluate("JSON.stringify([sessionStorage, localStorage])")
    query("ALTER USER clerk IDENTIFIED BY 'other'")
    visitor.go("Queries")
    expect(page.get_by_text("Your login has ended")).to_be_visible()
    visitor.log_in("clerk", "other")
    visitor.press("Log out")
    expect(page.get_by_label("Password")).to_be_visible()
    assert page.evaluate("sessionStorage.length") == 0


def test_values_are_exact_and_stay_text(console, expect):
    decimal = "-12345678901234567890.123456789"
    console.run(
        f"SELECT 9007199254740993 AS `{MARKUP}`, CAST('{decimal}' AS DECIMAL(38, 9)) AS d, "
        f"""'{MARKUP}' AS m, NULL AS n, '=1+"é"' AS f"""
    )
    expect(console.cells).to_have_text(["9007199254740993", decimal, MARKUP, "NULL", '=1+"é"'])
    with console.page.expect_download() as download:
        console.press("Save as CSV")
    with download.value.path().open(encoding="utf-8-sig", newline="") as saved:
        assert list(csv.reader(saved)) == [
            [MARKUP, "d", "m", "n", "f"],
            ["9007199254740993", decimal, MARKUP, "", '\'=1+"é"'],
        ]
    console.press("Plan")
    expect(console.output.get_by_role("button", name=MARKUP)).to_be_visible()
    console.go("Queries")
    expect(console.page.get_by_role("link", name=MARKUP)).to_be_visible()
    expect(console.page.locator("main img")).to_have_count(0)


def test_the_statement_at_the_cursor_runs_and_a_long_result_scrolls(console, expect):
    console.write("SELECT 'a;b';\nSELECT number FROM numbers('number' = '50000') ORDER BY 1; ")
    console.editor.press("Control+Enter")
    expect(console.output.get_by_role("status")).to_contain_text("The first 10,000 rows")
    console.output.locator(".grid").evaluate("grid => grid.scrollTo(0, grid.scrollHeight)")
    expect(console.cells.last).to_have_text("9999")
    assert console.cells.count() < 100
    console.editor.press("Control+Home")
    console.editor.press("Control+Enter")
    expect(console.cells).to_have_text(["a;b"])


def test_statements_end_where_the_server_ends_them(console, expect):
    for script, answer in [
        ("SELECT 1 /* rows of in/*.csv */ + 1;", "2"),
        ("SELECT 5--3;\n+ 1", "6"),
        ("SELECT 0; SELECT 'it\\';s' `a;b` # ;\n; -- the end", "it';s"),
    ]:
        console.write(script)
        console.editor.press("Control+Enter")
        expect(console.cells).to_have_text([answer])


def test_the_tree_follows_the_catalog(console, expect):
    console.press("shop")
    console.press("items")
    expect(console.page.get_by_role("button", name="unit price decimal(8,2)")).to_be_visible()
    console.press("Preview items")
    expect(console.cells).to_have_count(9)
    console.run("USE shop; CREATE VIEW dear AS SELECT name FROM items WHERE `unit price` > 5")
    expect(console.page.get_by_role("button", name="dear", exact=True)).to_be_visible()
    console.run("SELECT * FROM dear")
    expect(console.cells).to_have_text(["ink"])


def test_completion_knows_keywords_names_and_functions(console, expect):
    chosen = console.page.get_by_role("option", selected=True)
    for before, typed, label, after in [
        ("", "sele", "SELECT", "SELECT"),
        ("SELECT ", "unix_times", "unix_timestamp", "SELECT unix_timestamp"),
        ("SELECT * FROM ", "sho", "shop", "SELECT * FROM shop"),
        ("SELECT * FROM shop", ".it", "items", "SELECT * FROM shop.items"),
        (
            "FROM shop.items i WHERE ",
            "i.uni",
            "unit price",
            "FROM shop.items i WHERE i.`unit price`",
        ),
    ]:
        console.write(before)
        console.editor.press_sequentially(typed)
        expect(chosen).to_contain_text(label)
        chosen.click()
        expect(console.editor).to_have_text(after)


def test_a_chart_is_drawn_to_scale(console, expect):
    console.run("SELECT name, `unit price` FROM shop.items ORDER BY id")
    console.press("Chart")
    bars = console.output.locator("rect")
    expect(bars).to_have_text([re.compile(t, re.S) for t in ["pen.*2.00", "ink.*8.00", "-4.00"]])
    pen, ink, nameless = (bar.bounding_box() for bar in bars.all())
    assert ink["height"] == pytest.approx(4 * pen["height"], abs=1)
    assert nameless["y"] == pytest.approx(pen["y"] + pen["height"], abs=1)
    console.press("Lines")
    expect(console.output.locator("circle")).to_have_count(3)


def test_the_plan_shows_time_rows_and_pruning(console, expect, tmp_path):
    pq.write_table(pa.table({"n": range(1000)}), tmp_path / "n.parquet", row_group_size=100)
    console.run("SELECT n FROM 'n.parquet' WHERE n >= 750 UNION ALL SELECT id FROM shop.items")
    console.press("Plan")
    union = console.output.get_by_role("button", name=re.compile("^UnionAll"))
    scan = console.output.get_by_role("button", name=re.compile("^Scan.*parquet"))
    expect(scan).to_contain_text(re.compile(r"250 rows[\d.]+ [µm]?s.*7 row groups pruned"))
    assert union.bounding_box()["y"] < scan.bounding_box()["y"]
    scan.click()
    expect(console.page.get_by_role("complementary", name="Operator")).to_contain_text("n >= 750")


def test_cancelling_its_own_query_and_another_clients(console, query, endless_query, expect):
    console.write(endless_query)
    console.editor.press("Control+Enter")
    console.page.keyboard.press("Alt+2")
    rows = console.page.get_by_role("row").filter(has_text="numbers")
    expect(rows).to_contain_text(["running"])
    console.go("Editor")
    console.editor.press("Control+.")
    expect(console.page.get_by_role("alert")).to_contain_text("cancelled")
    console.go("Queries")
    expect(rows).to_contain_text(["cancelled"])
    with ThreadPoolExecutor() as pool:
        outcome = pool.submit(query, endless_query)
        console.press("Cancel")
        with pytest.raises(pymysql.OperationalError, match="1317"):
            outcome.result()
    rows.first.get_by_role("link").click()
    expect(console.page.get_by_text("Estimates only")).to_be_visible()


def test_loads_nodes_and_the_theme(console, server, expect):
    page = console.page
    console.go("Loads")
    expect(page.get_by_text("No loads yet")).to_be_visible()
    server.stream_load("shop/items", f"4\tnib\t1\n{MARKUP}".encode(), max_filter_ratio="0.5")
    expect(page.get_by_role("row").last).to_contain_text(re.compile("finished.*shop.items"))
    console.press("1")
    expect(page.get_by_role("row").last).to_contain_text(MARKUP)
    console.go("Nodes")
    expect(page.get_by_role("article")).to_contain_text([f"MySQL port{server.port}", "Workers"])
    console.press("Switch between light and dark")
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_another_sites_page_can_neither_call_the_server_nor_frame_it(browser, server, query):
    class Site(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(f'<iframe src="http://{address}/"></iframe>'.encode())

    address = f"{HOST}:{server.http_port}"
    send = """sql => fetch('http://%s/api/query',
        {method: 'POST', body: sql, mode: 'no-cors', credentials: 'include'}).catch(() => {})"""
    # The browser holds root's login, as after it has opened a load's ErrorURL.
    login = {"username": "root", "password": ""}
    with (
        http.server.ThreadingHTTPServer((HOST, 0), Site) as site,
        browser.new_context(http_credentials=login) as context,
    ):
        threading.Thread(target=site.serve_forever, args=[0.05]).start()
        try:
            page = context.new_page()
            page.goto(f"http://{address}/")
            page.evaluate(send % address, "CREATE DATABASE by_own_page")
            page.goto(f"http://{HOST}:{site.server_port}/")
            page.evaluate(send % address, "CREATE DATABASE by_other_page")
            assert page.frames[1].url.startswith("chrome-error:")
        finally:
            site.shutdown()
    assert [name for (name,) in query("SHOW DATABASES LIKE 'by%'")] == ["by_own_page"]


def test_the_licences_of_what_is_bundled_are_served(server):
    notices = server.http("GET", "/console/licenses.txt").body.decode()
    for words in [
        "@codemirror/view",
        "preact",
        "Permission is hereby granted",
        "Open Font License",
    ]:
        assert words in notices
