"""Run the whole sampling experiment, and write its tables and figures."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from cdc_core.documents import Document
from cdc_core.executor import Executor
from cdc_core.experiments.sampling import report
from cdc_core.experiments.sampling.crossfold import CrossFold
from cdc_core.experiments.sampling.journal import Journal
from cdc_core.experiments.sampling.plan import Plan
from cdc_core.experiments.sampling.slices import GoldRows, cut_slices
from cdc_core.experiments.sampling.traces import follow_policies
from cdc_core.figures import render_figure
from cdc_core.progress import Progress, no_progress
from cdc_core.tables import Table

MAIN_TABLES = ("scores", "reference-ages")  # the rest are too long to show
_FEWEST_FOR_SIGNIFICANCE = 6  # five wins in five have a two-sided p of 0.0625


@dataclass(frozen=True)
class Results:
    notes: list[str]
    tables: dict[str, Table]  # by file name, as are the charts
    charts: dict[str, report.Chart]

    def write(self, folder: Path) -> None:
        for name, table in (self.tables | {name: chart.table for name, chart in self.charts.items()}).items():
            (folder / f"{name}.csv").write_text(table.to_csv(), encoding="utf-8", newline="")
            (folder / f"{name}.tex").write_text(table.to_latex(), encoding="utf-8")
        for name, chart in self.charts.items():
            (folder / f"{name}.svg").write_bytes(render_figure(chart.draw, "svg"))
            (folder / f"{name}.pdf").write_bytes(render_figure(chart.draw, "pdf"))


def run_experiment(
    read: Callable[[], Iterable[Document]],
    gold: GoldRows,
    plan: Plan,
    journal: Path,
    executor: Executor,
    progress: Progress = no_progress,
) -> Results:
    """Runs that the file `journal` already holds are not made again."""
    slices = cut_slices(read, gold, plan.slices, progress)
    folds = CrossFold(slices, plan, Journal(journal), executor, progress)
    mentions = sum(map(len, slices))
    sizes = plan.sizes(mentions // plan.slices)
    link = folds.link_threshold()
    outcomes = folds.outcomes(sizes, link)
    traces = follow_policies(folds, sizes[len(sizes) // 2], link)
    notes = [
        f"{mentions:,} mentions in {plan.slices} slices, scored against "
        f"{'complete' if plan.complete else 'partial'} gold. "
        f"The first slice set the link threshold to {link:g}.",
        "* is better than window, and † better than the same policy without diversity "
        "(Wilcoxon signed-rank test over the slices, at 5%).",
    ]
    if plan.slices - 1 < _FEWEST_FOR_SIGNIFICANCE:
        notes.append(f"Nothing can be significant with fewer than {_FEWEST_FOR_SIGNIFICANCE + 1} slices.")
    scores = report.score_table(outcomes)
    tables = {
        "scores": scores,
        "reference-ages": report.age_table(traces),
        "slices": report.slice_table(outcomes),
    }
    return Results(notes, tables, report.charts(scores, sizes, traces))
