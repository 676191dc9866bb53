"""Effort and accuracy of the shipped models, on first names that shaped no feature, weight or threshold.

    python benchmarks/unseen_names.py replay_annotator.py semeval/documents.jsonl --baseline CHECKOUT

unseen_names.json is the gold, and docs/sheets.md says how it was made. Tune nothing on it.
"""

import argparse
import importlib
import json
import sys
import tempfile
from contextlib import chdir
from pathlib import Path
from statistics import fmean

from measure import NAMESAKE, machine, measure
from serving import served

GOLD = Path(__file__).resolve().with_suffix(".json")
METHODS = ("stream", "learned", "pairwise")


def recording(script):
    class Recording(script.Replay):
        """Also gives hunt recall as a mean over people, as a few of them have most of the mentions."""

        def hunt(self, hunted):
            hidden = {person: set() for person in hunted}
            for mention, person in self.truth.person_at.items():
                if person in hunted and mention not in self.labelled:
                    hidden[person].add(mention)
            super().hunt(hunted)
            self.found = [(len(each & self.labelled), len(each)) for each in hidden.values() if each]

    return Recording


def replay(script, gold, documents, project):
    measure(*NAMESAKE, "--project", project, "import", documents)
    with served(project) as (_, port):
        annotator = recording(script)(script.Api(f"http://127.0.0.1:{port}"), script.Truth(gold))
        figures = annotator.run(gold["names"])
    return figures | {
        "hunt_recall_per_person": round(fmean(found / hidden for found, hidden in annotator.found), 3),
        "found_of_each_person": sorted(annotator.found, key=lambda each: -each[1]),
    }


def score_resolvers(gold, documents, folder):
    """On those whom the protocol would keep."""
    kept, stream, exported = folder / "kept.json", folder / "stream.jsonl", folder / "gold.json"
    people = [person for person in gold["entities"] if len(person["mentions"]) > 1]
    kept.write_text(json.dumps(gold | {"entities": people}), encoding="utf-8")
    namesake = (*NAMESAKE, "--project", folder / "scored")
    measure(*namesake, "import", documents)
    measure(*namesake, "import-gold", kept)
    measure(*namesake, "export", "gold", "-o", exported)
    measure(*namesake, "export", "stream", "-o", stream)
    responses = [folder / f"{method}.tsv" for method in METHODS]
    for response in responses:
        measure(*NAMESAKE, "resolve", stream, "-o", response, "--method", response.stem)
    return measure(*NAMESAKE, "score", exported, *responses, "--documents", stream).output


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("replay", type=Path, help="the script of the simulated annotator")
    parser.add_argument("documents", type=Path, help="the SemEval tweets, without mentions")
    parser.add_argument("--baseline", type=Path, help="the source of another release, to replay as well")
    options = parser.parse_args()
    sys.path.insert(0, str(options.replay.resolve().parent))
    script, documents = importlib.import_module(options.replay.stem), options.documents.resolve()
    gold = json.loads(GOLD.read_text(encoding="utf-8"))
    print(machine())
    with tempfile.TemporaryDirectory() as scratch:
        print("Sheets:", json.dumps(replay(script, gold, documents, Path(scratch, "sheets"))), flush=True)
        if options.baseline:
            with chdir(options.baseline):  # `NAMESAKE` imports from the current folder first
                print("Baseline:", json.dumps(replay(script, gold, documents, Path(scratch, "baseline"))))
        print(score_resolvers(gold, documents, Path(scratch)))


if __name__ == "__main__":
    main()
