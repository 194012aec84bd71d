"""JSON data files."""

import json

import pytest
from harness import analyze, columns, run, scan, show, write
from text_tables import DUCKDB_COLUMNS, NAMES, check_against_duckdb, random_rows, refusal, summary

TEXT = "CHARACTER VARYING"


def lines(records, **options):
    return "".join(json.dumps(record, default=str, **options) + "\n" for record in records)


SHAPES = {
    "lines": lambda records: lines(records, ensure_ascii=False, separators=(",", ":")),
    "pretty": lambda records: lines(records, indent=1),
    "run-on": lambda records: lines(records).replace("\n", ""),
    "array": lambda records: json.dumps(records, default=str),
    "pretty array": lambda records: json.dumps(records, default=str, indent=1),
}


def random_records(seed, count):
    """Half of the nulls are missing fields."""
    return [
        {name: value for name, value in zip(NAMES, row, strict=True) if value is not None or i % 2}
        for i, row in enumerate(random_rows(seed, count))
    ]


@pytest.mark.parametrize(("seed", "shape"), list(enumerate(SHAPES)))
def test_summaries_equal_duckdbs(tmp_path, seed, shape):
    path = write(tmp_path / "t.json", SHAPES[shape](random_records(seed, 3000)))
    assert analyze(path)["num_rows"] == 3000
    assert show("tables", path)[0]["table_source"] == "JSON"
    check_against_duckdb(path, f"read_json('{path}', columns = {DUCKDB_COLUMNS})")


def test_nested_summaries_equal_duckdbs(tmp_path):
    records = [{"o": r if i % 7 else None} for i, r in enumerate(random_records(7, 3000))]
    path = write(tmp_path / "t.ndjson", lines(records))
    analyze(path)
    struct = ", ".join(f"{name} {kind}" for name, kind in DUCKDB_COLUMNS.items())
    check_against_duckdb(path, f"read_json('{path}', columns = {{o: 'STRUCT({struct})'}})", "o.")
    assert columns(path)["o.day"]["is_nested"]


@pytest.mark.parametrize("shape", ["lines", "pretty", "run-on", "array"])
def test_a_large_file_reads_alike_on_any_threads(tmp_path, shape, monkeypatch):
    text = SHAPES[shape](random_records(9, 5000))
    text = f"[{','.join([text[1:-1]] * 14)}]" if shape == "array" else text * 14
    path = write(tmp_path / "t.json", text)
    assert analyze(path, "-j1")["num_rows"] == 70_000
    alone = columns(path), show("histogram", path)
    monkeypatch.setenv("MS_NO_SIMD", "1")
    analyze(path, "-j5", "--full")
    assert (columns(path), show("histogram", path)) == alone


def test_the_first_fault_of_a_large_file_has_its_line(tmp_path):
    good = '{"a": "some text to fill the line"}\n' * 200_000
    path = write(tmp_path / "t.jsonl", (good + '{"a": tru}\n') * 2)
    assert "t.jsonl:200001: expected a JSON value" in refusal(path, "-j4")


def test_rare_fields_equal_duckdbs(tmp_path):
    rare = iter(random_records(5, 600))
    records = [next(rare) if i % 50 == 7 else {} for i in range(30_000)]
    path = write(tmp_path / "t.json", lines(records))
    analyze(path)
    check_against_duckdb(path, f"read_json('{path}', columns = {DUCKDB_COLUMNS})")
    wanted = [{name: r.get(name) for name in ["large", "words"]} for r in records]
    assert scan(path, "--columns", "large,words") == wanted
    assert scan(path, "--columns", "large,words", "--where", "words > 'a' or large < 0") == [
        r for r in wanted if (r["words"] or "") > "a" or (r["large"] or 0) < 0
    ]
    write(path, "{}\n" * 99 + '{"n": 1}\n{}\n{"n": "x"}\n{"n": 3}\n')
    assert 't.json:102: column "n"' in refusal(path, "--schema", "n INT")


def test_what_comes_late_counts(tmp_path):
    early = '{"quiet": null, "n": 1, "shape": {"x": 1}}\n' * 200_000
    late = '{"quiet": {"deep": [1]}, "n": 1.5, "shape": "round", "new": "2024-01-31"}\n'
    result = summary(write(tmp_path / "t.jsonl", early + late))
    assert result.pop("n")[::3] == ("DOUBLE", "1.5")
    assert result == {
        "quiet": ("STRUCT", 200_000, None, None),
        "quiet.deep": ("ARRAY", 200_000, None, None),
        "shape": (TEXT, 0, "round", '{"x":1}'),
        "new": ("DATE", 200_000, "2024-01-31", "2024-01-31"),
    }


def test_a_field_changes_type_with_a_file_and_back_without_it(tmp_path):
    write(tmp_path / "a.json", '{"v": {"x": 1}}')
    before = summary(tmp_path)
    odd = write(tmp_path / "b.json", '{"v": 7}')
    assert summary(tmp_path) == {"v": (TEXT, 0, "7", '{"x":1}')}
    assert scan(tmp_path) == [{"v": '{"x":1}'}, {"v": "7"}]
    odd.unlink()
    assert summary(tmp_path) == before


def test_rows_come_back_as_they_were_written(tmp_path):
    records = [
        {"": 1, "e": "x", "E": [{"k": [1, None]}, None], "none": {}, "s": "\0\ud7ff😀"},
        {"": None, "e": "", "E": [], "none": None, "s": "007"},
    ]
    path = write(tmp_path / "t.json", lines(records))
    assert scan(path) == records
    analyze(path)
    assert scan(path) == records


def test_numbers_keep_their_digits(tmp_path):
    content = '{"id": 18446744073709551616, "x": NaN}\n{"id": -1, "x": -Infinity}\n'
    path = write(tmp_path / "t.json", content)
    assert summary(path)["id"] == ("DECIMAL", 0, "-1", "18446744073709551616")
    assert columns(path)["x"]["num_nans"] == 1


def test_a_repeated_key_gets_a_note(tmp_path):
    path = write(tmp_path / "t.json", '{"a": 1, "a": 2}')
    assert "the last value counts" in run("analyze", path).stderr
    assert scan(path) == [{"a": 2}]


@pytest.mark.parametrize("between", [0, 100_000])
def test_keys_that_differ_by_case_are_two_columns_however_far_apart(tmp_path, between):
    filler = lines([{"pad": "x" * 100}]) * between
    text = lines([{"id": 1, "o": {"k": 1}}]) + filler + lines([{"ID": 2, "o": {"K": 2}}])
    path = write(tmp_path / "t.json", text)
    asked = ("--columns", "id,ID,o", "--where", "o IS NOT NULL")
    rows = [
        {"id": 1, "ID": None, "o": {"k": 1, "K": None}},
        {"id": None, "ID": 2, "o": {"k": None, "K": 2}},
    ]
    assert scan(path, *asked) == rows
    notes = run("analyze", path).stderr
    assert '"id" and "ID" are two columns' in notes
    assert '"o.k" and "o.K" are two columns' in notes
    assert scan(path, *asked) == rows
    assert "two columns" not in run("analyze", path).stderr


def test_a_provided_schema_converts_and_names_what_does_not(tmp_path):
    path = write(tmp_path / "t.json", '{"n": "12", "d": "31.01.2024", "x": 1}\n{}\n')
    schema = "(n INT NOT NULL DEFAULT '-1', d DATE FORMAT 'dd.MM.yyyy')"
    assert scan(path, "--schema", schema + " PROPERTIES {`drill.strict` = `true`}") == [
        {"n": 12, "d": "2024-01-31"},
        {"n": -1, "d": None},
    ]
    assert 't.json:1: column "d"' in refusal(path, "--schema", "d INT")


def test_all_text_keeps_the_structure(tmp_path):
    path = write(tmp_path / "t.json", '{"a": {"n": 1.50}, "b": [true]}')
    assert scan(path, "--all-text") == [{"a": {"n": "1.50"}, "b": ["true"]}]


def test_keys_that_are_data_are_refused_until_declared_a_map(tmp_path):
    path = write(tmp_path / "t.json", lines({"m": {f"k{i}": i}} for i in range(100_001)))
    assert "declare it a MAP" in refusal(path)
    assert summary(path, "--schema", "m MAP<VARCHAR, INT>") == {"m": ("MAP", 0, None, None)}


@pytest.mark.parametrize(("opening", "closing"), [('{"a":', "}"), ("[", "]")])
def test_nesting_works_up_to_the_limit(tmp_path, opening, closing):
    def nested(depth):
        inner = opening * (depth - 1) + "1" + closing * (depth - 1)
        return write(tmp_path / f"{depth}.json", '{"a":' + inner + "}")

    path = nested(100)
    analyze(path)
    assert scan(path) == [json.loads(path.read_text())]
    assert "limit of 100" in refusal(nested(101))
    assert "limit of 100" in refusal(nested(1_000_000))
