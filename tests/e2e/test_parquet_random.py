"""Random schemas, encodings, codecs and page versions, written by PyArrow and read back.

MS_SEEDS sets how many are tried.
"""

import datetime
import math
import os
import random
import struct
from decimal import Decimal

import pytest
from harness import analyze, columns, peer, scan, write_parquet

pa = peer("pyarrow")
pq = peer("pyarrow.parquet")

NANOS = {"ms": 10**6, "us": 10**3, "ns": 1}
EPOCH = datetime.datetime(1970, 1, 1)
INTEGER_ENCODINGS = ["PLAIN", "DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"]
ENCODINGS = {
    "BOOLEAN": ["PLAIN", "RLE"],
    "INT32": INTEGER_ENCODINGS,
    "INT64": INTEGER_ENCODINGS,
    "INT96": ["PLAIN"],
    "FLOAT": ["PLAIN", "BYTE_STREAM_SPLIT"],
    "DOUBLE": ["PLAIN", "BYTE_STREAM_SPLIT"],
    "BYTE_ARRAY": ["PLAIN", "DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY"],
    "FIXED_LEN_BYTE_ARRAY": ["PLAIN", "DELTA_BYTE_ARRAY", "BYTE_STREAM_SPLIT"],
}
SCALARS = [
    *(pa.bool_(), pa.int8(), pa.int32(), pa.int64(), pa.uint16(), pa.uint32(), pa.uint64()),
    *(pa.float32(), pa.float64(), pa.string(), pa.string(), pa.binary(), pa.binary(5), pa.null()),
    *(pa.decimal128(4, 2), pa.decimal128(18, 0), pa.decimal128(19, 5), pa.decimal128(38, 10)),
    *(pa.date32(), pa.time32("ms"), pa.time64("us"), pa.time64("ns")),
    *(pa.timestamp("ms"), pa.timestamp("us", "UTC"), pa.timestamp("ns")),
]


def random_field(rng, name, depth):
    shape = rng.randrange(8 if depth < 3 else 5)
    if shape == 5:
        kind = pa.struct([random_field(rng, f"f{i}", depth + 1) for i in range(rng.randint(1, 3))])
    elif shape == 6:
        kind = pa.list_(random_field(rng, "item", depth + 1))
    elif shape == 7:
        kind = pa.map_(pa.string(), random_field(rng, "value", depth + 1))
    else:
        kind = rng.choice(SCALARS)
    return pa.field(name, kind, nullable=kind == pa.null() or rng.random() < 0.7)


def to_float32(number):
    return struct.unpack("f", struct.pack("f", number))[0]


def random_number(rng, kind):
    if pa.types.is_floating(kind):
        number = rng.choice([math.nan, math.inf, 0.0, -0.0, *[rng.uniform(-1e9, 1e9)] * 20])
        return to_float32(number) if kind == pa.float32() else number
    if pa.types.is_decimal(kind):
        most = 10 ** rng.randint(1, kind.precision) - 1
        return Decimal(f"{rng.randint(-most, most)}e-{kind.scale}")
    if pa.types.is_integer(kind):
        low = -(2 ** (kind.bit_width - 1)) if pa.types.is_signed_integer(kind) else 0
        return low + rng.getrandbits(kind.bit_width) >> rng.randrange(kind.bit_width)
    if kind == pa.date32():
        return rng.randint(-700_000, 2_000_000)
    nanos = (
        rng.randrange(86_400 * 10**9) if pa.types.is_time(kind) else rng.randint(-(2**62), 2**62)
    )
    return nanos // NANOS[kind.unit]


def random_scalar(rng, kind):
    if kind == pa.null():
        return None
    if kind == pa.bool_():
        return rng.random() < 0.5
    if kind == pa.string():
        return "".join(rng.choices("aab ü€\n", k=rng.randrange(12)))
    if pa.types.is_binary(kind) or pa.types.is_fixed_size_binary(kind):
        return rng.randbytes(rng.randrange(9) if kind == pa.binary() else kind.byte_width)
    return random_number(rng, kind)


def maker(rng, field):
    """A function that gives values of the field, with a share of nulls and repeats of its own."""
    kind = field.type
    nulls = rng.choice([0, 0.01, 0.3, 0.3, 0.95, 1]) if field.nullable else 0
    if pa.types.is_struct(kind):
        makers = {child.name: maker(rng, child) for child in kind}
    elif kind.num_fields:
        item = maker(rng, kind.item_field if pa.types.is_map(kind) else kind.value_field)
    else:
        pool = [random_scalar(rng, kind) for _ in range(rng.choice([1, 3, 40, 600]))]

    def make():
        if rng.random() < nulls:
            return None
        if pa.types.is_struct(kind):
            return {name: child() for name, child in makers.items()}
        if pa.types.is_map(kind):
            return {f"k{i}": item() for i in range(rng.randrange(3))}
        return [item() for _ in range(rng.randrange(4))] if kind.num_fields else rng.choice(pool)

    return make


def write_randomly(rng, path, table):
    options = {
        "compression": rng.choice(["none", "snappy", "gzip", "brotli", "lz4", "zstd"]),
        "data_page_version": rng.choice(["1.0", "2.0"]),
        "data_page_size": rng.choice([50, 2000, 1 << 20]),
        "dictionary_pagesize_limit": rng.choice([100, 1 << 20]),
        "write_batch_size": rng.choice([13, 1024]),
        "row_group_size": rng.choice([700, 1 << 20]),
        "write_page_checksum": rng.random() < 0.5,
        "write_statistics": rng.random() < 0.8,
        "store_decimal_as_integer": rng.random() < 0.5,
        "use_compliant_nested_type": rng.random() < 0.5,
        "use_deprecated_int96_timestamps": rng.random() < 0.2,
    }
    leaves = list(pq.read_metadata(write_parquet(path, table[:0], **options)).schema)
    indexed = [leaf.path for leaf in leaves if rng.random() < 0.4]
    encodings = {
        leaf.path: rng.choice(ENCODINGS[leaf.physical_type])
        for leaf in leaves
        if leaf.path not in indexed
    }
    write_parquet(path, table, use_dictionary=indexed, column_encoding=encodings, **options)


def parse_time(text, kind):
    whole, _, fraction = text.rstrip("Z").partition(".")
    moment = datetime.datetime.fromisoformat(whole if "T" in whole else f"1970-01-01T{whole}")
    seconds = (moment - EPOCH) // datetime.timedelta(seconds=1)
    units, rest = divmod(seconds * 10**9 + int(fraction.ljust(9, "0")), NANOS[kind.unit])
    assert rest == 0
    return units


def parse(value, kind):
    """What a tool printed, as the kind of Python value that was written."""
    if value is None:
        return None
    if pa.types.is_struct(kind):
        return {child.name: parse(value[child.name], child.type) for child in kind}
    if pa.types.is_map(kind):
        return {key: parse(item, kind.item_type) for key, item in value.items()}
    if pa.types.is_list(kind):
        return [parse(item, kind.value_type) for item in value]
    if pa.types.is_floating(kind):
        return to_float32(float(value)) if kind == pa.float32() else float(value)
    if pa.types.is_integer(kind):
        return int(value)
    if pa.types.is_decimal(kind):
        return Decimal(value)
    if kind == pa.date32():
        return (datetime.datetime.fromisoformat(value) - EPOCH).days
    if pa.types.is_temporal(kind):
        return parse_time(value, kind)
    if kind == pa.bool_():
        return value in (True, "true")
    return value if kind == pa.string() else bytes.fromhex(value)


def flatten(name, kind, values):
    """Each column that gets statistics."""
    yield name, kind, values
    for child in kind if pa.types.is_struct(kind) else ():
        inner = [value and value[child.name] for value in values]
        yield from flatten(f"{name}.{child.name}", child.type, inner)


def check_statistics(found, kind, values):
    assert found["num_nulls"] == values.count(None)
    if kind.num_fields:
        return
    present = [value for value in values if value is not None]
    ordered = [value for value in present if repr(value) != "nan"]
    assert (found["num_nans"] or 0) == len(present) - len(ordered)
    assert parse(found["min_val"], kind) == min(ordered, default=None)
    assert parse(found["max_val"], kind) == max(ordered, default=None)
    assert found["ndv"] in (None, len(set(ordered)) + (len(ordered) < len(present)))


@pytest.mark.parametrize("seed", range(int(os.environ.get("MS_SEEDS", "30"))))
def test_what_pyarrow_writes_comes_back_with_its_statistics(seed, tmp_path):
    rng = random.Random(seed)
    schema = pa.schema([random_field(rng, f"c{i}", 0) for i in range(6)])
    rows = rng.choice([1, 50, 50, 1000, 1000, 5000])
    makers = {field.name: maker(rng, field) for field in schema}
    data = {name: [make() for _ in range(rows)] for name, make in makers.items()}
    write_randomly(rng, tmp_path / "t.parquet", pa.table(data, schema))

    found = scan(tmp_path)
    for field in schema:
        # As text, since NaN is not equal to itself and the two zeros are equal.
        read = [repr(parse(row[field.name], field.type)) for row in found]
        assert read == [repr(value) for value in data[field.name]], field
    for mode in ("summary", "detail"):
        assert analyze(tmp_path, "--full", "--stats", mode)["num_rows"] == rows
        statistics = columns(tmp_path)
        for field in schema:
            for name, kind, values in flatten(field.name, field.type, data[field.name]):
                check_statistics(statistics[name], kind, values)
