"""Latency over HTTP on a large corpus: search, near terms, sheets, saves (also during an import) and pages.

    python benchmarks/latency.py CORPUS PROJECT

PROJECT is a throwaway project into which CORPUS/documents.jsonl has been imported, as
`benchmarks/importing.py --keep` leaves. The run adds copies of some posts to it under new ids.
Labels go to a scratch project that shares its corpus file. It runs on Linux.
"""

import argparse
import json
import random
import re
import resource
import subprocess
import tempfile
import time
import uuid
from collections import Counter, defaultdict
from html import unescape
from itertools import islice, pairwise
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from measure import NAMESAKE, machine
from serving import Client, served

from annotator.corpus.documents import corpus_totals
from annotator.corpus.tokens import spaced_terms
from annotator.store.project import CORPUS_FILE, Project

OPEN_HUNTS = 300
IMPORTED_MEANWHILE = 450_000  # enough for a commit to fall among the saves


class TimedClient(Client):
    def __init__(self, port: int, server: int) -> None:
        super().__init__(port)
        self.times: dict[str, list[tuple[float, str]]] = defaultdict(list)
        self.cpu: dict[str, list[float]] = defaultdict(list)
        self.server_clock = ~server << 3 | 2  # Linux's id for the CPU clock of that process

    def fetch(self, kind: str, path: str, body: object = None) -> bytes:
        began, cpu_before = time.perf_counter(), time.clock_gettime(self.server_clock)
        status, data = self.request(path, body)
        self.times[kind].append((1000 * (time.perf_counter() - began), path))
        self.cpu[kind].append(1000 * (time.clock_gettime(self.server_clock) - cpu_before))
        if status >= 400:
            raise RuntimeError(f"{path}: {status} {data[:300]!r}")
        return data

    def api(self, kind: str, route: str, body: object = None, **query: object) -> Any:
        return json.loads(self.fetch(kind, f"/api/v1/{quote(route)}?{urlencode(query)}".rstrip("?"), body))

    def label(self, kind: str, entity: str, mentions: list[dict[str, Any]]) -> str:
        decision: dict[str, Any] = {
            "id": str(uuid.uuid4()),
            "kind": "label",
            "entity": entity,
            "mentions": mentions,
        }
        self.api(kind, "decisions", decision)
        return decision["id"]


def sample_posts(documents: Path) -> list[dict[str, Any]]:
    with documents.open("rb") as lines:
        return [json.loads(line) for line in islice(lines, 50_000)]


def full_names(posts: list[dict[str, Any]]) -> list[str]:
    """The commonest first."""
    spellings = (post["text"][span["start"] : span["end"]] for post in posts for span in post["mentions"])
    counts = Counter(spelling for spelling in spellings if re.fullmatch("[A-Z][a-z]+ [A-Z][a-z]+", spelling))
    return [name for name, _ in counts.most_common()]


def look_up(client: TimedClient, names: list[str], posts: list[dict[str, Any]]) -> None:
    """No search is made twice, as the server remembers the latest."""
    rng = random.Random(1)
    chosen = names[:30] + rng.sample(names[30:], 30)
    words = list(dict.fromkeys(word for name in chosen for word in name.split()))
    client.api("first search after a start", "search", q=names[-1])
    for word in words:
        client.api("name search", "search", q=word)
    for name in chosen[::2]:
        client.api("name search", "search", q=name)
        client.api("name search", "search", q=f'"{name}"')
    for method in ("edit", "jaro-winkler", "metaphone"):
        for word in words[::3]:
            client.api(f"terms: {method}", "terms", q=word, method=method)
    day = posts[0]["time"][:10]
    for word, post in zip(words[:20], rng.sample(posts, 20), strict=True):
        client.api("search by prefix", "search", q=f"{word[:4]}*")
        client.api("search by author", "search", author=post["author"])
        client.api("search by date", "search", q=word, since=day, until=day)
    counts = Counter(word for post in posts for word in spaced_terms(post["text"]).split() if word.isalpha())
    commonest = [word for word, _ in counts.most_common() if len(word) > 2][:8]
    for word in commonest:
        total = client.api("search for the commonest words", "search", q=word)["total"]
        last = client.api("last page of those, by offset", "search", q=word, offset=total - 2, limit=1)
        final = client.api("last page of those, by cursor", "search", q=word, after=last["next"])
        assert len(final["hits"]) == 1
    for pair in pairwise(commonest[:4]):
        client.api("search for two of them", "search", q=" ".join(pair))


def explore_hunt(client: TimedClient, entity: str) -> None:
    """What the hunt's page asks for beside the ranked list."""
    overview = client.api("where a hunt stands", f"entities/{entity}/hunt")
    busiest = max(overview["timeline"], key=lambda period: period["mentions"])
    scopes = [{"channel": channel} for channel in ("surname", "edit", "author", "context", "burst")]
    scopes += [{"from": busiest["from"], "to": busiest["to"]}]
    scopes += [{"term": word["word"], "channel": "context"} for word in overview["context_words"][:1]]
    for scope in scopes:
        client.api("one channel or period of a hunt", f"entities/{entity}/next", **scope)


def accept(client: TimedClient, sheet: dict[str, Any]) -> None:
    """Saves a sheet as Enter does. A row without a proposal gets the model's guess."""
    parts: list[dict[str, Any]] = []
    created: dict[str, str] = {}
    for row in sheet["rows"]:
        answer, mentions = row["proposal"] or row["guess"] or {}, row["mentions"]
        if key := answer.get("new"):
            name = {} if key in created else {"create": row["new_name"]}
            entity = created.setdefault(key, uuid.uuid4().hex)
            parts.append({"kind": "label", "entity": entity, "mentions": mentions, **name})
        elif "entity" in answer:
            parts.append({"kind": "label", "entity": answer["entity"], "mentions": mentions})
        else:
            rejections = [{"kind": "reject", "entity": each, "mentions": mentions} for each in row["asked"]]
            parts += rejections or [{"kind": "skip", "mentions": mentions}]
    client.api("save a sheet", "decisions", {"id": str(uuid.uuid4()), "kind": "answers", "parts": parts})


def work_through(client: TimedClient, route: str, kind: str, sheets: int) -> None:
    for number in range(sheets):
        sheet = client.api(f"next sheet of {kind}" if number else f"first sheet of {kind}", route)
        if not sheet["rows"]:
            return
        accept(client, sheet)


def open_hunts(client: TimedClient, names: list[str], posts: list[dict[str, Any]]) -> list[str]:
    """Makes a person of each full name, with its mentions in these posts."""
    mentions: dict[str, list[dict[str, Any]]] = {name: [] for name in names}
    for post in posts:
        for start, end in ((span["start"], span["end"]) for span in post["mentions"]):
            mentions.get(post["text"][start:end], []).append({"doc": post["id"], "start": start, "end": end})
    people = [client.api("making a person", "entities", {"name": name})["id"] for name in names]
    for entity, name in zip(people, names, strict=True):
        client.label("save", entity, mentions[name])
    return people


def annotate(
    client: TimedClient, names: list[str], posts: list[dict[str, Any]]
) -> tuple[str, list[dict[str, Any]]]:
    """Labels sheets of three names, and hunts many people. Returns a person and mentions left to label."""
    firsts = list(dict.fromkeys(name.split()[0] for name in (names[0], names[20], names[200])))
    for first in firsts:
        client.api("starting a name", "names", {"name": first})
        work_through(client, f"names/{first}/sheet", "a name", 40)
    kept = [
        each for first in firsts for each in client.api("closing a name", f"names/{first}/close", {})["kept"]
    ]
    others = [name for name in names if set(name.split()).isdisjoint(firsts)]
    kept += open_hunts(client, others[: max(0, OPEN_HUNTS - len(kept))], posts)
    print(f"{len(kept)} hunts are open")
    began = time.perf_counter()
    work_through(client, "hunts/sheet", "the hunts", 50)
    while client.api("where all hunts stand", "hunts")["unsearched"]:
        time.sleep(1)
    print(f"all were searched after {time.perf_counter() - began:.0f} s")
    work_through(client, "hunts/sheet", "the hunts, all searched", 100)
    for entity in kept[:5]:
        client.api("one person's batch", f"entities/{entity}/next")
        explore_hunt(client, entity)
    client.api("likely duplicates", "duplicates")
    hits = client.api("name search", "search", q=names[100].split()[0])["hits"]
    return entity, [
        {"doc": hit["doc"], "start": span["start"], "end": span["end"]}
        for hit in hits
        for span in hit["mentions"][:1]
        if not hit["labels"]
    ][:20]


def visit_pages(client: TimedClient) -> None:
    """Follows links from the home page, two pages of each kind."""
    waiting, seen, kinds = ["/"], {"/"}, Counter[str]()
    while waiting:
        path = waiting.pop(0)
        html = client.fetch("first visit of a page", path).decode(errors="replace")
        for _ in range(3):
            client.fetch("page", path)
        for link in map(unescape, re.findall(r'(?:href|img[^>]* src)="(/[^"#]*)', html)):
            kind = re.sub(r"(?<=/names/)[^/?]+|(?<=/people/)[^/?]+|(?<==)[^&]*", "", link)
            is_page = not re.match(r"/(static|api)/|.*\.(jsonl?|tsv|csv|pdf|zip|conll|gz)\b", link)
            if is_page and link not in seen and kinds[kind] < 2:
                kinds[kind] += 1
                seen.add(link)
                waiting.append(link)


def save_during_import(
    client: TimedClient, folder: Path, documents: Path, entity: str, mentions: list[Any]
) -> None:
    copies, mark = folder / "copies.jsonl", uuid.uuid4().hex[:6]
    with documents.open("rb") as lines, copies.open("w") as output:
        for post in map(json.loads, islice(lines, IMPORTED_MEANWHILE)):
            print(json.dumps(post | {"id": f"{mark}-{post['id']}"}), file=output)
    with subprocess.Popen([*NAMESAKE, "--project", folder, "import", copies]) as importing:
        while importing.poll() is None:
            decision = client.label("save during an import", entity, mentions)
            client.api(
                "save during an import",
                "decisions",
                {"id": f"un{decision}", "kind": "undo", "decision": decision},
            )
            time.sleep(0.1)
    assert importing.returncode == 0


def report(client: TimedClient) -> None:
    for kind, taken in client.times.items():
        taken.sort()
        median, p95, (longest, path) = taken[len(taken) // 2][0], taken[int(0.95 * len(taken))][0], taken[-1]
        figures = f"median {median:.0f} ms, p95 {p95:.0f} ms, longest {longest:.0f} ms of {len(taken)}"
        cpu = sorted(client.cpu[kind])
        figures += f"; server CPU p95 {cpu[int(0.95 * len(cpu))]:.0f} ms, longest {cpu[-1]:.0f} ms"
        print(f"{kind}: {figures} [{path}]", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("project", type=Path)
    parser.add_argument("--search-only", action="store_true", help="only search and terms; changes nothing")
    args = parser.parse_args()
    file = args.corpus / "documents.jsonl"
    posts = sample_posts(file)
    names = full_names(posts)
    with tempfile.TemporaryDirectory(dir=args.project) as scratch:
        folder = Path(scratch)
        (folder / CORPUS_FILE).symlink_to((args.project / CORPUS_FILE).resolve(strict=True))
        with Project(folder, create=True) as project:
            documents = corpus_totals(project).documents
        print(f"{documents:,} documents; {machine()}")
        with served(folder) as (server, port):
            client = TimedClient(port, server.pid)
            try:
                look_up(client, names, posts)
                if not args.search_only:
                    entity, mentions = annotate(client, names, posts)
                    visit_pages(client)
                    save_during_import(client, folder, file, entity, mentions)
            finally:
                report(client)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"largest process: {peak:,.0f} MB; {machine()}")


if __name__ == "__main__":
    main()
