"""What all text formats share: compression, encodings and the limit on a record."""

import bz2
import gzip
import lzma
import zlib

import pytest
from harness import analyze, peer, run, scan, write
from text_tables import cap_memory, refusal

ROWS = [{"n": i, "s": f"é{i}"} for i in range(30_000)]
TEXTS = {
    "csv": "n,s\n" + "".join(f"{r['n']},{r['s']}\n" for r in ROWS),
    "json": "".join(f'{{"n":{r["n"]},"s":"{r["s"]}"}}\n' for r in ROWS),
}
MIB = 2**20


def zstd(data):
    return peer("pyarrow").compress(data, "zstd", asbytes=True)


CODECS = {
    "gz": gzip.compress,
    "deflate": zlib.compress,
    "zst": zstd,
    "bz2": bz2.compress,
    "xz": lambda data: lzma.compress(data, preset=1),
}


@pytest.mark.parametrize("kind", TEXTS)
@pytest.mark.parametrize("codec", CODECS)
def test_compressed_members_read_as_the_plain_text(tmp_path, kind, codec):
    data = TEXTS[kind].encode()
    packed = CODECS[codec](data[:1001]) + CODECS[codec](data[1001:])
    assert scan(write(tmp_path / f"t.{kind}.{codec}", packed)) == ROWS
    assert "cut short" in refusal(write(tmp_path / f"cut.{kind}.{codec}", packed[:-3]))


def test_other_codecs_are_refused_by_name(tmp_path):
    assert "lz4 compression is not supported" in refusal(write(tmp_path / "t.csv.lz4", "x"))
    assert "must end in .gz" in refusal(write(tmp_path / "t.csv", gzip.compress(b"a\n1\n")))
    assert "is not gzip" in refusal(write(tmp_path / "t.csv.gz", "a\n1\n"))


@pytest.mark.parametrize("kind", TEXTS)
def test_an_empty_file_has_no_rows(tmp_path, kind):
    write(tmp_path / f"a.{kind}", "")
    write(tmp_path / f"b.{kind}.gz", gzip.compress(b""))
    write(tmp_path / f"c.{kind}.gz", "")
    assert analyze(tmp_path)["num_rows"] == 0
    write(tmp_path / f"d.{kind}", TEXTS[kind])
    assert analyze(tmp_path)["num_rows"] == len(ROWS)


@pytest.mark.parametrize("kind", TEXTS)
@pytest.mark.parametrize("encoding", ["UTF-16", "UTF-16BE", "ISO-8859-1"])
def test_an_encoding_is_asked_for_and_converted(tmp_path, kind, encoding):
    path = write(tmp_path / f"t.{kind}.gz", gzip.compress(TEXTS[kind].encode(encoding), 1))
    assert "--encoding" in refusal(path)
    assert scan(path, "--encoding", encoding) == ROWS


def bomb(path, head, filling, mebibytes, tail=b""):
    return write(path, zstd(head) + zstd(filling * MIB) * mebibytes + zstd(tail))


def limited():
    """Sanitizers reserve more address space than any cap allows."""
    works = run("analyze", "--version", status=None, preexec_fn=cap_memory, env={}).returncode == 0
    return {"preexec_fn": cap_memory} if works else {}


@pytest.mark.parametrize(
    ("name", "head", "filling"),
    [
        ("t.csv.zst", b"", b"x"),
        ("t.csv.zst", b'a,b\n1,"', b"x"),
        ("t.csv.zst", b"", b"\n"),
        ("t.json.zst", b'{"a":"', b"x"),
        ("t.json.zst", b"{}", b" "),
    ],
)
def test_a_bomb_is_refused_at_the_limit(tmp_path, name, head, filling):
    path = bomb(tmp_path / name, head, filling, 50_000)
    assert "limit of 256 MiB" in refusal(path, **limited())


@pytest.mark.parametrize(
    ("name", "head", "tail"),
    [("t.csv.zst", b'a\n"', b'"\nb\n'), ("t.json.zst", b'{"a":"', b'"}{}')],
)
def test_a_long_record_within_the_limit_is_read(tmp_path, name, head, tail):
    assert analyze(bomb(tmp_path / name, head, b"x", 40, tail), **limited())["num_rows"] == 2
