"""However text files come and go, a refreshed table is the one that a fresh analysis gives."""

import json
import random

import pytest
from harness import analyze, columns, run, show, write

CSV_CELLS = [
    ["", "\\N"],
    ["", '""', "  "],
    ["1", "-20", " 7 ", "3000000000"],
    ["1.5", "1e-3", "2.50", "-0.0"],
    ["NaN", "1"],
    ["9007199254740993", "12345678901234567891"],
    ["00501", "x", "NA"],
    ["true", "FALSE"],
    ["2024-01-31", "2024/2/1"],
    ["01/02/2024", "03/04/2024"],
    ["31/01/2024", "01/02/2024"],
    ["01/31/2024", "01/02/2024"],
    ["2024-01-31 13:05:00", "2024-01-31T13:05:00.123456789"],
    ["2024-01-31T13:05:00Z", "2024-01-31T13:05:00+02:00"],
    ["13:05", "1:05:00.25 PM"],
]
JSON_CELLS = [
    ["null"],
    ['""', '"  "'],
    ["1", "3000000000"],
    ["1.50", "1e-3"],
    ["12345678901234567891"],
    ['"x"', '"1"'],
    ["true", "false"],
    ['"2024-01-31"'],
    ['"2024-01-31T13:05:00"'],
    ["{}", '{"x": null}'],
    ['{"x": 1}', '{"X": 2, "y": {"z": true}}'],
    ['{"x": 1.5, "y": "t"}'],
    ["[]", "[null]"],
    ["[1, 2]", "[1.5]"],
    ['[{"x": 1}]'],
]
DIRECTORIES = ["", "", "k=1/", "k=1.5/", "k=x/", "k=__HIVE_DEFAULT_PARTITION__/", "a=2/"]


def random_file(rng, suffix, pools):
    names = rng.sample(sorted(pools), rng.randint(1, len(pools)))
    cells = {rng.choice([name, name, name.upper()]): rng.choice(pools[name]) for name in names}
    null = "" if suffix == "csv" else "null"
    rows = [
        {"id": str(i), **{name: rng.choice([*pool, null]) for name, pool in cells.items()}}
        for i in range(rng.randint(1, 4))
    ]
    if suffix == "csv":
        lines = [",".join(rows[0]), *(",".join(row.values()) for row in rows)]
    else:
        pairs = [[f"{json.dumps(name)}: {cell}" for name, cell in row.items()] for row in rows]
        lines = ["{" + ", ".join(row) + "}" for row in pairs]
    return "\n".join(lines) + "\n"


def state(root, *store):
    found = columns(root, *store)
    files = show("files", root, "--columns", ",".join(found), *store)
    return found, files, show("schema", root, *store)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "suffix, kinds", [("csv", CSV_CELLS), ("json", JSON_CELLS)], ids=["csv", "json"]
)
def test_a_refresh_equals_a_fresh_analysis(tmp_path, suffix, kinds, seed):
    rng, root, present = random.Random(seed), tmp_path / "t", set()
    pools = {name: [kinds[0], *rng.sample(kinds, 2)] for name in "abcdefgh"}
    for step in range(6):
        if len(present) > 1 and rng.random() < 0.4:
            gone = rng.choice(sorted(present))
            gone.unlink()
            present.remove(gone)
        else:
            path = root / f"{rng.choice(DIRECTORIES)}{rng.randrange(4)}.{suffix}"
            present.add(write(path, random_file(rng, suffix, pools)))
        fresh = "--store", tmp_path / f"fresh{step}"
        stale_rows = run("scan", "--json", root).stdout
        analyze(root)
        analyze(root, *fresh)
        assert state(root) == state(root, *fresh)
        rows = run("scan", "--json", root, *fresh).stdout
        assert run("scan", "--json", root).stdout == stale_rows == rows
