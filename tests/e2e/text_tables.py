"""What the tests of text formats share: seeded tables, and DuckDB's summary of them."""

import datetime
import random

from harness import analyze, columns, peer, run

PIECES = ["a", "Zebra", "é", "日本", "😀", " ", ",", ";", '"', "\\", "\n", "\r\n", "}\n{", "\t"]
EPOCH = datetime.datetime(1970, 1, 1)

# A column's name, its type here and in DuckDB, and how to make a value.
KINDS = [
    ("small", "BIGINT", "BIGINT", lambda r: r.randrange(-50, 50)),
    ("large", "BIGINT", "BIGINT", lambda r: r.randrange(-(2**63), 2**63) >> r.randrange(64)),
    ("price", "DOUBLE", "DOUBLE", lambda r: r.randrange(-(10**6), 10**8) / 100),
    ("real", "DOUBLE", "DOUBLE", lambda r: r.gauss(0, 1) * 10 ** r.randrange(-20, 20)),
    ("flag", "BOOLEAN", "BOOLEAN", lambda r: r.random() < 0.5),
    ("day", "DATE", "DATE", lambda r: EPOCH.date() + datetime.timedelta(r.randrange(-9999, 30000))),
    (
        "moment",
        "TIMESTAMP",
        "TIMESTAMP",
        lambda r: EPOCH + datetime.timedelta(microseconds=r.randrange(2**51)),
    ),
    (
        "words",
        "CHARACTER VARYING",
        "VARCHAR",
        lambda r: "".join(r.choices(PIECES, k=r.randrange(1, 9))),
    ),
]
NAMES = [kind[0] for kind in KINDS]
DUCKDB_COLUMNS = {name: theirs for name, _, theirs, _ in KINDS}
PARSERS = {
    "BIGINT": int,
    "DOUBLE": float,
    "BOOLEAN": lambda text: text == "true",
    "DATE": datetime.date.fromisoformat,
    "TIMESTAMP": datetime.datetime.fromisoformat,
    "CHARACTER VARYING": str,
}


def random_rows(seed, count):
    chance = random.Random(seed)
    shares = [chance.choice([0, 0.01, 0.5]) for _ in KINDS]
    return [
        [
            None if chance.random() < s else kind[3](chance)
            for kind, s in zip(KINDS, shares, strict=True)
        ]
        for _ in range(count)
    ]


def check_against_duckdb(root, source, prefix=""):
    """The analyzed table has the types of KINDS, and the summary that DuckDB finds in source."""
    ours = columns(root)
    db = peer("duckdb").connect()
    db.execute(f"create table t as from {source}")
    for name, data_type, _, _ in KINDS:
        column, parse, c = ours[prefix + name], PARSERS[data_type], prefix + name
        query = f"select count(*) - count({c}), min({c}), max({c}), count(distinct {c}) from t"
        nulls, least, most, distinct = db.execute(query).fetchone()
        assert (column["data_type"], column["num_nulls"]) == (data_type, nulls), name
        assert (parse(column["min_val"]), parse(column["max_val"])) == (least, most), name
        assert abs(column["ndv"] - distinct) <= (0 if column["ndv_exact"] else 0.04 * distinct)


def summary(root, *args):
    """Analyzes, and gives each column's type, nulls and bounds."""
    analyze(root, *args)
    keys = ["data_type", "num_nulls", "min_val", "max_val"]
    return {name: tuple(row[key] for key in keys) for name, row in columns(root).items()}


def refusal(root, *args, status=1, **options):
    return run("analyze", root, *args, status=status, **options).stderr
