"""A store that an earlier release wrote opens whole, and can be refreshed."""

import os

import pytest
from harness import SOURCE, analyze, columns, peer, run, scan, show, write, write_parquet
from refresh_support import assert_as_fresh, counts
from store_support import iceberg_rows, tree, unneeded

MTIME = 1_700_000_000


@pytest.fixture
def shop(tmp_path):
    for name, content in tree(SOURCE / "tests" / "stores" / "format-1").items():
        os.utime(write(tmp_path / name, content), (MTIME, MTIME))
    return tmp_path


def summary(column):
    return tuple(column[key] for key in ("num_nulls", "min_val", "max_val", "ndv"))


def test_every_snapshot_opens_without_the_data(shop):
    sales = shop / "sales"
    for path in sales.glob("batch=*/*.parquet"):
        path.unlink()
    run("show", "verify", sales)
    history = [(s["snapshot"], s["num_rows"], s["pinned"]) for s in show("snapshots", sales)]
    assert history == [(1, 30, True), (3, 60, False), (4, 60, False)]
    assert show("tables", sales)[0]["table_name"] == "sold"
    now = columns(sales)
    assert {name: summary(column) for name, column in now.items() if name != "note"} == {
        "batch": (0, "1", "2", 2),
        "id": (0, "0", "59", 60),
        "qty": (9, "0", "4", 5),
        "price": (0, "-1.00", "8.99", 60),
        "weight": (0, "0.25", "14.75", 55),
        "paid": (0, "false", "true", 2),
        "day": (0, "2024-01-01", "2024-02-29", 60),
        "at": (0, "2024-01-01T00:00:00Z", "2024-01-03T11:59:00Z", 60),
        "key": (0, "0000", "3b00", 60),
        "ship": (0, None, None, None),
        "ship.city": (0, "Lima", "Oslo", 2),
        "ship.zone": (0, "0", "2", 3),
        "tags": (7, None, None, None),
    }
    assert now["weight"]["num_nans"] == 6 and not now["note"]["bounds_exact"]
    assert summary(columns(sales, "--snapshot", 1)["id"]) == (0, "0", "29", 30)
    assert [group["num_rows"] for group in show("row-groups", sales)] == [15, 15, 20, 10]
    low, middle, high = show("histogram", sales, "--columns", "id", "--buckets", 2)[0]["bounds"]
    assert (int(low), int(high)) == (0, 59) and int(middle) in (29, 30)
    assert run("scan", sales, "--assume-fresh", "--count", "--where", "id >= 15").stdout == "45\n"


def test_its_statistics_are_still_fresh_and_right(shop):
    sales = shop / "sales"
    run("analyze", "--check", sales)
    assert not analyze(sales)["changed"]
    assert_as_fresh(sales)


def test_a_refresh_builds_on_its_sketches(shop):
    sales = shop / "sales"
    rows = peer("pyarrow.parquet").ParquetFile(sales / "batch=2" / "c.parquet").read()
    write_parquet(sales / "batch=3" / "d.parquet", rows)
    assert counts(analyze(sales)) == (1, 0, 0, 1)
    assert_as_fresh(sales)
    assert sorted(row["id"] for row in iceberg_rows(sales)) == sorted([*range(60), *range(50, 60)])
    assert [s["snapshot"] for s in show("snapshots", sales)] == [1, 4, 5]
    run("show", "verify", sales)
    assert unneeded(sales) == []


def test_its_options_schema_and_skips_still_hold(shop):
    visits = shop / "visits"
    run("show", "verify", visits)
    assert not analyze(visits, status=4)["changed"]
    write(visits / "south" / "bad.csv", "id;zip;day;score\n;00501;02.03.2024;NA\n")
    assert counts(analyze(visits))[3] == 1
    assert scan(visits, "--where", "id < 0") == [
        {"dir0": "south", "id": -1, "day": "2024-03-02", "zip": "00501", "score": None}
    ]
    schema = "id INT NOT NULL DEFAULT '-1', day DATE FORMAT 'dd.MM.yyyy'"
    assert_as_fresh(visits, "--schema", schema, "--null", "NA", "--ndv-bits", 4)
