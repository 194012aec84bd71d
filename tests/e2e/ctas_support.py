"""What the tests of ms-ctas share. They run in a directory of their own."""

import json
from collections import Counter
from pathlib import Path

from harness import analyze, run, scan, show


def ctas(statement, *args, **options):
    """The report of ms-ctas."""
    return json.loads(run("ctas", "--json", *args, statement, **options).stdout)


def refusal(statement, *args, status=2, **options):
    """The message of a run that fails and leaves nothing behind."""
    before = sorted(Path().iterdir())
    result = run("ctas", *args, statement, status=status, **options)
    assert sorted(Path().iterdir()) == before
    assert result.stdout == ""
    return result.stderr


def data_files(root):
    found = (path for path in Path(root).rglob("*") if path.is_file())
    return sorted(path for path in found if "_metastore" not in path.relative_to(root).parts)


def bag(rows):
    """Rows without their order or that of their columns. NaN equals itself; the zeros differ."""
    return Counter(repr(sorted(row.items())) for row in rows)


def same_rows(a, b):
    return bag(scan(a)) == bag(scan(b))


def check_freshly_analyzed(root, *store):
    """A bare analysis finds nothing to do, and a full one finds the same statistics."""

    def views():
        detailed = (
            "--columns",
            ",".join(row["column_name"] for row in show("columns", root, *store)),
        )
        return [
            show("columns", root, *store),
            show("partitions", root, *store),
            show("files", root, *store, *detailed),
            show("row-groups", root, *store, *detailed),
        ]

    written = views()
    again = analyze(root, *store)
    assert (again["changed"], again["files_read"]) == (False, 0)
    assert analyze(root, "--full", *store)["files_read"] == again["num_files"]
    assert views() == written
