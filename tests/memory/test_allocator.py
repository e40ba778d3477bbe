"""What a query has freed goes back to the system."""

import pytest

from tests import sanitizers

GROUPS = 10_000_000


@pytest.mark.skipif(sanitizers.IS_ON, reason="a sanitizer brings its own allocator")
def test_an_idle_server_hands_back_what_a_query_freed(server, query, eventually):
    before = server.resident_bytes()
    source = f"numbers('number' = '{GROUPS}')"
    assert query(f"SELECT count(DISTINCT number) FROM {source}") == [(GROUPS,)]
    # The keys alone took eight bytes each.
    eventually(lambda: server.resident_bytes() < before + 8 * GROUPS)
