"""Runs each libFuzzer program, under ASan and UBSan, on mutations of valid inputs.

By default each makes a few thousand from a fixed seed. TARN_FUZZ_SECONDS runs each for that long
instead, from a random one. An input that fails is saved in build/address.
"""

import itertools
import json
import os
import random
import subprocess
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pytest

from tests.files import random_avro, test_orc, test_random_files
from tests.files.random_tables import (
    FLAT_TYPES,
    random_nested_array,
    random_nested_type,
    random_table,
)
from tools.places import CORPUS, FUZZERS, ROOT

NAMES = sorted(
    path.stem.removesuffix("_fuzzer") for path in Path(__file__).parent.glob("*_fuzzer.*")
)
LARGEST_INPUT = 16_000
TEXT_TYPES = [kind for kind in test_orc.LEAVES if kind != pa.binary()]


def small_tables(rng, flat_types, leaves):
    for kind in flat_types * 2:
        yield random_table(rng, [kind], rng.choice([9, 150]))
    for _ in range(20):
        table = random_table(rng, [random_nested_type(rng, leaves)], 12, random_nested_array)
        yield pa.table({"c0": test_orc.with_null_fields(table["c0"].combine_chunks())})


def parquet_seeds(rng, scratch):
    for table in small_tables(rng, FLAT_TYPES, test_orc.LEAVES):
        test_random_files.write_with_pyarrow(rng, table, scratch)
        yield scratch.read_bytes()
    yield from (path.read_bytes() for path in sorted(CORPUS.glob("parquet/*.parquet")))


def orc_seeds(rng, scratch):
    for table in small_tables(rng, test_orc.TYPES, test_orc.LEAVES):
        test_orc.write(rng, table, scratch)
        yield scratch.read_bytes()
    yield from (path.read_bytes() for path in sorted(CORPUS.glob("orc/*.orc")))


def also_compressed(texts):
    codecs = itertools.cycle(["gzip", "bz2", "zstd", "lz4"])
    for text, codec in zip(texts, codecs, strict=False):
        yield text
        sink = pa.BufferOutputStream()
        with pa.CompressedOutputStream(sink, codec) as stream:
            stream.write(text)
        yield sink.getvalue().to_pybytes()


def csv_seeds(rng, scratch):
    def text():
        table = random_table(rng, rng.sample(TEXT_TYPES, 3), 8)
        pyarrow.csv.write_csv(
            table, scratch, pyarrow.csv.WriteOptions(delimiter=rng.choice(",;\t"))
        )
        return scratch.read_bytes()

    yield 'Report\r\n\r\nday;sum\r\n31.01.2024;1.234,5\r\n01.02.2024;"7"\r\n'.encode("utf-8-sig")
    yield from also_compressed(text() for _ in range(20))


def json_seeds(rng, scratch):
    def text():
        kinds = [random_nested_type(rng, TEXT_TYPES), rng.choice(TEXT_TYPES)]
        rows = random_table(rng, kinds, 4, random_nested_array).to_pylist()
        lines = [json.dumps(row, default=str) for row in rows]
        return ("\n".join(lines) if rng.random() < 0.5 else f"[{','.join(lines)}]").encode()

    return also_compressed(text() for _ in range(20))


def hive_seeds(rng, scratch):
    for _ in range(10):
        number = rng.randrange(-(10**9), 10**9)
        yield f"AQID,{number}:1.5/2024-01-31 10:00:00.5|/;7,{number}.25,a\\,b\r\n,,\n".encode()
        yield f'"a""b", "{number}:2e3",1,"x\\"y"\n'.encode()
        row = {"c1": {number: [{"c0": 1.5, "c1": "2024-01-31 10:00:00"}, None]}, "C3": "é\n"}
        yield json.dumps(row).encode()


def avro_seeds(rng, scratch):
    for codec in random_avro.CODECS + ["null"] * 30:
        maker = random_avro.SchemaMaker(rng)
        yield random_avro.random_container(rng, [maker.leaf(), maker.nested(2)], 6, codec)


def sql_seeds(rng, scratch):
    for path in sorted(ROOT.glob("tests/sql/**/*.test")):
        records = [record.split("\n----")[0] for record in path.read_text().split("\n\n")]
        for record in rng.sample(records, min(len(records), 15)):
            lines = [line for line in record.splitlines() if not line.startswith("#")]
            yield "\n".join(lines[1:]).encode()


SEEDS = {
    "parquet": parquet_seeds,
    "orc": orc_seeds,
    "csv": csv_seeds,
    "json": json_seeds,
    "hive": hive_seeds,
    "avro": avro_seeds,
    "sql": sql_seeds,
}


@pytest.mark.parametrize("name", NAMES)
def test_no_crash_hang_or_runaway_allocation(name, tmp_path):
    inputs = tmp_path / "inputs"
    inputs.mkdir()
    for number, seed in enumerate(SEEDS[name](random.Random(name), tmp_path / "scratch")):
        if len(seed) <= LARGEST_INPUT:
            (inputs / str(number)).write_bytes(seed)
    assert len(list(inputs.iterdir())) >= 10
    seconds = os.environ.get("TARN_FUZZ_SECONDS")
    options = [
        *([f"-max_total_time={seconds}"] if seconds else ["-runs=3000", "-seed=1"]),
        *(f"-max_len={LARGEST_INPUT}", "-timeout=20", "-malloc_limit_mb=512", "-verbosity=0"),
        *("-print_final_stats=1", f"-artifact_prefix={FUZZERS}/{name}-"),
    ]
    program = FUZZERS / f"{name}_fuzzer"
    strict = {**os.environ, "ASAN_OPTIONS": "", "UBSAN_OPTIONS": "halt_on_error=1"}
    assert subprocess.run([program, *options, inputs], env=strict, check=False).returncode == 0
