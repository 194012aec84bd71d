"""--plan, --map and --commit give what a local analysis gives, whatever befalls their lines."""

import json
import random
import shlex
import subprocess

import pytest
from harness import TOOLS, analyze, columns, peer, program, run, show, write, write_parquet
from refresh_support import assert_as_fresh, counts, csv, state


def plan(root, *args):
    return run("analyze", "--plan", root, "--task-size", 1, *args).stdout.splitlines(True)


def work(tasks):
    return run("analyze", "--map", input="".join(tasks)).stdout.splitlines(True)


def commit(root, results, *args, **options):
    return analyze(root, "--commit", *args, input="".join(results), **options)


@pytest.fixture
def table(tmp_path):
    for number in range(6):
        rows = {"n": range(number * 50, number * 50 + 90), "s": [f"é{i % 40}" for i in range(90)]}
        write_parquet(tmp_path / f"d={number // 2}" / f"{number}.parquet", rows, row_group_size=40)
    return tmp_path


def test_the_first_two_steps_write_nothing_and_the_last_reads_nothing(table):
    before = state(table)
    tasks = plan(table)
    results = work(tasks)
    assert state(table) == before
    assert len(tasks) == 6 and not any("\t" in task for task in tasks)
    assert all(line.isascii() and line.count("\t") == 1 for line in results)
    assert counts(commit(table, results)) == (6, 0, 0, 0)
    assert_as_fresh(table)


def test_a_later_plan_holds_only_what_changed(table):
    analyze(table)
    assert plan(table) == []
    assert not commit(table, [])["changed"]
    write_parquet(table / "d=3" / "new.parquet", {"n": [-1], "t": [1.5]})
    tasks = plan(table)
    assert len(tasks) == 1
    assert counts(commit(table, work(tasks))) == (1, 0, 0, 0)
    assert_as_fresh(table)


def test_task_size_gathers_files(table):
    size = max(path.stat().st_size for path in table.rglob("*.parquet"))
    assert len(plan(table, "--task-size", 2 * size)) == 3
    assert len(run("analyze", "--plan", table).stdout.splitlines()) == 1


@pytest.mark.parametrize("seed", range(3))
def test_results_may_be_shuffled_repeated_and_lost(table, seed):
    chance = random.Random(seed)
    tasks = plan(table)
    results = work(chance.choices(tasks, k=8))
    chance.shuffle(results)
    assert commit(table, results)["files_read"] == 6 - len(set(results))
    assert_as_fresh(table)


def test_the_order_of_results_changes_no_histogram(table, tmp_path_factory):
    results, seen = work(plan(table)), []
    for order in (results, results[::-1]):
        store = ("--store", tmp_path_factory.mktemp("store"))
        commit(table, order, *store)
        seen.append(show("histogram", table, *store))
    assert seen[0] == seen[1]


def test_results_of_overlapping_plans_count_each_file_once(table):
    results = work(plan(table)[1:4]) + work(plan(table, "--task-size", "5k"))
    assert commit(table, results)["num_rows"] == 540
    assert_as_fresh(table)


def test_outdated_results_are_ignored(table):
    results = work(plan(table))
    write_parquet(table / "d=0" / "0.parquet", {"n": [-5]})
    write_parquet(table / "d=0" / "late.parquet", {"n": [-6]})
    (table / "d=2" / "5.parquet").unlink()
    assert counts(commit(table, results)) == (6, 0, 0, 2)
    assert_as_fresh(table)


def test_files_may_change_or_go_before_their_task_runs(table):
    tasks = plan(table)
    write_parquet(table / "d=0" / "0.parquet", {"n": [-5]})
    (table / "d=2" / "5.parquet").unlink()
    assert commit(table, work(tasks))["num_rows"] == 361
    assert_as_fresh(table)


def test_another_writer_may_commit_in_between(table):
    results = work(plan(table))
    analyze(table)
    assert not commit(table, results)["changed"]
    write_parquet(table / "a.parquet", {"n": [-1]})
    results = work(plan(table))
    write_parquet(table / "b.parquet", {"n": [-2]})
    analyze(table)
    write_parquet(table / "c.parquet", {"n": [-3]})
    assert counts(commit(table, results)) == (1, 0, 0, 1)
    assert_as_fresh(table)


def test_tasks_may_infer_different_types(tmp_path):
    for name, cell in {"a": "1", "b": "1.5", "c": "007", "d": ""}.items():
        csv(tmp_path / f"{name}.csv", [f"{cell},1"], "x,y")
    assert commit(tmp_path, work(plan(tmp_path)))["files_read"] == 2
    assert columns(tmp_path)["x"]["data_type"] == "CHARACTER VARYING"
    assert_as_fresh(tmp_path)


def test_tasks_carry_their_options_and_schema_file(tmp_path):
    write(tmp_path / "a.csv", "1;NA\n2;b\n")
    write(tmp_path / ".drill.schema", "n INT, s VARCHAR")
    options = ("--no-header", "--null", "NA", "--ndv-bits", 8)
    results = work(plan(tmp_path, *options))
    assert (
        "other options" in run("analyze", "--commit", tmp_path, input=results[0], status=2).stderr
    )
    assert commit(tmp_path, results, *options)["files_read"] == 0
    assert columns(tmp_path)["s"]["num_nulls"] == 1
    assert_as_fresh(tmp_path, *options)


def test_results_for_another_table_are_refused(table):
    results = "".join(work(plan(table)))
    error = run("analyze", "--commit", table / "d=0", input=results, status=2).stderr
    assert "another table" in error


def test_a_bad_file_is_judged_by_the_commit(table):
    write(table / "bad.parquet", "junk")
    results = work(plan(table))
    error = run("analyze", "--commit", table, input="".join(results), status=1).stderr
    assert "bad.parquet: " in error
    report = commit(table, results, "--on-bad-file", "skip", status=4)
    assert (report["num_files"], report["files_read"]) == (6, 1)


@pytest.mark.parametrize(
    ("harm", "words"),
    [
        (lambda line: line[:-9] + "\n", "damaged"),
        (lambda line: line[:40] + ("A" if line[40] != "A" else "B") + line[41:], "damaged"),
        (lambda line: line.replace("ms1", "ms2", 1), "another release"),
        (lambda line: "WARN something\n", "not a"),
    ],
)
@pytest.mark.parametrize("step", ["--map", "--commit"])
def test_a_damaged_line_is_an_error(table, step, harm, words):
    lines = plan(table) if step == "--map" else work(plan(table))
    lines[2] = harm(lines[2])
    args = [step] if step == "--map" else [step, table]
    error = run("analyze", *args, input="".join(lines), status=1).stderr
    assert "standard input:3: " in error and words in error
    assert not (table / "_metastore").exists()


def test_hadoop_streaming_gets_offsets_counters_and_status(table):
    tasks = [f"{number * 100}\t{task}" for number, task in enumerate(plan(table))]
    mapped = run("analyze", "--map", input="".join(tasks))
    totals = {}
    for line in mapped.stderr.splitlines():
        if not line.startswith("reporter:status:"):
            name, amount = line.removeprefix("reporter:counter:metastore,").split(",")
            totals[name] = totals.get(name, 0) + int(amount)
    size = sum(path.stat().st_size for path in table.rglob("*.parquet"))
    assert totals == {"files_read": 6, "rows_read": 540, "bytes_read": size}
    assert "reporter:status:" in mapped.stderr
    assert commit(table, sorted(mapped.stdout.splitlines(True)))["files_read"] == 0


def test_results_are_a_small_fraction_of_the_data(tmp_path):
    numbers = peer("numpy").random.default_rng(1).integers(0, 2**60, 2_000_000)
    path = write_parquet(tmp_path / "a.parquet", {"n": numbers})
    assert len("".join(work(plan(tmp_path)))) < path.stat().st_size / 50


def test_a_tasks_small_files_share_one_result(tmp_path):
    for number in range(200):
        csv(tmp_path / f"{number}.csv", [number])
    assert len(work(plan(tmp_path, "--task-size", "1M"))) == 1


def test_gnu_parallel_runs_the_pipeline(table):
    tool, root = shlex.quote(str(TOOLS / "ms-analyze")), shlex.quote(str(table))
    pipeline = (
        f"{tool} --plan {root} --task-size 1 |"
        f" {program('parallel')} --will-cite --pipe -N1 -q {tool} --map -q -j1 |"
        f" {tool} --commit {root} --json"
    )
    result = subprocess.run(
        ["bash", "-o", "pipefail", "-c", pipeline], capture_output=True, check=True
    )
    assert counts(json.loads(result.stdout)) == (6, 0, 0, 0)
    assert_as_fresh(table)
