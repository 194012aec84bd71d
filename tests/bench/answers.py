"""Holds the tools' answers to DuckDB's. A wrong one raises Mismatch."""

import datetime
import json
import subprocess

SUMMARY = ("count", "min", "max")
EXACT_BELOW = 16_384
DISTINCT_ERROR = 0.025
RANK_ERROR = 0.02
ESTIMATE_ERROR = 0.03


class Mismatch(Exception):
    pass


def expect(holds, what, got, wanted):
    if not holds:
        raise Mismatch(f"{what}: got {got!r}, expected {wanted!r}")


def same(what, got, wanted):
    expect(got == wanted, what, got, wanted)


class Table:
    """A table root and the tools that work on it."""

    def __init__(self, tools, root, store):
        self.tools, self.root, self.store = tools, root, store

    def command(self, tool, *args):
        words = (self.tools / f"ms-{tool}", *args, "--store", self.store, self.root)
        return [str(word) for word in words]

    def run(self, tool, *args):
        return subprocess.run(
            self.command(tool, *args), stdout=subprocess.PIPE, text=True, check=True
        ).stdout

    def json(self, tool, *args):
        return json.loads(self.run(tool, *args, "--json"))

    def columns(self):
        return {row["column_name"]: row for row in self.json("show", "columns")}


def parse_like(value, text):
    """Our text of a value, in the type of DuckDB's."""
    if isinstance(value, datetime.date):
        return type(value).fromisoformat(text)
    return type(value)(text)


def names_in(db):
    return [row[0] for row in db.sql("describe truth").fetchall()]


def check_summaries(table, db):
    """Each check takes a connection with the same rows in its table "truth"."""
    columns = table.columns()
    rows = table.json("show", "tables")[0]["num_rows"]
    same("rows", rows, db.sql("select count(*) from truth").fetchone()[0])
    answers = [db.sql(f"select {f}(columns(*)) from truth").fetchone() for f in SUMMARY]
    for name, count, least, most in zip(names_in(db), *answers, strict=True):
        ours = columns[name]
        same(f"nulls of {name}", ours["num_nulls"], rows - count)
        same(f"min of {name}", parse_like(least, ours["min_val"]), least)
        same(f"max of {name}", parse_like(most, ours["max_val"]), most)


def check_distinct_counts(table, db):
    """Returns the worst relative error."""
    columns, worst = table.columns(), 0
    for name in names_in(db):
        (exact,) = db.sql(f'select count(distinct "{name}") from truth').fetchone()
        ours = columns[name]["ndv"]
        error = abs(ours - exact) / exact
        allowed = 0 if exact < EXACT_BELOW else DISTINCT_ERROR
        expect(error <= allowed, f"distinct values of {name}", ours, exact)
        worst = max(worst, error)
    return worst


def check_histograms(table, db, buckets=10):
    """Returns the worst error of rank. A value that repeats has a range of ranks."""
    histograms = table.json("show", "histogram", "--buckets", buckets)
    bounds = {row["column_name"]: row["bounds"] for row in histograms}
    worst = 0
    for name, kind, *_ in db.sql("describe truth").fetchall():
        if kind == "VARCHAR":
            continue
        same(f"bounds of {name}", len(bounds.get(name) or []), buckets + 1)
        literals = [f"'{bound}'::{kind}" for bound in bounds[name]]
        counts = (f'count_if("{name}" {op} {x})' for x in literals for op in ("<", "<="))
        rows, *ranks = db.sql(f'select count("{name}"), {", ".join(counts)} from truth').fetchone()
        for i, bound in enumerate(bounds[name]):
            below, through = ranks[2 * i] / rows, ranks[2 * i + 1] / rows
            error = max(below - i / buckets, i / buckets - through, 0)
            expect(error <= RANK_ERROR, f"rank of {name} = {bound}", below, i / buckets)
            worst = max(worst, error)
    return worst


def check_estimates(table, db, conditions):
    """Returns the worst error, as a share of all rows."""
    worst = 0
    for condition in conditions:
        matching, rows = db.sql(f"select count_if({condition}), count(*) from truth").fetchone()
        ours = table.json("scan", "--explain", "--where", condition)["est_rows"]
        error = abs(ours - matching) / rows
        expect(error <= ESTIMATE_ERROR, f"estimate of {condition}", ours, matching)
        worst = max(worst, error)
    return worst
