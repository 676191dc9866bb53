"""How often a 95% interval from a sample of gold entities covers the score on all the gold.

    python benchmarks/interval_coverage.py TRUTH RESPONSE [--entities 10,30,100,266] [--trials 1000]

Each trial draws entities uniformly, scores the response against them as partial gold, and takes the
bootstrap interval of each F1. A trial of the second kind draws only among entities of two or more
mentions, as the protocol does, and is held against the score on all of those.
"""

import argparse

import numpy as np

from cdc_core.formats.clusterings import read_clustering
from cdc_core.metrics import uncertainty
from cdc_core.metrics.evaluation import overlap_of
from cdc_core.metrics.matching import Matching
from cdc_core.metrics.overlap import Overlap
from cdc_core.metrics.scores import TITLES, score_table, score_totals
from cdc_core.tables import Cell, Table

METRICS = ("ceafe", "muc", "bcubed", "ceafm", "lea", "blanc")
RESAMPLES = 1000


def simulate(full: Overlap, entities: int, trials: int) -> list[Cell]:
    """For each metric, the percentage of trials covered and the mean error in points."""
    truth, generator = score_table(full, METRICS), np.random.default_rng(entities)
    outcomes = []
    for trial in range(trials):
        kept = np.zeros(len(full.gold_sizes), dtype=bool)
        kept[generator.choice(len(kept), entities, replace=False)] = True
        tally = uncertainty.tally(full.keeping(kept), METRICS, trial)
        scores = score_totals(uncertainty.totals(tally), METRICS)
        intervals = uncertainty.intervals(tally, METRICS, RESAMPLES, trial)
        bounds = {name: intervals[name]["f1"] if name in intervals else (0, 0) for name in METRICS}
        outcomes.append(
            [
                (bounds[name][0] <= truth[name].f1 <= bounds[name][1], scores[name].f1 - truth[name].f1)
                for name in METRICS
            ]
        )
    return [f"{covered:.0f}% ({error:+.1f})" for covered, error in 100 * np.mean(outcomes, axis=0)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("truth")
    parser.add_argument("response")
    parser.add_argument("--entities", default="10,30,100,266")
    parser.add_argument("--trials", type=int, default=1000)
    arguments = parser.parse_args()
    matching = Matching(read_clustering(arguments.truth), read_clustering(arguments.response), False)
    whole = overlap_of(matching, complete=True)
    for title, full in (("All entities", whole), ("No singletons", whole.keeping(whole.gold_sizes > 1))):
        sizes = [size for size in map(int, arguments.entities.split(",")) if size < len(full.gold_sizes)]
        rows = [[size, *simulate(full, size, arguments.trials)] for size in sizes]
        rows.append(
            [
                len(full.gold_sizes),
                *(f"{100 * found.f1:.1f}" for found in score_table(full, METRICS).values()),
            ]
        )
        print(f"{title}: coverage (mean error), and last the full score")
        print(Table(title, ("Entities", *(TITLES[name] for name in METRICS)), rows).to_text(), flush=True)


if __name__ == "__main__":
    main()
