"""The store of a Parquet table, as PyIceberg and two Avro readers find it."""

import datetime as dt
import json
import shutil
import struct
import subprocess
import uuid
from decimal import Decimal

import pytest
from harness import analyze, peer, program, run, show, write, write_parquet
from store_support import iceberg, iceberg_rows, newest, records, version_path

pa = peer("pyarrow")
pq = peer("pyarrow.parquet")

MOMENT = dt.datetime(2024, 2, 29, 13, 5, 0, 900)
# Each type, with a smaller and a larger value.
ORDERED = {
    "bool": (pa.bool_(), False, True),
    "int8": (pa.int8(), -128, 127),
    "int32": (pa.int32(), -(2**31), 2**31 - 1),
    "int64": (pa.int64(), -(2**63), 2**63 - 1),
    "uint16": (pa.uint16(), 1, 65535),
    "uint32": (pa.uint32(), 1, 2**31 - 1),
    "uint64": (pa.uint64(), 1, 2**63 - 1),
    "float": (pa.float32(), -1.5, 2.25),
    "double": (pa.float64(), -1e300, 1e-300),
    "decimal": (pa.decimal128(9, 2), Decimal("-1.29"), Decimal("1.28")),
    "wide": (pa.decimal128(38, 0), Decimal(-(10**27)), Decimal(10**27)),
    "text": (pa.string(), "xa", "xü"),
    "long_text": (pa.string(), "a" * 127 + "€€", "b" * 127 + "€€"),
    "binary": (pa.binary(), b"\x00\x01", b"\xff"),
    "fixed": (pa.binary(2), b"\x7f\x00", b"\x80\x00"),
    "date": (pa.date32(), dt.date(1969, 12, 31), dt.date(2024, 1, 31)),
    "time": (pa.time64("us"), dt.time(0, 0, 1), dt.time(23, 59, 59, 999999)),
    "millis": (pa.timestamp("ms"), dt.datetime(1960, 1, 1), dt.datetime(2024, 1, 1)),
    "micros": (pa.timestamp("us"), dt.datetime(1960, 1, 1), MOMENT),
    "utc": (
        pa.timestamp("us", "UTC"),
        dt.datetime(1960, 1, 1, tzinfo=dt.UTC),
        MOMENT.replace(tzinfo=dt.UTC),
    ),
}
NESTED = {
    "point": pa.array([{"x": 1, "in": {"y": "a"}}, None]),
    "list": pa.array([[1, None], None]),
    "map": pa.array([[("k", [1.5])], []], pa.map_(pa.string(), pa.list_(pa.float64()))),
    "structs": pa.array([[{"a": 1}], []]),
    "a name, with.dots": pa.array([1, 2]),
}


def kept_files(root, condition):
    tasks = iceberg(root).scan(row_filter=condition).plan_files()
    return sorted(task.file.file_path.removeprefix(f"{root}/") for task in tasks)


def field_ids(root):
    schema = iceberg(root).schema()
    return {name: schema.find_field(name).field_id for name in schema.column_names}


def verdict(root):
    (table,) = show("tables", root)
    return table["iceberg_readable"], json.dumps(table["iceberg_notes"], ensure_ascii=False)


def with_ids(**ids):
    fields = [
        pa.field(n, pa.int64(), metadata={"PARQUET:field_id": str(i)}) for n, i in ids.items()
    ]
    return pa.table({name: [number] for name, number in ids.items()}, pa.schema(fields))


@pytest.fixture(scope="module")
def typed(tmp_path_factory):
    """Every type: its smaller value in low.parquet and its larger in high.parquet."""
    root = tmp_path_factory.mktemp("typed")
    for name, side in ("low", 1), ("high", 2):
        flat = {key: pa.array([row[side], None], row[0]) for key, row in ORDERED.items()}
        write_parquet(root / f"{name}.parquet", flat | NESTED, row_group_size=1)
    analyze(root)
    return root


def test_rows_are_those_that_pyarrow_reads(typed):
    assert verdict(typed) == (True, "[]")
    assert iceberg_rows(typed) == pq.read_table(typed).to_pylist()


@pytest.mark.parametrize("name", ORDERED)
def test_bounds_prune_files(typed, name):
    expressions = peer("pyiceberg.expressions")
    _, low, high = ORDERED[name]
    assert kept_files(typed, expressions.EqualTo(name, low)) == ["low.parquet"]
    assert kept_files(typed, expressions.EqualTo(name, high)) == ["high.parquet"]


def test_counts_and_split_offsets_are_the_footers(typed):
    ids = field_ids(typed)
    for task in iceberg(typed).scan().plan_files():
        file, footer = task.file, pq.read_metadata(task.file.file_path)
        starts = [footer.row_group(i).column(0).data_page_offset for i in range(2)]
        assert (file.record_count, file.split_offsets) == (2, starts)
        for name in "int32", "point.in.y":
            assert (file.value_counts[ids[name]], file.null_value_counts[ids[name]]) == (2, 1)


def test_nulls_nans_and_zeros_are_never_pruned_away(tmp_path):
    for name, values in ("nan", [7.0, float("nan")]), ("zero", [0.0]), ("null", [None]):
        write_parquet(tmp_path / f"{name}.parquet", {"x": pa.array(values, pa.float64())})
    analyze(tmp_path)
    assert kept_files(tmp_path, "x IS NAN") == ["nan.parquet"]
    assert kept_files(tmp_path, "x IS NULL") == ["null.parquet"]
    assert "zero.parquet" in kept_files(tmp_path, "x = -0.0")


def test_nanosecond_bounds_are_rounded_outward(tmp_path):
    write_parquet(tmp_path / "a.parquet", {"t": pa.array([-1500, 2500], pa.timestamp("ns"))})
    analyze(tmp_path)
    (task,) = iceberg(tmp_path).scan().plan_files()
    bounds = task.file.lower_bounds[1] + task.file.upper_bounds[1]
    assert struct.unpack("<qq", bounds) == (-2, 3)
    readable, notes = verdict(tmp_path)
    assert readable and "microseconds" in notes


def test_directories_are_identity_partitions(tmp_path):
    paths = [
        "n=1/day=2024-01-31/the city=x%2Fy/extra/a.parquet",
        "n=2/day=2024-02-01/the city=Köln/a.parquet",
        "n=__HIVE_DEFAULT_PARTITION__/day=2024-02-01/the city=50%/a.parquet",
    ]
    for number, path in enumerate(paths):
        write_parquet(tmp_path / path, {"v": [number]})
    analyze(tmp_path)
    assert verdict(tmp_path) == (True, "[]")
    assert [tuple(row.values()) for row in iceberg_rows(tmp_path)] == [
        (1, dt.date(2024, 1, 31), "x/y", "extra", 0),
        (2, dt.date(2024, 2, 1), "Köln", None, 1),
        (None, dt.date(2024, 2, 1), "50%", None, 2),
    ]
    assert kept_files(tmp_path, "n = 2") == paths[1:2]
    assert kept_files(tmp_path, "n IS NULL") == paths[2:]
    assert kept_files(tmp_path, "day < '2024-02-01'") == paths[:1]
    assert kept_files(tmp_path, "dir3 = 'extra'") == paths[:1]


def test_directories_prune_whole_manifests_without_column_statistics(tmp_path):
    content = write_parquet(tmp_path / "_a.parquet", {"v": [1]}).read_bytes()
    for number in range(1, 2501):
        write(tmp_path / f"n={1 + number // 500}" / f"{number}.parquet", content)
    analyze(tmp_path, "--no-columns")
    manifests = records(newest(tmp_path)["snapshots"][0]["manifest-list"])
    assert len(manifests) > 1
    # Had PyIceberg to open the first manifest, it would fail.
    (tmp_path / manifests[0]["manifest_path"]).unlink()
    assert kept_files(tmp_path, "n = 6") == ["n=6/2500.parquet"]


def test_a_files_own_column_hides_its_directory(tmp_path):
    write_parquet(tmp_path / "k=1" / "a.parquet", {"k": [5]})
    analyze(tmp_path)
    assert iceberg_rows(tmp_path) == [{"k": 5}] and verdict(tmp_path) == (True, "[]")
    write_parquet(tmp_path / "k=2" / "a.parquet", {"v": [1]})
    analyze(tmp_path)
    assert [row["k"] for row in iceberg_rows(tmp_path)] == [5, None]
    readable, notes = verdict(tmp_path)
    assert not readable and "directory" in notes


def test_a_directory_of_zero_is_noted(tmp_path):
    write_parquet(tmp_path / "hour=0" / "a.parquet", {"v": [1]})
    analyze(tmp_path)
    readable, notes = verdict(tmp_path)
    assert readable and "PyIceberg" in notes
    assert kept_files(tmp_path, "hour = 0") == ["hour=0/a.parquet"]


def test_field_ids_last_as_the_schema_evolves(tmp_path):
    write_parquet(
        tmp_path / "b.parquet", {"n": pa.array([1], "int32"), "s": [{"x": 1}], "old": [1]}
    )
    analyze(tmp_path)
    first = field_ids(tmp_path)

    write_parquet(tmp_path / "a.parquet", {"new": ["z"], "s": [{"w": 2, "x": 3}], "n": [2**40]})
    analyze(tmp_path)
    second = field_ids(tmp_path)
    assert first.items() < second.items() and verdict(tmp_path) == (True, "[]")
    assert iceberg_rows(tmp_path) == [
        {"new": "z", "s": {"w": 2, "x": 3}, "n": 2**40, "old": None},
        {"new": None, "s": {"w": None, "x": 1}, "n": 1, "old": 1},
    ]
    assert kept_files(tmp_path, "n = 1") == ["b.parquet"]
    assert iceberg_rows(tmp_path, snapshot_id=1) == [{"n": 1, "s": {"x": 1}, "old": 1}]

    (tmp_path / "b.parquet").unlink()
    analyze(tmp_path)
    write_parquet(tmp_path / "c.parquet", {"old": ["back"]})
    analyze(tmp_path, "--full")
    last = field_ids(tmp_path)
    assert last.pop("old") > max(second.values()) and last.items() < second.items()
    assert [row["old"] for row in iceberg_rows(tmp_path)] == [None, "back"]


def test_a_retyped_level_gets_a_new_field_and_spec(tmp_path):
    write_parquet(tmp_path / "k=1" / "a.parquet", {"v": [1]})
    analyze(tmp_path)
    before, spec = field_ids(tmp_path), iceberg(tmp_path).spec()
    write_parquet(tmp_path / "k=x" / "a.parquet", {"v": [2]})
    analyze(tmp_path)
    after, new_spec = field_ids(tmp_path), iceberg(tmp_path).spec()
    assert after["v"] == before["v"] and after["k"] > max(before.values())
    assert new_spec.spec_id > spec.spec_id and new_spec.fields[0].field_id > spec.fields[0].field_id
    assert iceberg_rows(tmp_path) == [{"k": "1", "v": 1}, {"k": "x", "v": 2}]
    assert iceberg_rows(version_path(tmp_path, 1)) == [{"k": 1, "v": 1}]


def test_ids_in_the_files_are_adopted_while_they_agree(tmp_path):
    write_parquet(tmp_path / "k=1" / "a.parquet", with_ids(a=2, b=1))
    analyze(tmp_path)
    level = field_ids(tmp_path)["k"]
    write_parquet(tmp_path / "k=1" / "b.parquet", with_ids(c=3, a=2))
    analyze(tmp_path)
    assert field_ids(tmp_path) == {"k": level, "a": 2, "b": 1, "c": 3}
    assert iceberg_rows(tmp_path) == [
        {"k": 1, "a": 2, "b": 1, "c": None},
        {"k": 1, "a": 2, "b": None, "c": 3},
    ]
    assert verdict(tmp_path) == (True, "[]")


def test_names_in_another_case_are_mapped(tmp_path):
    write_parquet(tmp_path / "a.parquet", {"id": [1]})
    write_parquet(tmp_path / "b.parquet", {"ID": [2]})
    analyze(tmp_path)
    assert iceberg_rows(tmp_path) == [{"id": 1}, {"id": 2}]


def x(values, kind=None):
    return {"x": pa.array(values, kind)}


UNREADABLE = {
    "uint32": ([x([3_000_000_000], "uint32")], "unsigned"),
    "uint64": ([x([2**63], "uint64")], "unsigned"),
    "uint64 in a list": ([x([[2**63]], pa.list_(pa.uint64()))], "unsigned"),
    "float16": ([x([1.5], "float16")], "float16"),
    "null type": ([x([None], pa.null())], "null"),
    "time in ms": ([x([1], pa.time32("ms"))], "microseconds"),
    "time in ns": ([x([1], pa.time64("ns"))], "microseconds"),
    "twin names": ([{"x": [1], "X": [2]}], "case"),
    "two ids": ([with_ids(x=1, y=2), with_ids(x=2, y=1)], "field id"),
    "one id twice": ([with_ids(y=1), with_ids(x=1)], "field id"),
    "an id in one file only": ([with_ids(x=5), {"y": [1]}, x([2])], "field id"),
    "int to decimal": ([x([1]), x([Decimal("1.5")])], "widen"),
    "two scales": ([x([Decimal("1.25")]), x([Decimal("1.5")])], "widen"),
}


@pytest.mark.parametrize("case", UNREADABLE)
def test_what_engines_would_misread_is_noted_until_it_goes(tmp_path, case):
    tables, words = UNREADABLE[case]
    paths = [write_parquet(tmp_path / f"{i}.parquet", table) for i, table in enumerate(tables)]
    analyze(tmp_path)
    readable, notes = verdict(tmp_path)
    assert not readable and words in notes and 'column \\"x' in notes.lower()
    for path in paths:
        path.unlink()
    write_parquet(tmp_path / "plain.parquet", x([1]))
    analyze(tmp_path)
    assert verdict(tmp_path) == (True, "[]") and iceberg_rows(tmp_path) == [{"x": 1}]


READABLE = {
    "float to double": [x([1.5], "float32"), x([0.1])],
    "int to long": [x([1], "int16"), x([2**40])],
    "more digits": [x([Decimal("1.5")]), x([Decimal("123456789012345678901.5")])],
    "two units": [x([MOMENT.replace(microsecond=0)], pa.timestamp("ms")), x([MOMENT])],
    "uuid": [x([uuid.UUID(int=2**127).bytes], pa.uuid())],
    "no rows": [x([], "int64"), x([1])],
    "wider elements": [x([[1]], pa.list_(pa.int32())), x([[2**40]])],
}


@pytest.mark.parametrize("case", READABLE)
def test_mixed_files_that_are_called_readable_are(tmp_path, case):
    paths = [write_parquet(tmp_path / f"{i}.parquet", t) for i, t in enumerate(READABLE[case])]
    analyze(tmp_path)
    assert verdict(tmp_path) == (True, "[]")
    assert iceberg_rows(tmp_path) == [row for p in paths for row in pq.read_table(p).to_pylist()]


def test_other_formats_are_not_offered_to_engines(tmp_path):
    write(tmp_path / "a.csv", "n\n1\n")
    analyze(tmp_path)
    readable, notes = verdict(tmp_path)
    assert not readable and "Parquet" in notes


def test_engines_are_kept_from_writing_and_deleting(typed):
    properties = iceberg(typed).properties
    assert properties["gc.enabled"] == "false"
    assert properties["write.data.path"] == properties["write.metadata.path"] == "/dev/null/ro"


def test_every_kind_of_commit_leaves_a_readable_table(tmp_path):
    for number in 1, 2:
        write_parquet(tmp_path / f"k={number}" / "a.parquet", x([number]))
        analyze(tmp_path)
    rows = iceberg_rows(tmp_path)
    for flags in ["--keep", "1"], ["--statistics"]:
        run("drop", *flags, tmp_path)
        assert iceberg_rows(tmp_path) == rows and kept_files(tmp_path, "x > 1") == ["k=2/a.parquet"]
    for number in 1, 2:
        shutil.rmtree(tmp_path / f"k={number}")
    analyze(tmp_path, "--allow-empty")
    assert iceberg_rows(tmp_path) == []
    run("drop", tmp_path)
    assert iceberg(tmp_path).current_snapshot() is None


def test_bare_file_and_store_elsewhere(tmp_path):
    path = write_parquet(tmp_path / "a b.parquet", x([1]))
    for store in [], ["--store", tmp_path / "s"]:
        analyze(path, *store)
        assert iceberg_rows(show("tables", path, *store)[0]["metadata_file"]) == [{"x": 1}]


@pytest.mark.parametrize("commit", [["analyze", "--relocate"], ["drop", "--keep", "1"]])
def test_a_moved_table_is_readable_again_after_a_commit(tmp_path, commit):
    for number in 1, 2:
        write_parquet(tmp_path / "old" / f"k={number}" / "a.parquet", x([number]))
        analyze(tmp_path / "old")
    before = iceberg_rows(tmp_path / "old"), field_ids(tmp_path / "old")
    root = (tmp_path / "old").rename(tmp_path / "new")
    assert not analyze(root)["changed"]
    readable, notes = verdict(root)
    assert not readable and "--relocate" in notes
    run(*commit, root)
    assert verdict(root) == (True, "[]")
    assert (iceberg_rows(root), field_ids(root)) == before
    assert f"{tmp_path}/old" not in json.dumps(newest(root))
    assert not analyze(root, "--relocate")["changed"]


def test_a_moved_store_is_relocated_too(tmp_path):
    root = write_parquet(tmp_path / "t" / "a.parquet", x([1])).parent
    analyze(root, "--store", tmp_path / "old")
    store = ["--store", (tmp_path / "old").rename(tmp_path / "new")]
    assert not show("tables", root, *store)[0]["iceberg_readable"]
    assert analyze(root, "--relocate", *store)["files_read"] == 0
    assert iceberg_rows(show("tables", root, *store)[0]["metadata_file"]) == [{"x": 1}]


def ids_of(schema):
    """The field-id of every field in an Avro schema."""
    if isinstance(schema, list):
        return [number for branch in schema for number in ids_of(branch)]
    if isinstance(schema, str):
        return []
    fields = schema.get("fields", [])
    below = [field["type"] for field in fields] + [schema.get("items", "null")]
    return [field["field-id"] for field in fields] + ids_of(below)


def test_fastavro_and_avrocat_read_every_avro_file(tmp_path, typed):
    levels = "b=true/d=2024-01-31/f=1.5/wide=123456789012345678901/t=2024-01-31T13:05:00/s=x"
    write_parquet(tmp_path / "parquet" / levels / "a.parquet", x([1]))
    write(tmp_path / "csv" / "k=1" / "a.csv", "n\n1\n")
    for name in "parquet", "csv":
        analyze(tmp_path / name)
    paths = [*tmp_path.rglob("*.avro"), *typed.rglob("*.avro")]
    assert len(paths) == 9
    for path in paths:
        with path.open("rb") as file:
            reader = peer("fastavro").reader(file)
            ids, count = ids_of(json.loads(reader.metadata["avro.schema"])), len(list(reader))
        assert count and len(ids) == len(set(ids))
        result = subprocess.run([program("avrocat"), path], capture_output=True, check=True)
        assert (result.stdout.count(b"\n"), result.stderr) == (count, b"")
    assert iceberg_rows(tmp_path / "parquet") == [
        {
            "b": True,
            "d": dt.date(2024, 1, 31),
            "f": 1.5,
            "wide": 123456789012345678901,
            "t": dt.datetime(2024, 1, 31, 13, 5),
            "s": "x",
            "x": 1,
        }
    ]
