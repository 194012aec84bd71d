"""Comparing a store with a fresh analysis, and seeing that a run wrote nothing."""

import tempfile

from harness import analyze, show, write


def csv(path, values, header="x"):
    return write(path, "".join(f"{line}\n" for line in [header, *values]))


def state(directory):
    """All that would show a write below the directory."""
    return {
        path: (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
        for path in [directory, *directory.rglob("*")]
        for stat in [path.lstat()]
    }


def counts(report):
    return tuple(report[f"files_{what}"] for what in ("added", "changed", "removed", "read"))


def metadata(root, *store):
    """What must not depend on how a store came to be. Histograms may, within their error."""
    columns = show("columns", root, *store)
    names = ",".join(column["column_name"] for column in columns)
    detail = ("--columns", names) if names else ()
    return {
        "columns": columns,
        "partitions": show("partitions", root, *store),
        "files": show("files", root, *store, *detail),
        "row-groups": show("row-groups", root, *store, *detail),
    }


def assert_as_fresh(root, *options, status=0):
    with tempfile.TemporaryDirectory() as store:
        analyze(root, "--store", store, *options, status=status)
        assert metadata(root) == metadata(root, "--store", store)
