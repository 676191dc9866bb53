"""How much work the protocol takes a simulated annotator who knows the truth.

    python benchmarks/effort.py CORPUS Roger Jessica David Karen

CORPUS is a folder with documents.jsonl and truth.tsv. docs/batches-and-hunts.md defines the figures.
"""

import argparse
import random
import tempfile
import time
import uuid
from collections import Counter, defaultdict
from pathlib import Path
from urllib.parse import quote

from measure import NAMESAKE, machine, measure, verdict
from serving import Client, served

from cdc_core.formats.clusterings import read_clustering

FULL_BATCH = 20
GIVES_UP_AFTER = 40  # rows in a row without a find


def place(mention):
    return mention["doc"], mention["start"], mention["end"]


def written(row):
    return row["text"][slice(*place(row["mentions"][0])[1:])]


def decisions_for(people):
    """One for each batch, and one for each row that is not its main person's."""
    cuts = [people[at : at + FULL_BATCH] for at in range(0, len(people), FULL_BATCH)]
    return sum(1 + len(cut) - Counter(cut).most_common(1)[0][1] for cut in cuts)


class Sitting:
    def __init__(self, port, truth):
        self.server, self.truth = Client(port), truth
        self.ids, self.batches, self.first_guesses, self.waits, self.hunted_rows = {}, [], [], [], 0

    def ask(self, path, body=None):
        began = time.perf_counter()
        _, reply = self.server.call(path, body)
        if "error" in reply:
            raise SystemExit(f"{path}: {reply['error']['message']}")
        if path.endswith("/next"):
            self.waits.append(time.perf_counter() - began)
        return reply

    def who(self, row):
        return self.truth.get(place(row["mentions"][0]))

    def answer(self, kind, rows, **person):
        if mentions := [mention for row in rows for mention in row["mentions"]]:
            self.ask("decisions", {"id": str(uuid.uuid4()), "kind": kind, "mentions": mentions, **person})

    def label(self, name):
        self.ask("names", {"name": name})
        while (batch := self.ask(f"names/{quote(name)}/next"))["rows"]:
            self.batches.append(batch["rows"])
            people = Counter(map(self.who, batch["rows"]))
            if main := self.ids.get(people.most_common(1)[0][0]):
                self.first_guesses.append(batch["suggestions"][:1] == [main])
            for person in people:
                rows = [row for row in batch["rows"] if self.who(row) == person]
                if person is None:
                    self.answer("skip", rows)
                    continue
                if person not in self.ids:
                    self.ids[person] = self.ask("entities", {"name": max(map(written, rows), key=len)})["id"]
                self.answer("label", rows, entity=self.ids[person])
        return self.ask(f"names/{quote(name)}/close", {})["kept"]

    def hunt(self, person):
        entity, in_vain = self.ids[person], 0
        while in_vain < GIVES_UP_AFTER and (rows := self.ask(f"entities/{entity}/next")["rows"]):
            found = [row for row in rows if self.who(row) == person]
            self.answer("label", found, entity=entity)
            self.answer("reject", [row for row in rows if self.who(row) != person], entity=entity)
            self.hunted_rows += len(rows)
            in_vain = 0 if found else in_vain + len(rows)

    def effort(self, batches):
        """Decisions, and the share of the way from batches by spelling to batches by person."""
        rows = sorted((row for batch in batches for row in batch), key=lambda row: place(row["mentions"][0]))

        def grouped_by(key):
            groups = defaultdict(list)
            for row in rows:
                groups[key(row)].append(self.who(row))
            return sum(map(decisions_for, groups.values()))

        made = sum(decisions_for(list(map(self.who, batch))) for batch in batches)
        by_spelling, by_person = grouped_by(lambda row: written(row).casefold()), grouped_by(self.who)
        return made, by_spelling, (by_spelling - made) / max(1, by_spelling - by_person)


def report(sitting, kept, least_gap):
    rows = [row for batch in sitting.batches for row in batch]
    named = {place(mention) for row in rows if sitting.who(row) for mention in row["mentions"]}
    hidden = {mention for mention, person in sitting.truth.items() if person in kept} - named
    gold = {place(m): person["id"] for person in sitting.ask("gold")["entities"] for m in person["mentions"]}
    right = {m for m, entity in gold.items() if sitting.ids.get(sitting.truth.get(m)) == entity}
    made, by_spelling, gap = sitting.effort(sitting.batches)
    waits = sorted(sitting.waits)
    print(
        f"{len(named):,} mentions of {len(sitting.ids):,} people; {len(hidden):,} more to hunt ({machine()})"
    )
    for what, value, target, at_least in (
        ("gap closed", gap, least_gap, True),
        ("rows per mention", len(rows) / len(named), 0.82, False),
        ("hunt recall", len(hidden & right) / len(hidden) if hidden else 1, 0.93, True),
        ("hunt rows per person", sitting.hunted_rows / max(1, len(kept)), 40, False),
        ("gold precision", len(right) / max(1, len(gold)), 0.999, True),
        ("next batch, p95 in ms", 1000 * waits[int(0.95 * len(waits))], 100, False),
        ("next batch, slowest in ms", 1000 * waits[-1], 1000, False),
    ):
        met = value >= target if at_least else value <= target
        verdict(what, f"{value:.3f}", f"at {'least' if at_least else 'most'} {target}", met)
    marked = [[row for row in batch if not row["missed"]] for batch in sitting.batches]
    print(f"decisions per mention: {made / len(named):.3f} (by spelling: {by_spelling / len(named):.3f})")
    print(f"first suggestion right: {sum(sitting.first_guesses) / max(1, len(sitting.first_guesses)):.3f}")
    print(
        f"marked mentions only: gap closed {sitting.effort(marked)[2]:.3f}, "
        f"rows per mention {sum(map(len, marked)) / len(named):.3f}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("names", nargs="+")
    parser.add_argument(
        "--project", type=Path, help="a project with the corpus imported and nothing labelled"
    )
    parser.add_argument("--least-gap", type=float, default=0.5, help="the target for gap closed")
    parser.add_argument("--hunts", type=int, help="hunt only this many people, drawn at random")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.project or Path(scratch, "project")
        if not args.project:
            measure(*NAMESAKE, "--project", folder, "import", args.corpus / "documents.jsonl")
        truth = read_clustering(args.corpus / "truth.tsv").to_mapping()
        with served(folder) as (_, port):
            sitting = Sitting(port, truth)
            entities = {entity for name in args.names for entity in sitting.label(name)}
            kept = {person for person, entity in sitting.ids.items() if entity in entities}
            if args.hunts:
                kept = set(random.Random(0).sample(sorted(kept), min(args.hunts, len(kept))))
            for person in sorted(kept):
                sitting.hunt(person)
            report(sitting, kept, args.least_gap)


if __name__ == "__main__":
    main()
