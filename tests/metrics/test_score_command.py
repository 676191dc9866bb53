# ruff: noqa: F811
import csv
import json
import subprocess
import sys

import pytest

from cdc_core.metrics.comparing import Comparison
from cdc_core.metrics.tables import comparisons_table
from cdc_core.version import __version__
from tests.support.scoring import letter_rows, namesake, write_rows  # noqa: F401


@pytest.fixture
def files(tmp_path):
    return lambda *sides: [
        write_rows(tmp_path / f"{n}.tsv", letter_rows(side)) for n, side in enumerate(sides)
    ]


def first_response(run):
    status, out, _ = run
    assert status == 0
    return json.loads(out)["responses"][0]


def test_the_json_report(namesake, files):
    paths = files("ab|cd", "abcd", "ab|cd|xy")
    report = json.loads(namesake("score", *paths, "--json", "--seed", 4)[1])
    merged, perfect = report["responses"]
    assert merged["file"] == str(paths[1])
    assert merged["metrics"]["ceafe"] == pytest.approx({"recall": 1 / 3, "precision": 2 / 3, "f1": 4 / 9})
    assert perfect["metrics"]["conll"] == {"f1": 1}
    assert set(merged["notes"]) == set(merged["metrics"]) - {"ceafe", "bcubed_people"}
    assert (report["version"], report["settings"]["seed"]) == (__version__, 4)
    assert report["comparisons"][0]["difference"] == pytest.approx(-5 / 9)


def test_complete_gold_counts_every_response_entity(namesake, files):
    found = first_response(
        namesake("score", *files("ab", "ab|xy"), "--complete", "--metrics", "CEAFe", "--json")
    )
    assert found["metrics"] == {"ceafe": pytest.approx({"precision": 0.5, "recall": 1, "f1": 2 / 3})}


def test_a_mention_in_two_entities(namesake, files):
    paths = files("ab|cd", "ab|bcd")
    status, _, err = namesake("score", *paths)
    assert status == 2
    assert "document 'b'" in err
    assert "--repeats first" in err
    assert (
        first_response(namesake("score", *paths, "--repeats", "first", "--json"))["metrics"]["ceafe"]["f1"]
        == 1
    )


def test_a_mention_twice_in_one_entity(namesake, files):
    run = namesake("score", *files("ab|cd", "abb|cd"), "--json")
    assert first_response(run)["metrics"]["ceafe"]["f1"] == 1
    assert "counted once" in run[2]


def test_entity_numbers_are_global_in_conll(namesake, tmp_path):
    for name, second in (("gold", 1), ("response", 2)):
        parts = [
            f"#begin document ({doc}); part 000\n{doc} 0 0 Ann ({n})\n#end document\n"
            for doc, n in (("x", 1), ("y", second))
        ]
        (tmp_path / name).write_text("".join(parts))
    ceafe = first_response(namesake("score", tmp_path / "gold", tmp_path / "response", "--json"))["metrics"][
        "ceafe"
    ]
    assert (ceafe["recall"], ceafe["precision"]) == pytest.approx((2 / 3, 1 / 3))


def test_muc_is_undefined_for_singletons(namesake, files):
    found = first_response(namesake("score", *files("a|b", "a|b"), "--json"))
    assert found["undefined"] == ["muc"]
    assert [values["f1"] for values in found["metrics"].values()] == pytest.approx(
        [1, 1, 0, 1, 1, 1, 1, 2 / 3]
    )
    assert "undefined" in namesake("score", *files("a|b", "a|b"), "--complete")[1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("doc\tstart\tend\tentity\n", "has no mentions"),
        ('{"entities": []}', "has no mentions"),
        ("Dear all,\n", "no known format"),
    ],
)
def test_gold_that_gives_no_score(namesake, files, tmp_path, content, message):
    (tmp_path / "gold").write_text(content)
    status, out, err = namesake("score", tmp_path / "gold", *files("ab"))
    assert (status, out) == (2, "")
    assert message in err


def test_short_ends_are_warned_of_and_overlap_forgives_them(namesake, files, tmp_path):
    paths = (
        *files("ab|cd"),
        write_rows(tmp_path / "short.tsv", [(d, 0, 3, e) for d, _, _, e in letter_rows("ab|cd")]),
    )
    assert "found 0 of 4 gold mentions. Its ends are one short" in namesake("score", *paths)[2]
    assert (
        first_response(namesake("score", *paths, "--match", "overlap", "--json"))["metrics"]["ceafe"]["f1"]
        == 1
    )


def test_unfinished_hunts_tables_and_errors(namesake, files, tmp_path):
    mentions = [{"doc": doc, "start": 0, "end": 4, "text": "Anna"} for doc in "ab"]
    gold = tmp_path / "gold.json"
    gold.write_text(
        json.dumps({"entities": [{"id": "@p", "name": "=1+1 & co", "complete": False, "mentions": mentions}]})
    )
    outputs = "--provisional", "--why", "--tables", tmp_path / "out", "--errors", tmp_path / "errors.csv"
    _, out, err = namesake("score", gold, *files("ax|b"), *outputs)
    assert "unfinished for 1 of 1 people" in err
    assert "CEAFe by polysemy" in out
    assert "'=1+1 & co" in (tmp_path / "out/1-people.csv").read_text()
    assert r"=1+1 \& co" in (tmp_path / "out/1-people.tex").read_text()
    assert "PROVISIONAL" in out
    assert all("provisional" in path.read_text() for path in (tmp_path / "out").iterdir())
    rows = list(csv.reader((tmp_path / "errors.csv").read_text().splitlines()))
    assert [row[1:] for row in rows[1:]] == [["split", "a", "0", "4", "'@p", "e0"]]


def test_robustness(namesake, files, tmp_path):
    paths = files("ab|cd|ef|gh", "ab|cd|ef|gh", "abcd|efgh")
    options = "--shares", "0,0.75", "--draws", 5, "--metrics", "ceafe", "--json", "-o", tmp_path / "out"
    gaps = json.loads(namesake("experiment", "robustness", *paths, *options)[1])["gaps"]
    assert [(gap["entities"], gap["mean"]) for gap in gaps] == [
        (4, pytest.approx(5 / 9)),
        (1, pytest.approx(1 / 3)),
    ]
    assert {path.suffix for path in (tmp_path / "out").iterdir()} == {".csv", ".tex", ".json", ".svg", ".pdf"}
    assert namesake("experiment", "robustness", *paths, "--shares", "nan")[0] == 2


def test_score_reads_a_pipe_and_loads_nothing_heavy(files):
    gold, response = files("ab|cd", "abcd")
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-c",
        "from annotator.cli import main; main()",
        "score",
        gold,
        "-",
    ]
    done = subprocess.run(command, input=response.read_text(), capture_output=True, text=True, check=True)
    assert "Response standard input" in done.stdout
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"numba", "scipy", "sqlalchemy", "flask", "matplotlib"}


def test_p_values_are_rounded_up_and_aligned_as_numbers():
    table = comparisons_table([Comparison("a", "b", "ceafe", 0.1, (0.05, 0.15), 0.0011, 0.05)])
    assert table.shown(table.rows[0])[3:] == ["10.0", "5.0", "15.0", "0.002", "0.050"]
    assert table.to_latex().startswith(r"\begin{tabular}{lllrrrrr}")
