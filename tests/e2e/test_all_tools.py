"""The rules that every tool keeps: options, exit statuses, output, and names of any bytes."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from harness import analyze, command, run, scan, show, write, write_parquet

# The operands that make each tool do its job on the table t.
JOBS = {
    "analyze": ["t", "--full"],
    "ctas": ["CREATE TABLE new AS SELECT * FROM t"],
    "drop": ["t"],
    "scan": ["t", "--limit", "1"],
    "show": ["t"],
}
each_tool = pytest.mark.parametrize("tool", JOBS)


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "t" / "0.csv", "Price,at\n1.5,2024-01-31T13:05:00Z\n1234.25,\n")
    analyze("t")


@each_tool
def test_help_and_version_do_nothing_else(tool):
    assert run(tool, *JOBS[tool], "-h").stdout.startswith(f"Usage: ms-{tool} ")
    assert run(tool, *JOBS[tool], "--version").stdout.startswith(f"ms-{tool} (metastore-tools) ")
    assert os.listdir() == ["t"] and len(show("snapshots", "t")) == 1


@each_tool
def test_usage_errors_name_the_flag(tool):
    for args, words in [
        (["--jsno"], "did you mean --json"),
        (["--jso"], "did you mean --json"),
        (["--json=1"], "--json takes no value"),
        (["-version"], "did you mean --version"),
        (["-Z"], "unknown option -Z"),
        (["-é"], "unknown option -é"),
        (["--store"], "--store needs a value"),
        (["--store", ""], "--store needs a value"),
        (["-j", "0"], "--jobs takes"),
        (["-j", "-1"], "--jobs takes"),
    ]:
        result = run(tool, *JOBS[tool], *args, status=2)
        assert result.stdout == "" and result.stderr.startswith(f"ms-{tool}: ")
        assert words in result.stderr
    assert f"ms-{tool} --help" in run(tool, status=2).stderr


@each_tool
def test_quiet_leaves_only_what_was_asked_for(tool):
    result = run(tool, "-q", *JOBS[tool])
    assert result.stderr == "" and bool(result.stdout) == (tool in ("scan", "show"))


@each_tool
def test_json_and_options_after_operands(tool):
    env = os.environ | {"POSIXLY_CORRECT": "1"}
    assert isinstance(json.loads(run(tool, *JOBS[tool], "-qj1", "--json", env=env).stdout), dict)


@each_tool
def test_a_missing_root_is_named(tool):
    shutil.rmtree("t")
    result = run(tool, *JOBS[tool], status=1)
    assert result.stdout == "" and result.stderr.startswith(f"ms-{tool}: t: ")
    assert os.listdir() == []


@each_tool
@pytest.mark.parametrize("style", [[], ["--json"], ["--help"]], ids="".join)
@pytest.mark.parametrize("full", [True, False], ids=["full", "closed"])
def test_a_failed_write_is_an_error_and_a_closed_pipe_is_quiet(tool, style, full):
    reader, writer = os.pipe()
    os.close(reader)
    with open("/dev/full", "wb") as device:
        result = subprocess.run(
            command(tool, *JOBS[tool], *style),
            stdout=device if full else writer,
            stderr=subprocess.PIPE,
            text=True,
            check=False,
        )
    os.close(writer)
    committed = tool in ("analyze", "drop", "ctas") and style != ["--help"]
    rest = "; the work is committed, and only its report is lost" if committed else ""
    message = f"ms-{tool}: cannot write to standard output: No space left on device{rest}\n"
    assert (result.returncode, result.stderr) == ((1, message) if full else (-signal.SIGPIPE, ""))


def test_closed_streams_do_no_harm():
    write(Path("t/1.csv"), 'Price\n"cut')
    line = command("analyze", "t", "--on-bad-file", "skip")
    result = subprocess.run(["sh", "-c", '"$@" <&- >&- 2>&-', "-", *line], check=False)
    assert result.returncode == 1 and len(show("snapshots", "t")) == 2
    assert show("verify", "t") == []


def test_ms_store_stands_for_the_flag():
    env = os.environ | {"MS_STORE": "s"}
    shutil.rmtree("t/_metastore")
    run("analyze", "t", env=env)
    run("ctas", *JOBS["ctas"], env=env)
    assert os.listdir("t") == ["0.csv"] and "_metastore" not in os.listdir("new")
    assert [row["table_name"] for row in show("tables", ".", "--store", "s")] == ["new", "t"]
    run("scan", "--require-fresh", "t", env=env)
    run("show", "t", "--store", "other", env=env, status=1)
    run("drop", "t", env=env)
    run("show", "t", env=env, status=1)


def test_names_and_keywords_match_in_any_case():
    analyze("t", "--columns", "PRICE", "--stats", "Summary", "--format", "CSV")
    assert show("COLUMNS", "t", "--columns", "price", "-o", "Column_Name,MAX_VAL") == [
        {"column_name": "Price", "max_val": "1234.25"}
    ]
    run("ctas", "--format", "JSON", "create table new as select PRICE from t where price < 2")
    assert scan("new", "--columns", "pRICE", "--where", "price is not null") == [{"Price": 1.5}]


@pytest.mark.parametrize("root", ["t/", "./t", "t/.", "link", "../here/t"])
def test_json_does_not_depend_on_how_the_root_is_spelled(tmp_path, root):
    def results(root):
        flags = [["analyze"], ["analyze", "--check"], ["scan", "--files"], ["scan", "--explain"]]
        flags += [["scan", "--columns", "fqn,at,price"], ["show"], ["drop", "--keep", "9"]]
        return [run(*line, "--json", root).stdout for line in flags]

    os.mkdir("here")
    os.rename("t", "here/t")
    os.chdir("here")
    os.symlink("t", "link")
    analyze("t", "--keep", "9")
    assert results(root) == results(tmp_path / "here" / "t")


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_names_may_hold_any_bytes(tmp_path, suffix):
    def printable(tool, *args, **options):
        result = run(tool, *args, **options)
        assert (result.stdout + result.stderr).replace("\n", "").isprintable()
        return result

    odd = os.fsdecode(b"\n\x1b[2J\xff")
    shown, in_json = r"\n\x1b[2J\xff", "\n\x1b[2J\\xff"
    root, store = tmp_path / f"t{odd}", ["--store", f"s{odd}"]
    file = root / f"d{odd}" / f"k=v{odd}" / f"f{odd}.{suffix}"
    plain = write(tmp_path / "f", "n\n7\n")
    if suffix == "parquet":
        write_parquet(plain, {"n": [7]})
    write(file, plain.read_bytes())

    assert f"f{shown}" in printable("analyze", "--check", root, status=3).stdout
    assert f"t{shown}: committed" in printable("analyze", root).stdout
    assert analyze(root)["changed"] is False
    assert show("files", root)[0]["path"] == f"d{in_json}/k=v{in_json}/f{in_json}.{suffix}"
    assert f"v{shown}" in printable("scan", "--require-fresh", root).stdout
    assert run("scan", "--files", "-0", root).stdout == f"{file}\0"
    row = {"dir0": f"d{in_json}", "k": f"v{in_json}", "n": 7}
    assert scan(root) == [row]

    statement = f"CREATE TABLE `c{odd}` PARTITION BY (k) AS SELECT * FROM `{root}`"
    printable("ctas", "--layout", "hive", statement)
    assert scan(f"c{odd}", "--require-fresh") == [row]

    tasks = run("analyze", "--plan", root, *store).stdout
    results = run("analyze", "--map", input=tasks).stdout
    assert analyze(root, "--commit", *store, input=results)["files_read"] == 0
    assert show("tables", ".", *store)[0]["table_name"] == f"t{in_json}"

    write(file.with_name(f"bad{odd}.{suffix}"), 'n\n"cut')
    assert f"bad{shown}" in printable("analyze", root, "--on-bad-file", "skip", status=4).stderr
    assert analyze(root, status=4)["changed"] is False
    assert f"bad{shown}" in printable("show", root).stdout
    printable("show", "verify", root)

    assert analyze(file)["num_rows"] == 1
    printable("drop", "--purge", root, file)
    assert os.listdir(root) == [f"d{odd}"] and len(os.listdir(file.parent)) == 2
