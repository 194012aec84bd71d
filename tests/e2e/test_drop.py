"""ms-drop: all of a table's metadata, its detail statistics, or some of its history."""

import json
import shutil

import pytest
from harness import analyze, columns, run, show, write, write_parquet
from store_support import newest, tree, unneeded, versions


def drop(*args):
    return json.loads(run("drop", "--json", *args).stdout)


def history(root):
    return [(row["snapshot"], row["operation"], row["pinned"]) for row in show("snapshots", root)]


def data_of(root):
    return {name: content for name, content in tree(root).items() if "_metastore" not in name}


@pytest.fixture
def table(tmp_path):
    """Three snapshots, with a file more in each."""
    root = tmp_path / "t"
    for day in 1, 2, 3:
        rows = {"n": [day, 10 * day, None, 7], "s": ["a", "bb", "ccc", None]}
        write_parquet(root / f"d={day}" / "a.parquet", rows, row_group_size=2)
        analyze(root)
    return root


def test_drop_leaves_the_data_and_no_trace_of_it(table):
    before = data_of(table)
    assert drop(table) == {
        "location": str(table),
        "changed": True,
        "snapshot": None,
        "snapshots_kept": 0,
        "snapshots_removed": 3,
    }
    assert data_of(table) == before
    assert versions(table) == {1: False, 2: False, 3: False, 4: True}
    assert unneeded(table) == []
    assert b"ccc" not in b"".join(tree(table / "_metastore").values())
    assert "no metadata" in run("show", table, status=1).stderr


def test_next_analysis_is_a_new_table_that_continues_the_numbering(table):
    analyze(table, "--name", "old", "--pin")
    identity = newest(table)["table-uuid"]
    run("drop", table)
    report = analyze(table)
    assert (report["snapshot"], report["table_name"], report["files_read"]) == (6, "t", 3)
    assert newest(table)["table-uuid"] != identity
    assert history(table) == [(6, "analyze", False)]
    assert [number for number, full in versions(table).items() if full] == [6]


@pytest.mark.parametrize("flags", [[], ["--statistics"], ["--keep", "1"], ["--purge"]])
def test_no_metadata_fails_unless_if_exists(tmp_path, flags):
    write(tmp_path / "t" / "a.csv", "n\n1\n")
    assert "no metadata" in run("drop", *flags, tmp_path / "t", status=1).stderr
    assert "gone" in run("drop", *flags, tmp_path / "gone", status=1).stderr
    for name in "t", "gone":
        assert not drop("--if-exists", *flags, tmp_path / name)["changed"]
    assert sorted(p.name for p in tmp_path.rglob("*")) == ["a.csv", "t"]


def test_second_drop_writes_nothing(table):
    run("drop", table)
    before = tree(table)
    run("drop", table, status=1)
    quiet = run("drop", "-q", "--if-exists", table)
    assert quiet.stdout + quiet.stderr == "" and tree(table) == before


def test_second_drop_finishes_one_that_was_killed(table):
    before = tree(table)
    run("drop", table)
    for name, content in before.items():
        write(table / name, content)
    assert drop(table)["changed"]
    assert unneeded(table) == []


def test_a_failing_root_does_not_stop_the_rest(table, tmp_path):
    result = run("drop", tmp_path / "gone", table, status=1)
    assert "dropped" in result.stdout and "gone" in result.stderr


@pytest.mark.parametrize("dropped", [False, True])
def test_purge_leaves_only_the_data(table, dropped):
    before = data_of(table)
    if dropped:
        run("drop", table)
    assert drop("--purge", table)["changed"]
    assert not (table / "_metastore").exists() and tree(table) == before
    assert analyze(table)["snapshot"] == 1


@pytest.mark.parametrize("name", ["notes.txt", "metadata/notes.txt", "sketches/1.avro"])
def test_purge_spares_files_that_are_not_ours(table, name):
    write(table / "_metastore" / name, "mine")
    assert "stays" in run("drop", "--purge", table, status=1).stderr
    assert tree(table / "_metastore") == {name: b"mine"}


def test_purge_elsewhere_spares_other_tables_and_the_directory_itself(tmp_path):
    store = ["--store", tmp_path / "s"]
    for name in "t", "t/sub", "u":
        write(tmp_path / name / "a.csv", "n\n1\n")
        analyze(tmp_path / name, *store)
    run("drop", "--purge", *store, tmp_path / "t")
    assert [row["table_name"] for row in show("tables", tmp_path, *store)] == ["sub", "u"]
    shutil.rmtree(tmp_path / "u")
    run("drop", "--purge", *store, tmp_path / "t" / "sub", tmp_path / "u")
    assert list((tmp_path / "s").iterdir()) == []


def test_store_of_a_bare_file_can_be_purged_after_the_file(tmp_path):
    path = write(tmp_path / "a.csv", "n\n1\n")
    analyze(path)
    path.unlink()
    run("drop", "--purge", path)
    assert list(tmp_path.iterdir()) == []


def test_statistics_leaves_what_a_summary_analysis_gives(table, tmp_path):
    fresh = ["--store", tmp_path / "fresh"]
    analyze(table, "--stats", "summary", *fresh)
    assert columns(table)["n"]["ndv"] == 7
    assert drop("--statistics", table)["snapshot"] == 4
    for view in (
        ["columns"],
        ["options"],
        ["files", "--columns", "n,s"],
        ["row-groups", "--columns", "s"],
    ):
        assert show(view[0], table, *view[1:]) == show(view[0], table, *view[1:], *fresh)
    assert history(table)[-1] == (4, "drop-statistics", False)
    assert "statistics" not in newest(table)
    assert columns(table, "--snapshot", "3")["n"]["ndv"] == 7
    assert not analyze(table)["changed"]
    assert not drop("--statistics", table)["changed"]
    analyze(table, "--stats", "detail")
    assert columns(table)["n"]["ndv"] == 7


def test_statistics_with_keep_frees_every_sketch(table):
    run("drop", "--statistics", "--keep", "1", table)
    assert not [name for name in tree(table) if "sketches" in name or name.endswith(".puffin")]
    run("show", "verify", table)


def test_keep_shortens_the_history_once_and_changes_nothing_else(table):
    before = columns(table), show("files", table), show("options", table), show("histogram", table)
    assert not drop("--keep", "3", table)["changed"]
    report = drop("--keep", "2", table)
    assert (report["snapshot"], report["snapshots_kept"], report["snapshots_removed"]) == (4, 2, 2)
    assert history(table) == [(3, "analyze", False), (4, "retain", False)]
    after = columns(table), show("files", table), show("options", table), show("histogram", table)
    assert after == before and unneeded(table) == []
    assert newest(table)["statistics"][0]["snapshot-id"] == 4
    write_parquet(table / "d=4" / "a.parquet", {"n": [1]})
    assert analyze(table)["files_read"] == 1
    assert len(history(table)) == 3


def test_partial_drops_leave_a_stale_table_stale(table):
    shutil.rmtree(table / "d=1")
    run("drop", "--statistics", "--keep", "1", table)
    assert show("tables", table)[0]["num_rows"] == 12
    run("analyze", "--check", table, status=3)


def test_pinned_snapshot_stays_until_it_is_unpinned(table):
    pinned = analyze(table, "--pin")["snapshot"]
    for day in 4, 5:
        write_parquet(table / f"d={day}" / "a.parquet", {"n": [1]})
        analyze(table)
    run("drop", "--keep", "1", table)
    assert history(table) == [(pinned, "retain", True), (7, "retain", False)]
    assert len(show("files", table, "--snapshot", pinned)) == 3
    assert not drop("--unpin", "7", table)["changed"]
    assert "no snapshot 2" in run("drop", "--unpin", "2", table, status=1).stderr
    run("drop", "--unpin", pinned, table)
    assert history(table)[0] == (pinned, "retain", False)
    run("drop", "--keep", "1", table)
    assert history(table) == [(9, "retain", False)] and unneeded(table) == []


@pytest.mark.parametrize(
    "flags", [["--keep", "0"], ["--unpin", "0"], ["--keep", "x"], ["--purge", "--statistics"]]
)
def test_bad_usage_changes_nothing(table, flags):
    before = tree(table)
    assert flags[0] in run("drop", *flags, table, status=2).stderr
    assert tree(table) == before
