"""The part of `./dev test --sanitize` that runs in pytest: a sanitizer's report fails a test.

Reports go to files, since few tests read a server's log. One that a shared server wrote is laid on
the test that was running, and so is a leak, which is found only when the server ends.
"""

import os
import resource
from pathlib import Path

import pytest

from tools.places import BUILD, TESTED_BUILD

IS_ON = TESTED_BUILD != BUILD
FINDS_RACES = TESTED_BUILD.name == "thread"
LIBRARY_LEAKS = Path(__file__).parent / "library_leaks.txt"
# Those in which several threads work on the same things, but for the longest.
CONCURRENT = (
    *("caches/test_partition_cache.py", "caches/test_result_cache.py", "cluster/", "export/"),
    *("flight/", "http/", "jobs/", "loads/", "memory/test_limits.py", "memory/test_page_cache.py"),
    *("mpp/test_faults.py", "mpp/test_stopping.py", "mpp/test_views.py", "mpp/test_writes.py"),
    *("mysql/", "network/", "postgres/", "remote/", "statistics/test_jobs.py", "tables/", "unit/"),
    *("views/test_kills.py", "views/test_refresh.py", "views/test_synchronous.py"),
)


def pytest_collection_modifyitems(config, items):
    """Another suite runs under TSan only if it is asked for by itself."""
    concurrent = [one for one in items if one.nodeid.removeprefix("tests/").startswith(CONCURRENT)]
    if FINDS_RACES and concurrent:
        items[:] = concurrent


def options_for(folder):
    """The environment in which a program writes its reports there."""
    common = f"log_path={folder}/report:exitcode=0:handle_abort=1:allocator_may_return_null=1"
    return {
        "ASAN_OPTIONS": common,
        "LSAN_OPTIONS": f"suppressions={LIBRARY_LEAKS}:print_suppressions=0",
        "UBSAN_OPTIONS": f"{common}:print_stacktrace=1",
        # TSan cannot see how gRPC and Arrow synchronize. This also hides what memcpy() touches.
        "TSAN_OPTIONS": f"{common}:ignore_noninstrumented_modules=1",
    }


def take_reports(folder):
    reports = sorted(folder.iterdir())
    text = "\n".join(report.read_text(errors="replace").lstrip("\0") for report in reports)
    for report in reports:
        # A process that still runs has it open, and writes on at the same position.
        report.write_text("")
    return text.strip()


@pytest.fixture(scope="session", autouse=IS_ON)
def sanitizer_reports(tmp_path_factory):
    """The folder for them. It is set up before the session's servers, and checked after them."""
    folder = tmp_path_factory.mktemp("sanitizer")
    os.environ.update(options_for(folder))
    # Frames are several times their usual size.
    resource.setrlimit(
        resource.RLIMIT_STACK, (64 << 20, resource.getrlimit(resource.RLIMIT_STACK)[1])
    )
    yield folder
    if text := take_reports(folder):
        pytest.fail(text, pytrace=False)


@pytest.fixture(autouse=IS_ON)
def no_sanitizer_report(sanitizer_reports):
    yield
    if text := take_reports(sanitizer_reports):
        pytest.fail(text, pytrace=False)
