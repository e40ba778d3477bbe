"""Catalogs whose rules come from Apache Ranger's own engine, or from a user's Java class."""

import datetime
import hashlib
import itertools
import shutil
import subprocess
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.access.ranger_admin import DORIS_LEVELS, RangerAdmin, doris_definition, hive_definition
from tests.access.shop import User
from tools.java_host import QUICK_START, missing_programs
from tools.minio import sql_properties
from tools.places import TARN
from tools.server import Server

FACTORY = "org.apache.doris.catalog.authorizer.ranger.{}.Ranger{}AccessControllerFactory"
HIVE, DORIS = FACTORY.format("hive", "Hive"), FACTORY.format("doris", "Doris")
OWN = "access_controller.properties."
NAMES = (f"lake{number}" for number in itertools.count())
TABLES = {
    "shop/items": {"id": [1, 2], "name": ["pen", "ink"]},
    "shop/orders": {
        "id": [1, 2],
        "region": ["east", "west"],
        "card": ["Ab12-3456", "Cd78-9012"],
        "day": [datetime.date(2024, 5, 6)] * 2,
    },
    "hr/staff": {"id": [7]},
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    if missing := missing_programs():
        pytest.skip(f"needs {', '.join(missing)}")
    folder = tmp_path_factory.mktemp("controllers")
    for name, columns in TABLES.items():
        (folder / "lake" / name).mkdir(parents=True)
        pq.write_table(pa.table(columns), folder / "lake" / name / "data.parquet")
    classes, source = folder / "classes", Path(__file__).parent / "controllers" / "OneRole.java"
    javac = ["javac", *(f"-J{option}" for option in QUICK_START), "-proc:none"]
    subprocess.run([*javac, "-cp", f"{TARN.parent}/java/*", "-d", classes, source], check=True)
    (folder / "drivers").mkdir()
    shutil.move(shutil.make_archive(classes, "zip", classes), folder / "drivers" / "own.jar")
    return folder


@pytest.fixture(scope="module")
def server(folder):
    """Tests share it, since each new one would start Java again."""
    java = {"JAVA_TOOL_OPTIONS": " ".join(QUICK_START)}
    with Server(folder, "--jdbc-drivers-dir=drivers", environment=java) as running:
        with User(running, "root") as root:
            root.script(
                "CREATE ROLE staff;\nCREATE USER clerk DEFAULT ROLE staff;\nCREATE USER other"
            )
            # In such a catalog, it counts for nothing.
            root("GRANT ALL ON *.*.* TO other")
        yield running


@pytest.fixture
def root(log_in):
    return log_in("root")


@pytest.fixture
def admin():
    with RangerAdmin() as running:
        yield running


@pytest.fixture
def create(root, folder):
    """Makes a catalog over TABLES, and gives its name."""
    made = []

    def run(properties, name=None):
        name = name or next(NAMES)
        files = {"type": "files", "warehouse": f"{folder}/lake"}
        root(f"CREATE CATALOG {name} PROPERTIES ({sql_properties(files | properties)})")
        made.append(name)
        return name

    yield run
    for name in made:
        root(f"DROP CATALOG {name}")


def ranger(admin, factory=HIVE, kind="hive"):
    settings = {
        "service.name": "sales",
        "policy.rest.url": admin.url,
        "policy.pollIntervalMs": "100",
    }
    return {"access_controller.class": factory, f"{OWN}ranger.service.name": kind} | {
        f"{OWN}ranger.plugin.{kind}.{name}": value for name, value in settings.items()
    }


def policy(
    resource, items="policyItems", access="select", to=None, levels=DORIS_LEVELS[1:], **more
):
    """`resource` is as in "shop.orders.*"."""
    names = zip(levels, resource.split("."), strict=False)
    item = {
        "accesses": [{"type": access, "isAllowed": True}],
        **(to or {"users": ["clerk"]}),
        **more,
    }
    return {
        "policyType": {"dataMaskPolicyItems": 1, "rowFilterPolicyItems": 2}.get(items, 0),
        "resources": {level: {"values": [name]} for level, name in names},
        items: [item],
    }


def row_filter(table, condition, **options):
    return policy(table, "rowFilterPolicyItems", rowFilterInfo={"filterExpr": condition}, **options)


def mask(column, kind, expression=None, **options):
    info = {"dataMaskType": kind, "valueExpr": expression}
    return policy(column, "dataMaskPolicyItems", dataMaskInfo=info, **options)


def test_ranger_enforces_a_deny_a_row_filter_and_a_mask(admin, create, root, log_in):
    policies = [
        policy("shop.*.*"),
        policy("shop.items.*", "denyPolicyItems"),
        policy("shop.orders.day", "denyPolicyItems"),
        row_filter("shop.orders", "region = 'east'"),
        mask("shop.orders.card", "MASK_SHOW_LAST_4"),
    ]
    admin.publish("sales", hive_definition(), policies)
    lake = create(ranger(admin))
    clerk, other = log_in("clerk", database=f"{lake}.shop"), log_in("other")
    assert clerk("SELECT id, card FROM orders") == [(1, "xxxx-3456")]
    assert clerk("SELECT id FROM orders WHERE card LIKE 'Ab%'") == []
    assert clerk.column("DESC orders") == ["id", "region", "card"]
    assert set(clerk.column("SHOW DATABASES")) - {"information_schema"} == {"shop"}
    for sql in [
        "SELECT count(*) FROM items",
        "SELECT day FROM orders",
        "SELECT * FROM hr.staff",
        "SHOW COLUMN STATS orders",
        "DROP TABLE orders",
    ]:
        assert clerk.is_denied(sql), sql
    assert other.is_denied(f"SELECT id FROM {lake}.shop.orders")
    assert root.column(f"SELECT card FROM {lake}.shop.orders") == TABLES["shop/orders"]["card"]
    assert "no effect" in root.failure(f"GRANT SELECT ON {lake}.*.* TO clerk")[1]


def test_each_of_rangers_masks(admin, create, log_in, eventually):
    admin.publish("sales", hive_definition(), [policy("shop.*.*")])
    clerk = log_in("clerk", database=f"{create(ranger(admin))}.shop")
    clerk("SET enable_sql_cache = true")
    for column, kind, expression, shown in [
        ("card", "MASK", None, "Xxnn-nnnn"),
        ("card", "MASK_SHOW_FIRST_4", None, "Ab12-xxxx"),
        ("card", "MASK_HASH", None, hashlib.sha256(b"Ab12-3456").hexdigest()),
        ("card", "MASK_NULL", None, None),
        ("card", "MASK_NONE", None, "Ab12-3456"),
        ("card", "CUSTOM", "concat(region, length({col}))", "east9"),
        ("card", "CUSTOM", "", None),
        ("day", "MASK_DATE_SHOW_YEAR", None, datetime.date(2024, 1, 1)),
    ]:
        masks = [mask(f"shop.orders.{column}", kind, expression)]
        admin.publish("sales", hive_definition(), [policy("shop.*.*"), *masks])
        sql = f"SELECT {column} FROM orders WHERE id = 1"
        eventually(lambda sql=sql, shown=shown: clerk(sql) == [(shown,)])


def test_policies_find_users_by_groups_and_by_both_kinds_of_role(admin, create, log_in):
    admin.groups = {"clerk": ["sellers"]}
    admin.roles = [{"name": "outsiders", "groups": [{"name": "sellers"}]}]
    policies = [
        policy("shop.*.*", to={"roles": ["staff"]}),
        policy("hr.*.*", to={"groups": ["sellers"]}),
        policy("shop.orders.*", "denyPolicyItems", to={"roles": ["outsiders"]}),
    ]
    admin.publish("sales", hive_definition(), policies)
    lake, clerk = create(ranger(admin)), log_in("clerk")
    assert [
        t for t in TABLES if clerk.is_denied(f"SELECT * FROM {lake}.{t.replace('/', '.')}")
    ] == ["shop/orders"]


@pytest.mark.parametrize("is_reachable", [True, False])
def test_without_policies_it_denies(admin, create, log_in, eventually, is_reachable):
    if is_reachable:
        admin.publish("sales", hive_definition(), [])
    lake = create(ranger(admin))
    clerk, sql = log_in("clerk"), f"SELECT * FROM {lake}.hr.staff"
    assert clerk.is_denied(sql)
    assert log_in("other").is_denied(sql)
    assert lake not in str(clerk("SHOW CATALOGS"))
    admin.publish("sales", hive_definition(), [policy("*.*.*")])
    eventually(lambda: not clerk.is_denied(sql))


def test_a_doris_service_with_its_settings_in_a_file(admin, create, folder, log_in):
    doris = {"access": "SELECT", "levels": DORIS_LEVELS}
    policies = [
        policy("main.shop", **doris),
        policy("main.shop.items", "denyPolicyItems", **doris),
        row_filter("main.shop.orders", "id = 2", **doris),
        mask("main.shop.orders.card", "MASK_SHOW_FIRST_4", **doris),
    ]
    admin.publish("sales", doris_definition(), policies)
    settings = "".join(
        f"<property><name>ranger.plugin.doris.{name}</name><value>{value}</value></property>"
        for name, value in {"service.name": "sales", "policy.rest.url": admin.url}.items()
    )
    file = folder / "drivers" / "ranger-doris-security.xml"
    file.write_text(f"<configuration>{settings}</configuration>")
    create({"access_controller.class": DORIS}, "main")
    clerk = log_in("clerk", database="main.shop")
    assert clerk("SELECT id, card FROM orders") == [(2, "Cd78*")]
    assert clerk.is_denied("SELECT * FROM items")
    assert clerk.is_denied("SELECT * FROM hr.staff")


def test_a_users_own_class_decides(create, root, log_in):
    own = {"access_controller.class": "controllers.OneRole", "access_controller.jar": "own.jar"}
    lake = create(own | {f"{OWN}roleName": "staff"})
    clerk, items = log_in("clerk"), f"SELECT * FROM {lake}.shop.items"
    assert clerk(items) == [(2, "INK")]
    assert clerk.is_denied(f"SELECT * FROM {lake}.hr.staff")
    assert log_in("other").is_denied(items)
    root("CREATE USER unlucky DEFAULT ROLE staff")
    assert "no directory for 127.0.0.1" in log_in("unlucky").failure(items)[1]
    assert [row[1] for row in log_in("unlucky")("SHOW CATALOGS")] == ["internal"]
    root(f"ALTER CATALOG {lake} SET PROPERTIES ('{OWN}roleName' = 'nobody')")
    assert clerk.is_denied(items)


@pytest.mark.parametrize(
    ("properties", "cause"),
    [
        ({"access_controller.class": "no.Such"}, "access_controller.jar"),
        ({"access_controller.class": "no.Such", "access_controller.jar": "own.jar"}, "no.Such"),
        ({"access_controller.class": "a.B", "access_controller.jar": "../b.jar"}, "leads out"),
        ({"access_controller.klass": HIVE}, "Unknown property"),
        ({"access_controller.class": HIVE}, "policy.rest.url"),
        ({"access_controller.class": HIVE, f"{OWN}ranger.service.name": "../x"}, "a word"),
        (
            {"access_controller.class": HIVE, f"{OWN}ranger.plugin.hive.policy.cache.dir": "x"},
            "ranger-hive-security.xml",
        ),
    ],
)
def test_a_controller_that_cannot_be_made_is_refused(root, folder, properties, cause):
    text = sql_properties({"type": "files", "warehouse": f"{folder}/lake"} | properties)
    assert cause in root.failure(f"CREATE CATALOG bad PROPERTIES ({text})")[1]
    assert "bad" not in str(root("SHOW CATALOGS"))
