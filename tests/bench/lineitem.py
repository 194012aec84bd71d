"""Rows shaped like TPC-H's lineitem: its columns, ranges and correlations, from a fixed seed."""

import datetime
import random

import numpy as np
import pyarrow as pa

SF1_ROWS = 6_001_215
PARTS, SUPPLIERS = 200_000, 10_000

INSTRUCTIONS = ["DELIVER IN PERSON", "COLLECT COD", "NONE", "TAKE BACK RETURN"]
MODES = ["REG AIR", "AIR", "RAIL", "SHIP", "TRUCK", "MAIL", "FOB"]

# For row estimates.
CONDITIONS = [
    "l_quantity < 24",
    "l_shipdate >= '1994-01-01' and l_shipdate < '1995-01-01'",
    "l_discount between 0.05 and 0.07",
    "l_extendedprice > 50000",
    "l_orderkey <= 1000000",
    "l_shipmode = 'AIR'",
    "l_shipmode in ('MAIL', 'SHIP') and l_tax > 0.04",
    "l_returnflag = 'N'",
    "l_comment < 'beside the invoices'",
    "l_linenumber = 7 or l_partkey < 20000",
]

# Comments are cut at random from a long text of stilted sentences. Earlier words are commoner.
WORDS = {
    "N": "parcels invoices shipments receipts pallets customers containers manifests carriers "
    "crates labels refunds drivers warehouses tariffs samples cartons couriers docks permits",
    "V": "wait arrive travel linger move settle drift return gather rest pass shift turn follow",
    "A": "ordinary urgent fragile overdue heavy sealed spare foreign late plain damp small",
    "D": "patiently promptly seldom quietly gradually barely safely loosely",
    "P": "behind beside across toward beyond underneath among against near past",
}
SENTENCES = ["D A N V.", "A N V D P the A N.", "A, A N V P the D A N;", "N V D.", "D A N P the N."]


def day(year, month, number):
    return (datetime.date(year, month, number) - datetime.date(1970, 1, 1)).days


def prose(sentences):
    chance = random.Random(1)
    streams = {}
    for kind, words in WORDS.items():
        words = words.split()
        weights = [1 / (1 + (rank / 3) ** 3) for rank in range(len(words))]
        streams[kind] = iter(chance.choices(words, weights, k=3 * sentences))
    outline = " ".join(chance.choices(SENTENCES, k=sentences))
    text = "".join(next(streams[c]) if c in streams else c for c in outline)
    return np.frombuffer(text.encode(), np.uint8)


def comments(rng, text, count):
    lengths = rng.integers(10, 44, count, dtype=np.int32)
    offsets = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
    starts = rng.integers(0, len(text) - 44, count, dtype=np.int32)
    data = text[np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1], dtype=np.int32)]
    return pa.StringArray.from_buffers(count, pa.py_buffer(offsets), pa.py_buffer(data))


def labels(names, indices):
    return pa.array(names).take(indices)


def generate(rows):
    """A table in the order of l_orderkey. Its key ranges are those of scale factor 1."""
    rng = np.random.default_rng(1)
    lines = rng.integers(1, 8, rows)
    lines = lines[: np.searchsorted(np.cumsum(lines), rows) + 1]
    order = np.repeat(np.arange(len(lines)), lines)[:rows]
    part = rng.integers(1, PARTS + 1, rows)
    supplier = part + rng.integers(0, 4, rows) * (SUPPLIERS // 4 + (part - 1) // SUPPLIERS)
    quantity = rng.integers(1, 51, rows)
    cents = 90_000 + part // 10 % 20_001 + 100 * (part % 1000)
    ordered = rng.integers(day(1992, 1, 1), day(1998, 8, 3), len(lines))[order]
    shipped = ordered + rng.integers(1, 122, rows)
    received = shipped + rng.integers(1, 31, rows)
    today = day(1995, 6, 17)

    def dates(days):
        return pa.array(days.astype(np.int32), pa.date32())

    return pa.table(
        {
            "l_orderkey": (order + 1) // 8 * 32 + (order + 1) % 8,
            "l_partkey": part,
            "l_suppkey": supplier % SUPPLIERS + 1,
            "l_linenumber": (np.arange(1, rows + 1) - (np.cumsum(lines) - lines)[order]).astype(
                np.int32
            ),
            "l_quantity": quantity.astype(float),
            "l_extendedprice": quantity * cents / 100,
            "l_discount": rng.integers(0, 11, rows) / 100,
            "l_tax": rng.integers(0, 9, rows) / 100,
            "l_returnflag": labels(
                ["R", "A", "N"], np.where(received > today, 2, rng.integers(0, 2, rows))
            ),
            "l_linestatus": labels(["F", "O"], (shipped > today).astype(np.int8)),
            "l_shipdate": dates(shipped),
            "l_commitdate": dates(ordered + rng.integers(30, 91, rows)),
            "l_receiptdate": dates(received),
            "l_shipinstruct": labels(INSTRUCTIONS, rng.integers(0, len(INSTRUCTIONS), rows)),
            "l_shipmode": labels(MODES, rng.integers(0, len(MODES), rows)),
            "l_comment": comments(rng, prose(rows // 20 + 100), rows),
        }
    )
