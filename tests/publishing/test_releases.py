import csv
import hashlib
import json
import shutil
from itertools import combinations
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from annotator import open_dataset
from annotator.actors import LOCAL
from annotator.corpus.writing import add_documents
from annotator.decisions import requests
from annotator.decisions.requests import Dossier, Target, new_id
from annotator.review import blindness
from annotator.review.answering import BlindAnswer, next_batch, record_answer
from annotator.review.records import ReviewKind
from annotator.review.starting import ReviewRequest, start_review
from annotator.team.guidelines import current_guidelines
from cdc_core import Document, InputError, Span
from cdc_core.progress import no_progress
from cdc_core.resolvers.model import Model
from tests.support.releasing import (
    ANNOTATOR,
    LINKED,
    NAMES,
    PEOPLE,
    POSTS,
    SURNAMES,
    do,
    label_everyone,
    write_copy,
)
from tests.support.scoring import write_rows

SPLITS = ("train", "dev", "test")


@pytest.fixture
def release(namesake, project, tmp_path):
    label_everyone(project)

    def run(*options, to="release", version="1.0", status=0, folder=project.folder):
        arguments = "-o", tmp_path / to, "--version", version, "--baselines", "same-name", *options
        found, run.out, run.err = namesake("--project", folder, "release", *arguments)
        assert found == status, run.err
        return tmp_path / to

    return run


@pytest.fixture
def rehydrate(namesake, tmp_path):
    def run(release, *arguments, to="task"):
        status, out, err = namesake("rehydrate", release, *arguments, "-o", tmp_path / to, "--json")
        assert status == 0, err
        return tmp_path / to, json.loads(out)

    return run


def read(path):
    return json.loads(path.read_bytes())


def files(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def words(folder):
    """Everything that the files say, with the tables unpacked."""
    return " ".join(
        str(pq.read_table(folder / name).to_pylist()) if name.endswith(".parquet") else content.decode()
        for name, content in files(folder).items()
    )


def places(gold):
    return {(each["doc"], each["start"]) for person in gold["entities"] for each in person["mentions"]}


def perfect_response(gold, stream, path):
    known = {
        (each["doc"], each["stream"]["start"]): person["id"]
        for person in read(gold)["entities"]
        for each in person["mentions"]
        if each["stream"]
    }
    rows = [
        f"{post['id']}\t{span['start']}\t{span['end']}\t{known.get((post['id'], span['start']), 'other')}"
        for post in map(json.loads, stream.read_bytes().splitlines())
        for span in post["mentions"]
    ]
    path.write_text("\n".join(["doc\tstart\tend\tentity", *rows]))
    return path


def scores(namesake, *arguments):
    status, out, err = namesake("score", *arguments, "--json")
    assert status == 0, err
    return [
        [each["metrics"][metric]["f1"] for metric in ("ceafe", "bcubed_people")]
        for each in json.loads(out)["responses"]
    ]


def test_a_release_gives_away_no_text_private_person_or_account(release):
    said = words(release()).lower()
    for secret in (
        "zebras",
        "topic",
        "fan1",
        "quillon",
        "marrow",
        "dentist",
        "kazza",
        "secret",
        "wilhelmina",
    ):
        assert secret not in said
    assert all(public in said for public in ("roger valdane", "q42", "annotator-1"))
    with_text = words(release("--with-text", to="full"))
    assert "zebras" in with_text
    assert "dentist" not in with_text


def test_the_same_state_gives_the_same_bytes(release, project, tmp_path):
    first = files(release())
    manifest = json.loads(first["manifest.json"])
    hashes = {name: hashlib.sha256(content).hexdigest() for name, content in first.items()}
    assert hashes == manifest["files"] | {"manifest.json": hashes["manifest.json"]}
    project.close()
    assert files(release(to="again", folder=shutil.copytree(project.folder, tmp_path / "moved"))) == first


def test_a_version_is_never_overwritten(release, project):
    folder = release()
    before = files(folder)
    release(version="2.0", status=2)
    do(project, requests.Discard(new_id(), LINKED))
    release(to="other", status=2)
    assert "Give a new version" in release.err
    assert files(folder) == before
    shutil.rmtree(folder)
    release(to="other")


def test_weaknesses_come_first_and_stay_on_the_card(release, project, tmp_path):
    do(project, requests.ReopenName(new_id(), "Karen"))
    do(project, requests.Edit(new_id(), LINKED, Dossier(complete=False), Dossier(complete=True)))
    assert not release("--dry-run").exists()
    listed = release.out
    card = (release() / "README.md").read_text()
    for weakness in ("missing: Karen.", "Unfinished hunts: 1 of 12", "No label audit", "No licence"):
        assert all(weakness in text for text in (listed, release.err, card))
    assert len(read(tmp_path / "release/gold.json")["entities"]) == 11
    assert "Gold mentions: 44. People: 11." in card
    add_documents(project, [Document("new", "anyone could be in here")])
    release(to="next", version="1.1", status=2)
    assert "nobody's hunt is finished" in release.err


@pytest.mark.parametrize("by", ["name", "person", "time"])
def test_splits_divide_the_gold(release, by):
    folder = release("--split-by", by)
    parts = [read(folder / f"gold-{split}.json") for split in SPLITS]
    assert sorted(each for part in parts for each in places(part)) == sorted(
        places(read(folder / "gold.json"))
    )
    assert all(part["entities"] for part in parts)
    for one, other in combinations(parts, 2):
        shared = {each["id"] for each in one["entities"]} & {each["id"] for each in other["entities"]}
        assert bool(shared) == (by == "time")
        assert by != "name" or not set(one["names"]) & set(other["names"])
        assert by != "time" or max(int(doc) for doc, _ in places(one)) < min(
            int(doc) for doc, _ in places(other)
        )


def test_seeds_change_splits_unless_an_earlier_release_fixes_them(release, namesake):
    def names(folder):
        return [read(folder / f"gold-{split}.json")["names"] for split in SPLITS]

    first, second = release(), release("--seed", "1", to="second", version="2")
    assert sorted(name for part in names(first) for name in part) == sorted(NAMES)
    assert names(first)[2] != names(second)[2]
    assert "has seen test gold" in namesake("compare-releases", first, second)[1]
    assert names(release("--seed", "1", "--splits-from", first, to="third", version="3")) == names(first)


def test_too_few_names_are_split_by_person(release, project):
    do(project, *(requests.Discard(new_id(), f"{name}-{last}") for name in NAMES[::3] for last in SURNAMES))
    assert read(release() / "manifest.json")["split_by"] == "person"
    assert "too few first names" in release.err


def test_held_back_gold_is_nowhere_in_the_release(release, rehydrate, tmp_path):
    public, own = release("--hold-back-test"), release(to="own")
    hidden = read(own / "gold-test.json")
    said = words(public)
    handles = [
        each["doc"] for person in hidden["entities"] for each in person["mentions"] if not each["stream"]
    ]
    assert handles
    assert not any(f"'{doc}'" in said or f'"{doc}"' in said for doc in handles)
    assert not any(person["id"] in said for person in hidden["entities"])
    assert places(read(public / "gold.json")) == places(read(own / "gold.json")) - places(hidden)
    copy = write_copy(tmp_path / "copy.jsonl")
    rehydrate(own, copy)
    assert not (rehydrate(public, copy)[0] / "gold-test.json").exists()


@pytest.mark.parametrize("seen", [False, True])
def test_the_card_marks_a_baseline_that_was_trained_on_this_gold(release, monkeypatch, seen):
    if seen:
        monkeypatch.setattr(Model, "learnt_from", lambda _, gold: bool(gold))
    card = (release("--baselines", "same-name,learned") / "README.md").read_text(encoding="utf-8")
    assert ("learned (trained on this gold)" in card.replace("\\", "")) == seen
    assert "same-name (" not in card.replace("\\", "")


def test_a_whole_copy_gives_the_projects_own_stream_and_the_cards_baselines(
    release, rehydrate, namesake, project, tmp_path
):
    folder = release("--baselines", "same-name,stream")
    task, result = rehydrate(folder, write_copy(tmp_path / "copy.jsonl"))
    assert (task / "stream.jsonl").read_text() == namesake(
        "--project", project.folder, "export", "stream", "-o", "-"
    )[1]
    assert result["coverage"]["all"] == {"posts": [36, 36], "mentions": [48, 48], "people": [12, 12]}
    on_card = read(folder / "manifest.json")["baselines"]
    assert result["baselines"] == on_card
    namesake("resolve", task / "stream.jsonl", "-o", tmp_path / "r.tsv", "--method", "stream")
    (claimed,) = (
        each["metrics"] for each in on_card if (each["baseline"], each["split"]) == ("stream", "test")
    )
    found = scores(namesake, task / "gold-test.json", tmp_path / "r.tsv")[0]
    assert found == pytest.approx([claimed["ceafe"][0], claimed["bcubed_people"][0]], abs=1e-6)
    assert found[0] < 1
    own, _ = rehydrate(release("--with-text", to="full"), to="own")
    assert all(
        (own / name).read_bytes() == (task / name).read_bytes() for name in ("stream.jsonl", "gold.json")
    )


@pytest.mark.parametrize("by", ["name", "time"])
def test_a_perfect_response_scores_100_on_what_survives(release, rehydrate, namesake, tmp_path, by):
    lost, edited = ["000", "00100", "00200", "00300", "00105"], ["007", "00301"]
    task, result = rehydrate(release("--split-by", by), write_copy(tmp_path / "copy.jsonl", lost, edited))
    assert result["posts"] == {"absent": 4, "changed": 1, "not_shared": 0, "repaired": 31, "same": 0}
    assert result["coverage"]["all"] == {"posts": [31, 36], "mentions": [41, 48], "people": [11, 12]}
    texts = {post.id: post.text for post in POSTS}
    for person in read(task / "gold.json")["entities"]:
        assert all(
            each["text"] == texts[each["doc"]][each["start"] : each["end"]] for each in person["mentions"]
        )
    for suffix in ("", "-train", "-dev"):
        stream = task / f"stream{suffix * (by == 'time')}.jsonl"
        response = perfect_response(task / "gold.json", stream, tmp_path / "r.tsv")
        assert scores(namesake, task / f"gold{suffix}.json", response) == [[1, 1]]


def test_two_readers_get_one_task(release, rehydrate, tmp_path):
    folder = release()
    mine = write_copy(tmp_path / "mine.jsonl", lost=["001", "00302"])
    theirs = write_copy(tmp_path / "theirs.jsonl", edited=["002"], damage=str)
    my_list, their_list = (rehydrate(folder, copy, to=copy.stem)[0] / "posts.txt" for copy in (mine, theirs))
    ours, result = rehydrate(folder, mine, "--shared-with", their_list, to="a")
    same, _ = rehydrate(folder, theirs, "--shared-with", my_list, to="b")
    assert result["coverage"]["all"]["mentions"] == [45, 48]
    assert all(
        (ours / name).read_bytes() == (same / name).read_bytes() for name in ("stream.jsonl", "gold.json")
    )


def test_posts_are_found_in_tables_and_across_files(release, rehydrate, tmp_path):
    with (tmp_path / "a.csv").open("w", newline="", encoding="utf-8-sig") as out:
        csv.writer(out).writerows(
            [("Tweet ID", "Tweet Text"), *((post.id, post.text) for post in POSTS[:20])]
        )
    rest = write_copy(tmp_path / "b.jsonl", edited=[post.id for post in POSTS[:20]])
    _, result = rehydrate(release("--all"), rest, tmp_path / "a.csv", rest)
    assert result["coverage"]["all"]["posts"] == [49, 49]
    _, result = rehydrate(tmp_path / "release", rest, "--id-column", "author", "--by-text")
    assert result["coverage"]["all"]["posts"] == [29, 49]


def test_rehydrate_says_why_it_cannot(release, namesake, tmp_path):
    folder, copy = release(), write_copy(tmp_path / "copy.jsonl")

    def refusal(*arguments, to=tmp_path / "task"):
        status, _, err = namesake("rehydrate", *arguments, "-o", to)
        assert (status, (tmp_path / "task").exists()) == (2, False)
        return err

    assert "holds no text" in refusal(folder)
    assert "is not a release" in refusal(tmp_path, copy)
    assert "exists already" in refusal(folder, copy, to=folder)
    assert "other texts" in refusal(folder, write_copy(tmp_path / "lower.jsonl", damage=str.lower))
    assert "None has one of its ids" in refusal(folder, copy, "--id-column", "author")
    (folder / "README.md").write_text("Publishers edit this.")
    (folder / "data/mentions.parquet").write_text("version https://git-lfs.github.com/spec/v1")
    assert "mentions.parquet is not the file that was released" in refusal(folder, copy)


@pytest.mark.parametrize(
    "options",
    [
        ("--version", "../1"),
        ("--shares", "80,20"),
        ("--shares", "nan,1,1"),
        ("--baselines", "best"),
        ("--url", "x"),
    ],
)
def test_bad_options_write_nothing(release, options):
    assert not release(*options, status=2).exists()


def test_versions_are_compared(release, project, namesake):
    first = release()
    add_documents(project, [Document("new", "Ann", 1409478400, None, [Span(0, 3)])])
    handle = next(each for each in read(first / "gold.json")["entities"] if each.get("wikidata"))["mentions"][
        3
    ]
    do(
        project,
        requests.Merge(new_id(), "Karen-Marrow", "Karen-Quillon"),
        requests.Split(
            new_id(), LINKED, [Target(handle["doc"], handle["start"], handle["end"])], "fan", "A fan"
        ),
        requests.Discard(new_id(), "Jose-Marrow"),
        requests.Label(new_id(), "ann", [Target("new", 0, 3)], create="Ann"),
        requests.Finish(new_id(), [*(PEOPLE.keys() - {"Karen-Marrow"}), "fan", "ann"]),
    )
    second = release("--splits-from", first, to="second", version="1.1")
    found = json.loads(namesake("compare-releases", first, second, "--json")[1])
    assert found["posts"] == {"before": 36, "after": 37, "added": 1, "removed": 0, "changed": 0}
    assert found["mentions"] == {"before": 48, "after": 45, "added": 1, "removed": 4, "changed": 5}
    changes = [
        (each["change"], each["name"]) for each in found["changes"] if "moved" not in each["change"][:5]
    ]
    assert changes == [("added", ""), ("removed", ""), ("split", "Roger Valdane"), ("merged", "")]
    assert json.loads(namesake("compare-releases", first, first, "--json")[1])["changes"] == []


def test_gold_that_is_held_back_does_not_count_as_removed(release, namesake):
    whole, public = release(), release("--hold-back-test", to="public")
    for pair in [(whole, public), (public, whole), (public, public)]:
        found = json.loads(namesake("compare-releases", *pair, "--json")[1])
        assert found["people"] == {"before": 9, "after": 9, "added": 0, "removed": 0, "changed": 0}
        assert (found["mentions"]["before"], found["changes"], len(found["notes"])) == (36, [], 1)


def test_gold_that_moves_into_test_is_noticed_though_the_earlier_release_holds_back(release, namesake):
    first, second = release("--hold-back-test"), release("--seed", "5", to="second", version="1.1")
    found = json.loads(namesake("compare-releases", first, second, "--json")[1])
    assert (found["mentions"]["removed"], found["people"]["removed"]) == (0, 0)
    assert found["notes"][-1].startswith("12 mentions have moved from train or dev into test")


def test_a_copy_with_no_posts_is_not_blamed_on_its_ids(release, namesake, tmp_path):
    (tmp_path / "mine.csv").write_text("id,text\n")
    status, _, err = namesake("rehydrate", release(), tmp_path / "mine.csv", "-o", tmp_path / "task")
    assert (status, "No post could be read" in err, "--by-text" in err) == (2, True, False)


def test_a_releases_gold_can_be_imported(release, namesake, second):
    add_documents(second, POSTS)
    assert namesake("--project", second.folder, "import-gold", release() / "gold.json")[0] == 0
    with open_dataset(second.folder) as copy:
        assert "Karen Marrow" in copy.people()["name"].to_pylist()
        assert set(copy.labels()["by"].to_pylist()) == {"annotator-1"}


def test_notebooks_see_a_project_and_its_release_alike(release, project, tmp_path):
    with open_dataset(project.folder) as live, open_dataset(str(release("--with-text", "--all"))) as frozen:
        assert frozen.posts().drop_columns("checksum").equals(live.posts())
        assert frozen.mentions().equals(live.mentions())
        columns = ["doc", "start", "end", "text", "stream_start", "proposed_by"]
        assert frozen.labels().select(columns).sort_by("doc").equals(live.labels().select(columns))
        assert frozen.people()["mentions"].to_pylist() == live.people()["mentions"].to_pylist() == [4] * 12
        for dataset in (live, frozen):
            assert dataset.posts(live.labels()["doc"][:1])["id"].to_pylist() == ["000"]
        assert live.decisions()["kind"].to_pylist()[-1] == "finish"
        with pytest.raises(InputError, match="holds no decisions"):
            frozen.decisions()
    with pytest.raises(InputError, match="neither a project nor a release"):
        open_dataset(tmp_path)


def test_pandas_datasets_and_mlcroissant_load_it(release, project, tmp_path, monkeypatch, caplog):
    for name in ("HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE", "HF_HUB_DISABLE_TELEMETRY"):
        monkeypatch.setenv(name, "1")
    for name in ("HF_HOME", "CROISSANT_CACHE"):
        monkeypatch.setenv(name, str(tmp_path / "cache"))
    import datasets
    import mlcroissant
    import pandas as pd
    from huggingface_hub import DatasetCard

    about = "--license", "CC-BY-4.0", "--author", "A {Team}", "--description", "---\n<script>: #1"
    folder = release(*about, "--name", "no", "--url", "https://example.org/names")
    assert pd.read_parquet(folder / "data/posts.parquet")["id"][0] == "000"
    assert datasets.load_dataset(str(folder)).num_rows == {"train": 24, "dev": 12, "test": 12}
    for table, rows in {"posts": 36, "mentions": 72, "people": 12, "baselines": 72}.items():
        assert len(datasets.load_dataset(str(folder), table, split="train")) == rows
    card = DatasetCard.load(folder / "README.md")
    assert (card.data.license, card.data.pretty_name) == ("cc-by-4.0", "no 1.0")
    assert "<script>" not in card.text
    assert "> " + current_guidelines(project).markdown.strip().splitlines()[-1] in card.text
    caplog.clear()
    described = mlcroissant.Dataset(folder / "croissant.json")
    assert (described.metadata.issues.warnings, caplog.messages) == (set(), [])
    for table, rows in {"labels-test": 12, "posts": 36, "people": 12}.items():
        assert len(list(described.records(table))) == rows


def test_the_card_gives_the_language_filter_and_the_sources(namesake, second, tmp_path):
    posts = [("1", "Roger wins", "en"), ("2", "go Roger", "en"), ("3", "allez Roger", "fr")]
    lines = (
        json.dumps({"id": doc, "text": text, "lang": lang, "mentions": [{"start": 0, "end": 2}]})
        for doc, text, lang in posts
    )
    (tmp_path / "my-secret-file.jsonl").write_text("\n".join(lines))
    response = write_rows(tmp_path / "r.tsv", [("1", 0, 2, "a"), ("2", 0, 2, "b")])
    project = "--project", second.folder
    assert (
        namesake(
            *project, "import", tmp_path / "my-secret-file.jsonl", "--language", "en", "--extract", "never"
        )[0]
        == 0
    )
    assert namesake(*project, "propose", response, "--source", "helper")[0] == 0
    targets = [Target("1", 0, 2, proposed_by=("helper",)), Target("2", 0, 2)]
    do(second, requests.Label(new_id(), "r", targets, create="Roger"), requests.Finish(new_id(), ["r"]))
    assert (
        namesake(*project, "release", "-o", tmp_path / "r", "--version", "1", "--baselines", "none")[0] == 0
    )
    card = (tmp_path / "r/README.md").read_text()
    assert all(
        part in card
        for part in (
            "language:\n- en",
            "| en | None | 1 | 2 | 1 | 33.3 |",
            "| helper | 2 | 2 | 1 | 50.0 | 1 |",
        )
    )
    assert "my-secret-file" not in words(tmp_path / "r")


def test_posts_without_lasting_ids_are_matched_by_text(namesake, second, rehydrate, tmp_path):
    texts = ["Roger & Ann", "go Roger", "go Roger", "go Roger", "Roger wins"]
    (tmp_path / "ours.txt").write_text("\n".join(texts))
    (tmp_path / "theirs.jsonl").write_text(
        "".join(
            json.dumps({"id": str(n), "text": text}) + "\n"
            for n, text in enumerate(["go Roger", "no", "Roger &amp; Ann", "go Roger"])
        )
    )
    project = "--project", second.folder
    namesake(*project, "import", tmp_path / "ours.txt", "--extractor", "rule")
    with open_dataset(second.folder) as dataset:
        first = dataset.mentions().to_pylist()[0]
    do(
        second,
        requests.Label(new_id(), "r", [Target(first["doc"], 0, 5)], create="Roger"),
        requests.Finish(new_id(), ["r"]),
    )
    namesake(*project, "release", "-o", tmp_path / "r", "--version", "1", "--baselines", "none", "--all")
    task, result = rehydrate(tmp_path / "r", tmp_path / "theirs.jsonl")
    assert [json.loads(line)["text"] for line in (task / "stream.jsonl").read_text().splitlines()] == texts[
        :3
    ]
    assert result["coverage"]["all"]["people"] == [1, 1]


def test_audits_reach_the_card_with_their_disputes_and_no_private_name(release, project):
    add_documents(project, [Document("missed", "Quillon again", 1309478400, "fan1", [Span(0, 7)])])
    do(project, requests.Finish(new_id(), list(PEOPLE)))
    for kind in (ReviewKind.LABELS, ReviewKind.COMPLETENESS):
        review = start_review(project, ANNOTATOR, ReviewRequest(kind, size=10, seed=0), no_progress)
        blindness.join(project, LOCAL, review.id)
        while rows := next_batch(project, LOCAL, review.id).rows:
            record_answer(project, LOCAL, review.id, BlindAnswer([rows[0].row], "rejected"))
        blindness.finish(project, review.id)
    card = (release() / "README.md").read_text()
    assert all(
        part in card
        for part in ("Unsettled disputes from reviews: 10.", "| All labels | 48 | 10 | 10 |", "| Everyone |")
    )
    assert not any(
        part in card for part in ("No label audit", "No completeness audit", "Quillon", ANNOTATOR.name)
    )


def test_a_removal_names_the_releases_that_hold_the_text(release, namesake, project):
    release(), release("--with-text", to="full", version="1.0-text")
    _, out, err = namesake("--project", project.folder, "remove", "00300")
    assert (out + err).count("still holds text") == (out + err).count("1.0-text") == 1


def test_a_stored_release_of_the_first_format_is_rebuilt(rehydrate, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("stored") / "release-1.zip", tmp_path)
    _, result = rehydrate(tmp_path / "made-up-1.0", write_copy(tmp_path / "copy.jsonl"))
    assert result["coverage"]["all"] == {"posts": [36, 36], "mentions": [48, 48], "people": [12, 12]}
