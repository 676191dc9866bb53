"""The scorer's three speed targets, each for the whole process and beside its baseline.

    python benchmarks/score.py CORPUS [--response FILE] [--scorch PROGRAM]

CORPUS holds documents.jsonl and truth.tsv, with 6M mentions for the stated targets. Unless a response is
given, it is the truth with seeded merges, splits and strays.
scorch is from PyPI; without it the first target is skipped.
"""

import argparse
import json
import random
import shutil
import sys
import tempfile
from collections import Counter
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

from measure import NAMESAKE, machine, measure, verdict

SMALL_MENTIONS = 16_000
PARTIAL_ENTITIES = 266
CSV_PASS = """
import csv, sys
for path in sys.argv[1:]:
    with open(path, newline="", encoding="utf-8") as file:
        for row in csv.reader(file, delimiter="\\t"):
            pass
"""


def write_partial_gold(truth: Path, target: Path) -> None:
    """Entities of two or more mentions, drawn by mention, as drawing a name favours the frequent."""
    with truth.open(encoding="utf-8") as lines:
        sizes = Counter(line.rpartition("\t")[2] for line in lines)
    generator = random.Random(0)
    ranked = sorted((generator.expovariate(size), entity) for entity, size in sizes.items() if size > 1)
    chosen = {"entity\n", *(entity for _, entity in ranked[:PARTIAL_ENTITIES])}
    with truth.open(encoding="utf-8") as lines, target.open("w", encoding="utf-8") as out:
        out.writelines(line for line in lines if line.rpartition("\t")[2] in chosen)


def write_complete_pair(truth: Path, gold: Path, response: Path) -> None:
    """Gold with an entity for every five mentions, and a response to it with seeded faults.

    A truth with fewer entities is cut into periods until it has enough. The response's strays tie most
    entities into one component, which is the hard case for CEAF.
    """
    import numpy as np

    with truth.open(encoding="utf-8") as lines:
        codes: dict[str, int] = {}
        people = np.array([codes.setdefault(line.rpartition("\t")[2], len(codes)) for line in lines][1:])
    mentions, generator = len(people), np.random.default_rng(0)
    for periods in range(1, 100):
        distinct, labels = np.unique(
            people * periods + np.arange(mentions) * periods // mentions, return_inverse=True
        )
        if (entities := len(distinct)) >= mentions / 5:
            break
    merged = generator.random(entities) < 0.3
    found = np.where(merged, generator.integers(entities, size=entities), np.arange(entities))[labels]
    found += entities * generator.choice(3, size=mentions, p=(0.8, 0.15, 0.05))
    found = np.where(generator.random(mentions) < 0.1, generator.permutation(found), found)
    for target, column in ((gold, labels), (response, found)):
        with truth.open(encoding="utf-8") as lines, target.open("w", encoding="utf-8") as out:
            out.write(next(lines))
            for line, label in zip(lines, column.tolist(), strict=True):
                mention = line.rpartition("\t")[0]
                out.write(f"{mention}\te{label}\n")


def against_scorch(truth: Path, response: Path, scorch: str, scratch: Path) -> None:
    files = [scratch / "gold.scorch.json", scratch / "response.scorch.json"]
    for source, target in zip((truth, response), files, strict=True):
        with source.open(encoding="utf-8") as lines:
            (scratch / "head.tsv").write_text("".join(islice(lines, SMALL_MENTIONS + 1)), encoding="utf-8")
        measure(*NAMESAKE, "convert", scratch / "head.tsv", "-o", target)
    ours, theirs = measure(*NAMESAKE, "score", *files, "--complete", "--json"), measure(scorch, *files)
    conll = json.loads(ours.output)["responses"][0]["metrics"]["conll"]["f1"]
    print(f"{SMALL_MENTIONS:,} mentions: {ours}; scorch {theirs}")
    verdict("CoNLL mean", f"{conll:.9f}", "scorch's", abs(conll - float(theirs.output.split()[-1])) < 1e-9)
    times = f"{theirs.wall / ours.wall:.0f} times faster ({theirs.cpu / ours.cpu:.0f} in CPU)"
    verdict("against scorch", times, "20 times", theirs.wall >= 20 * ours.wall)


def against_csv(
    what: str, gold: Path, response: Path, options: list[str], passes: int, gigabytes: int
) -> None:
    bare = measure(sys.executable, "-c", CSV_PASS, gold, response)
    ours = measure(*NAMESAKE, "score", gold, response, "--json", *options)
    report = json.loads(ours.output)
    scored = report["responses"][0]
    print(
        f"{what}: {report['gold']['entities']:,} entities of {report['gold']['mentions']:,} mentions against "
        f"{scored['entities']:,} of {scored['mentions']:,}, CEAFe F1 {scored['metrics']['ceafe']['f1']:.4f}\n"
        f"  score: {ours}\n  csv.reader: {bare}"
    )
    ratio = f"{ours.wall / bare.wall:.1f} passes ({ours.cpu / bare.cpu:.1f} in CPU)"
    verdict(f"{what}, time", ratio, f"{passes} passes", ours.wall <= passes * bare.wall)
    verdict(
        f"{what}, memory", f"{ours.peak_mb:,.0f} MB", f"under {gigabytes} GB", ours.peak_mb < 1000 * gigabytes
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--response", type=Path)
    parser.add_argument("--scorch", default=shutil.which("scorch"))
    arguments = parser.parse_args()
    truth = arguments.corpus / "truth.tsv"
    with tempfile.TemporaryDirectory() as folder:
        gold, partial, faulty = (Path(folder, f"{name}.tsv") for name in ("gold", "partial", "response"))
        response = arguments.response or faulty
        with get_context("spawn").Pool(1) as pool:  # so that this process stays small
            pool.apply(write_complete_pair, (truth, gold, faulty))
            pool.apply(write_partial_gold, (gold, partial))
        if arguments.scorch:
            against_scorch(gold, response, arguments.scorch, Path(folder))
        else:
            print("scorch is not installed, so that target is skipped.")
        against_csv("partial gold", partial, response, [], passes=4, gigabytes=2)
        against_csv("complete gold", gold, response, ["--complete"], passes=10, gigabytes=4)
    print(machine())


if __name__ == "__main__":
    main()
