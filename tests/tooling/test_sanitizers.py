"""With the options that the suites run under, each sanitizer's report is found."""

import subprocess

import pytest

from tests.sanitizers import options_for, take_reports

FAULTS = """
#include <pthread.h>
#include <stdlib.h>

int shared;
void* count(void* unused) { ++shared; return unused; }
void* leak(void* unused) { return malloc(8) ? unused : NULL; }

int main(int words, char** arguments) {
  pthread_t thread;
  pthread_create(&thread, NULL, arguments[1][0] == 'l' ? leak : count, NULL);
  ++shared;
  pthread_join(thread, NULL);
  char* bytes = calloc(1, 1);
  shared = arguments[1][0] == 'h' ? bytes[words] : words + 0x7fffffff;
  free(bytes);
}
"""


@pytest.mark.parametrize(
    ("sanitizer", "report"),
    [
        ("address,undefined", "heap-buffer-overflow"),
        ("address,undefined", "signed integer overflow"),
        ("address,undefined", "leaked in 1 allocation"),
        ("thread", "data race"),
    ],
)
def test_a_fault_is_reported(sanitizer, report, tmp_path):
    program, reports = tmp_path / "faults", tmp_path / "reports"
    reports.mkdir()
    compiler = ["x86_64-conda-linux-gnu-clang", f"-fsanitize={sanitizer}", "-xc", "-"]
    subprocess.run([*compiler, "-o", program], input=FAULTS, text=True, check=True)
    subprocess.run([program, report], env=options_for(reports), check=False)
    assert report in take_reports(reports)
    assert take_reports(reports) == ""
