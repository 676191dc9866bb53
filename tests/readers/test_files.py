import bz2
import gzip
import io
import json
import lzma
import pickle
import random
import sys
import tarfile
import zipfile

import pytest

from cdc_core.errors import InputError
from cdc_core.formats.documents import ReadOptions, document_files, read_chunks, read_documents
from cdc_core.formats.documents.previews import preview
from cdc_core.formats.limits import MAX_LINE

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


def long_window(content):
    """As Reddit's dumps are packed. The size is not declared, so the window is not cut down to it."""
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    return packer.compress(content) + packer.flush()


PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": long_window}
RECORDS = [{"id": str(n), "text": f"Roger {random.Random(n).random()}"} for n in range(5_000)]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS).encode()
CSV = ("id,text\n" + "".join(f"{record['id']},{record['text']}\n" for record in RECORDS)).encode()
ARRAY = json.dumps(RECORDS, indent=2).encode()


@pytest.mark.parametrize("suffix", PACKERS)
def test_compression_is_known_by_name_or_content_and_parts_may_be_joined(read, suffix):
    packed = PACKERS[suffix](LINES[:1000]) + PACKERS[suffix](LINES[1000:])
    assert read(packed, f"a.jsonl.{suffix}") == read(packed, "bare") == read(LINES)


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_cut_off_file_gives_what_it_holds(read, suffix):
    half = LINES.index(b"\n", len(LINES) // 2) + 1
    documents, (problem,) = read(
        PACKERS[suffix](LINES[:half]) + PACKERS[suffix](LINES[half:])[:40], f"a.{suffix}"
    )
    assert len(documents) >= LINES[:half].count(b"\n")
    assert (problem.line, "cut off" in problem.message) == (len(documents) + 1, True)


@pytest.mark.parametrize("content", [LINES, CSV, ARRAY, CSV[:300]], ids=["lines", "csv", "array", "short"])
def test_a_cut_off_gzip_loses_no_whole_record(read, content):
    whole, _ = read(content)
    documents, problems = read(gzip.compress(content)[:-20], "a.gz")
    assert len(documents) >= len(whole) - 2
    assert documents == whole[: len(documents)]
    assert len(problems) == 1


def test_a_cut_off_array_names_the_line(read):
    documents, (problem,) = read(ARRAY[: ARRAY.index(b'"4000"')], "a.json")
    assert (len(documents), problem.line) == (4_000, 2 + 4 * 4_000)


def test_an_array_on_one_line_may_be_longer_than_a_line(read):
    documents, problems = read(json.dumps([{"text": "a" * 900_000}] * 40))
    assert (len(documents), problems) == (40, [])


@pytest.mark.parametrize("start", ['{"text": "a"}\n{"text": "', "a\n"])
def test_an_endless_line_is_refused(read, start):
    documents, (problem,) = read(start + "a" * (MAX_LINE + 2_000_000))
    assert (len(documents), problem.line, "limit" in problem.message) == (1, 2, True)


def test_endless_nesting_is_refused(read):
    assert "nested deeper" in read("[" * 100_000)[1][0].message


@pytest.mark.parametrize("content", [LINES, CSV, ARRAY], ids=["lines", "csv", "array"])
def test_chunks_can_be_pickled_and_resumed(saved, content, monkeypatch):
    monkeypatch.setattr("cdc_core.formats.documents.reading.CHUNK_RECORDS", 2_000)
    path = saved(content.replace(b"id", b"no"))
    chunks = list(read_chunks(path))

    def documents(chunks):
        return [each for chunk in chunks for each in pickle.loads(pickle.dumps(chunk)).parse().documents]

    assert len(chunks) == 3
    assert 0 < chunks[0].bytes_done <= chunks[-1].bytes_done == len(content)
    assert documents([chunks[0], *read_chunks(path, start=chunks[0].end)]) == list(read_documents(path))


def test_folders_give_their_posts_in_natural_order(saved, tmp_path):
    wanted = ["in/10.jsonl.gz", "in/9.csv", "in/RC_2006-01", "in/day/a.txt"]
    for name in [*wanted, "in/README.txt", "in/.hidden/a.csv", "in/~$9.xlsx", "in/photo.jpg", "in/truth.tsv"]:
        saved("", name)
    assert document_files([tmp_path / "in"]) == [tmp_path / wanted[at] for at in (1, 0, 2, 3)]
    with pytest.raises(InputError, match="no file or folder"):
        document_files([tmp_path / "missing"])


def test_other_kinds_of_file_are_named(read):
    packed, tar = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("data/tweets.js", "")
    with tarfile.open(fileobj=tar, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("a.csv"))
    kinds = {
        "zip": packed.getvalue(),
        "tar": tar.getvalue(),
        "old Excel": b"\xd0\xcf\x11\xe0",
        "damaged": b"PK\3\4",
    }
    for kind, content in kinds.items():
        with pytest.raises(InputError, match=kind):
            read(content)
    with pytest.raises(InputError, match="no encoding called"):
        read("a", encoding="ansi-ish")


def test_damage_never_crashes_a_reader(saved):
    nested = {
        "data": [{"id": "1", "text": "é", "author_id": "2", "referenced_tweets": [{"type": "retweeted"}]}]
    }
    samples = [LINES[:200], CSV[:200], ARRAY[:200], json.dumps(nested).encode(), gzip.compress(CSV[:200])]
    samples.append('date;text\n25/04/2011 10:00;"é\nb"\n'.encode())
    chance = random.Random(0)
    for _ in range(600):
        content = bytearray(chance.choice(samples))
        for _ in range(3):
            at = chance.randrange(len(content))
            content[at : at + chance.randrange(3)] = bytes([chance.choice(b'"[]{},;\t\r\n\0\xff\\9:')])
        shown = preview(saved(bytes(content), chance.choice(["a", "a.csv", "a.json"])), ReadOptions(), "a")
        texts = [shown.error or "", *shown.headers, *(problem.message for problem in shown.parsed.problems)]
        for text in texts + [document.id + document.text for document in shown.parsed.documents]:
            assert text.encode().decode() == text
