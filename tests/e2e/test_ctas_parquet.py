"""The Parquet that ms-ctas writes, as other engines read it.

MS_SEEDS sets how many random tables are tried.
"""

import datetime
import math
import os
import random
import uuid
from decimal import Decimal
from pathlib import Path

import pytest
from ctas_support import bag, check_freshly_analyzed, ctas, data_files, same_rows
from harness import columns, peer, scan, shared, show, write_parquet
from test_parquet import READABLE
from test_parquet_random import SCALARS, maker, random_field, write_randomly

duckdb = peer("duckdb")
pa = peer("pyarrow")
pl = peer("polars")
pq = peer("pyarrow.parquet")
iceberg = peer("pyiceberg.table")

SEEDS = range(int(os.environ.get("MS_SEEDS", "8")))
CODECS = ["snappy", "zstd", "gzip", "none"]
COPY = "CREATE TABLE t AS SELECT * FROM s.parquet"
PARTITION = "CREATE TABLE t PARTITION BY (k) AS SELECT * FROM s.parquet"


@pytest.fixture(autouse=True)
def in_own_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def random_table(rng, scalars=SCALARS):
    fields = [pa.field(f"s{i}", kind) for i, kind in enumerate(scalars)]
    fields += [random_field(rng, f"c{i}", 0) for i in range(8)]
    rows = rng.choice([1, 60, 900, 2500])
    makers = {field.name: maker(rng, field) for field in fields}
    data = {name: [make() for _ in range(rows)] for name, make in makers.items()}
    table = pa.table(data, pa.schema(fields)).append_column("id", pa.array(range(rows)))
    return table.append_column(
        "k", pa.array([rng.choice([7, 8, None]) for _ in range(rows)], "int64")
    )


def comparable(kind):
    """The type in which two readings of a column are compared, whatever unit or width they have."""
    if pa.types.is_struct(kind):
        return pa.struct([(child.name, comparable(child.type)) for child in kind])
    if pa.types.is_map(kind):
        return pa.map_(pa.string(), comparable(kind.item_type))
    if kind.num_fields:
        return pa.list_(comparable(kind.value_type))
    if pa.types.is_integer(kind):
        return pa.decimal128(20, 0)
    if pa.types.is_time(kind):
        return pa.time64("ns")
    return pa.string() if kind == pa.null() else kind


def plain(value):
    """Python has no type for some of Arrow's times."""
    if not value.is_valid:
        return None
    if pa.types.is_struct(value.type):
        return [plain(child) for child in value.values()]
    if value.type.num_fields:
        return [plain(child) for child in value.values]
    return value.value if pa.types.is_temporal(value.type) else repr(value.as_py())


def check_equal(found, expected):
    assert sorted(found.column_names) == sorted(expected.column_names)
    order = sorted(range(len(found)), key=found["id"].to_pylist().__getitem__)
    for field in expected.schema:
        kind = comparable(field.type)
        read = [plain(value) for value in found[field.name].cast(kind)]
        assert [read[i] for i in order] == [plain(v) for v in expected[field.name].cast(kind)], (
            field
        )


@pytest.mark.parametrize("seed", SEEDS)
def test_three_engines_read_what_they_read_in_the_source(seed):
    rng = random.Random(seed)
    write_randomly(rng, Path("s.parquet"), random_table(rng))
    report = ctas(PARTITION, "--compression", CODECS[seed % 4], *rng.choice([[], ["--memory=1M"]]))
    paths = [str(path) for path in data_files("t")]

    source = pq.read_table("s.parquet")
    check_equal(pq.read_table(paths, page_checksum_verification=True), source)
    # Only PyArrow reads every encoding. DuckDB cuts INT96, which is kept, to microseconds.
    int96 = any(leaf.physical_type == "INT96" for leaf in pq.read_metadata("s.parquet").schema)
    write_parquet(Path("plain.parquet"), source, use_deprecated_int96_timestamps=int96)
    polars = pl.read_parquet(paths).to_arrow(compat_level=pl.CompatLevel.oldest())
    check_equal(
        polars, pl.read_parquet("plain.parquet").to_arrow(compat_level=pl.CompatLevel.oldest())
    )
    check_equal(
        *(duckdb.read_parquet(files).to_arrow_table() for files in (paths, "plain.parquet"))
    )
    assert report["files_read"] == 0
    check_freshly_analyzed("t")


@pytest.mark.parametrize("seed", SEEDS)
def test_text_output_keeps_every_type(seed):
    rng = random.Random(seed)
    form = ["csv", "json"][seed % 2]
    table = random_table(rng)
    table = table.select([f.name for f in table.schema if form == "json" or not f.type.num_fields])
    write_parquet(Path("s.parquet"), table)
    assert ctas(PARTITION, "--format", form)["files_read"] == 0
    assert same_rows("t", "s.parquet")
    check_freshly_analyzed("t")


@pytest.mark.parametrize("name", READABLE)
def test_a_public_file_keeps_its_rows(name):
    source = shared(f"parquet-testing/{name}")
    assert ctas(f"CREATE TABLE t AS SELECT * FROM `{source}`")["files_read"] == 0
    assert scan("t") == scan(source)
    pq.read_table("t", page_checksum_verification=True).validate(full=True)


def test_uuids_intervals_half_floats_and_far_int96_times_keep_their_values():
    query = "SELECT uuid '00112233-4455-6677-8899-aabbccddeeff' u, INTERVAL '14 months 3 days 4s' i"
    duckdb.sql(query).write_parquet("a.parquet")
    ctas("CREATE TABLE a AS SELECT * FROM a.parquet")
    assert duckdb.sql("FROM 'a/*.parquet'").fetchall() == duckdb.sql(query).fetchall()

    times = [datetime.datetime(1, 1, 1), datetime.datetime(9999, 12, 31, 1, 2, 3, 4)]
    table = {"h": pa.array([0.5, -65504], pa.float32()).cast(pa.float16()), "t": times}
    write_parquet(Path("s.parquet"), table, use_deprecated_int96_timestamps=True)
    ctas(COPY)
    found = pq.read_table("t", coerce_int96_timestamp_unit="us").to_pydict()
    assert found == {"h": [0.5, -65504], "t": times}


@pytest.mark.parametrize("layout", ["flat", "hive"])
def test_pyiceberg_reads_the_table_through_the_store(layout):
    rows = [
        {
            "id": i,
            "k": ["x/y", "b", None][i % 3],
            "u": 2**64 - 1 - i,
            "d": Decimal(i - 50) / 4,
            "day": datetime.date(2024, 1, 1 + i % 28),
            "at": datetime.datetime(2024, 1, 1, i % 24, tzinfo=datetime.UTC),
            "time": datetime.time(i % 24),
            "key": uuid.UUID(int=i),
            "nothing": None,
            "r": {"a": [i, None], "b": {"c": i / 2}} if i % 5 else None,
            "m": [("p", i)],
        }
        for i in range(100)
    ]
    kinds = {"u": pa.uint64(), "time": pa.time32("ms"), "m": pa.map_(pa.string(), pa.int32())}
    source = {name: pa.array([row[name] for row in rows], kinds.get(name)) for name in rows[0]}
    write_parquet(Path("s.parquet"), source)
    ctas(PARTITION, "--layout", layout)

    (described,) = show("tables", "t")
    assert described["iceberg_readable"], described["iceberg_notes"]
    table = iceberg.StaticTable.from_metadata(described["metadata_file"])
    assert sorted(table.scan().to_arrow().to_pylist(), key=lambda row: row["id"]) == rows
    assert len(list(table.scan(row_filter="k = 'b'").plan_files())) == 1


def test_footers_have_exact_statistics_orders_and_field_ids():
    table = {
        "i": pa.array([3, None, -(2**31)], pa.int32()),
        "u": pa.array([1, 3_000_000_000, None], pa.uint32()),
        "s": ["xa", "xü", "y"],
        "d": pa.array([Decimal("-1.50"), Decimal("2.25"), None], pa.decimal128(30, 2)),
        "b": [True, True, None],
        "zero": [0.0, 0.0, 0.0],
        "nan": [7, math.nan, 7],
        "none": pa.array([None] * 3, pa.int64()),
        "r": [{"x": [5, None, 4]}, None, {"x": []}],
        "long": ["€" * 100, "a" * 200, "b"],
    }
    write_parquet(Path("s.parquet"), table)
    ctas(COPY)
    (path,) = data_files("t")
    group = pq.read_metadata(path).row_group(0)
    # PyArrow shows these bounds only where the footer has a column order.
    found = [group.column(i).statistics for i in range(group.num_columns)]
    assert repr([(s.min, s.max, s.null_count) for s in found[:-1]]) == repr(
        [
            (-(2**31), 3, 1),
            (1, 3_000_000_000, 1),
            ("xa", "y", 0),
            (Decimal("-1.50"), Decimal("2.25"), 1),
            (True, True, 1),
            (-0.0, 0.0, 0),
            (None, None, 0),
            (None, None, 3),
            (4, 5, 3),
        ]
    )
    assert found[-1].min < "a" * 200 and "€" * 100 < found[-1].max and len(found[-1].max) < 100
    exact = f"SELECT min_is_exact, max_is_exact FROM parquet_metadata('{path}')"
    assert duckdb.sql(f"{exact} WHERE column_id IN (2, 9)").fetchall() == [(1, 1), (0, 0)]
    ids = duckdb.sql(f"SELECT field_id FROM parquet_schema('{path}') WHERE field_id > 0").fetchall()
    assert len(set(ids)) == len(table) + 2


@pytest.mark.parametrize("values", [range(1000), [1, 2] * 500], ids=["data", "dictionary"])
def test_a_changed_byte_fails_its_pages_checksum(values):
    write_parquet(Path("s.parquet"), {"x": values})
    ctas(COPY, "--compression", "none")
    (path,) = data_files("t")
    content = bytearray(path.read_bytes())
    content[content.index((2).to_bytes(8, "little"))] ^= 4
    path.write_bytes(content)
    assert pq.read_table(path)["x"].to_pylist() != list(values)
    with pytest.raises(OSError, match="CRC"):
        pq.read_table(path, page_checksum_verification=True)


def test_dictionaries_fall_back_and_row_groups_end():
    rows = 1_200_000
    source = duckdb.sql(
        "SELECT i % 7 AS few, hash(i)::VARCHAR AS distinct_, "
        f"CASE WHEN i < 100000 THEN i % 9 ELSE i END AS late FROM range({rows}) r(i)"
    ).to_arrow_table()
    write_parquet(Path("s.parquet"), source)
    ctas(COPY)
    assert pq.read_table("t").equals(source)
    metadata = pq.read_metadata(*data_files("t"))
    assert metadata.num_row_groups > 1
    few, distinct, late = (metadata.row_group(0).column(i) for i in range(3))
    assert few.has_dictionary_page and not distinct.has_dictionary_page
    assert late.has_dictionary_page and late.data_page_offset - late.dictionary_page_offset < 2**21
    assert columns("t")["few"]["ndv"] == 7
    check_freshly_analyzed("t")


def test_file_size_bounds_the_files():
    source = duckdb.sql(
        "SELECT i % 2 k, hash(i)::VARCHAR h FROM range(100000) r(i)"
    ).to_arrow_table()
    write_parquet(Path("s.parquet"), source)
    ctas(PARTITION, "--file-size", "200k")
    sizes = sorted(path.stat().st_size for path in data_files("t"))
    assert 150 * 1024 < sizes[2] and sizes[-1] <= 200 * 1024
    assert bag(pq.read_table("t").to_pylist()) == bag(source.to_pylist())
    assert [p["num_rows"] for p in show("partitions", "t")] == [50000, 50000]
    check_freshly_analyzed("t")
