"""The error among the answers kept, as the least trusted ones are set aside."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from bench.confidence.recorded import Bench, Result
from bench.confidence.tables import METHODS

_COLUMNS = 5


def _curve(results: list[Result]):
    """Answers with equal scores are kept or set aside together, so each counts as their mean."""
    wrong = np.array([not result.row.correct for result in results])
    _, tie = np.unique([-result.consistency for result in results], return_inverse=True)
    expected = (np.bincount(tie, wrong) / np.bincount(tie))[np.sort(tie)]
    kept = np.arange(1, len(results) + 1)
    return kept / len(results), np.cumsum(expected) / kept


async def risk_coverage(bench: Bench, path: Path) -> None:
    names = bench.labelled()
    lines = -(-len(names) // _COLUMNS)
    figure = Figure((13, 0.6 + 2.5 * lines), layout="constrained")
    for at, name in enumerate(names, 1):
        axes = figure.add_subplot(lines, _COLUMNS, at)
        for method in bench.methods:
            results = await bench.results(name, **METHODS[method])
            axes.plot(*_curve(results), label=f"{method}, {len(results)} rows")
        axes.set(title=name, xlim=(0.1, 1), ylim=(0, None))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False, fontsize="small")
    figure.supxlabel("Coverage: the share of answers kept, most consistent first")
    figure.supylabel("Risk: wrong among those kept")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=90)
