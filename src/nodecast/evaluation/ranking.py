"""Evaluate `rank` on held-out members."""

from __future__ import annotations

from typing import TYPE_CHECKING

from nodecast.core.types import Frame, GraphLike, LabelsLike, PathLike
from nodecast.evaluation.ranking_trials import REPEATS, SHARE, K, try_ranking
from nodecast.evaluation.report.page import check_report
from nodecast.evaluation.report.ranking import write_ranking_report

if TYPE_CHECKING:
    import pandas as pd

_BRIEF = ["label", "method", "given", "hidden", "average_precision", "precision_at_k"]


def evaluate_ranking(
    graph: GraphLike,
    positives: LabelsLike | Frame,
    negatives: LabelsLike | Frame | None = None,
    *,
    share: float = SHARE,
    repeats: int = REPEATS,
    k: int = K,
    seed: int = 0,
    details: bool = False,
    report: PathLike | None = None,
) -> pd.DataFrame:
    """Measure how well `rank` recovers held-out members of sets, beside personalised PageRank and chance.

    A set with five or more known negatives is scored on its held-out members and negatives alone. Otherwise every
    other node counts as a negative.

    Parameters
    ----------
    graph : Graph or graph-like
        The graph.
    positives : list, mapping or frame
        The known members of one set or of several, as for `rank`. A set needs five.
    negatives : list, mapping or frame, optional
        Known non-members, in the same forms.
    share : float, default 0.8
        The share of the members, and of the negatives, that is given.
    repeats : int, default 5
        Draws for each set.
    k : int, default 10
        The length of the list whose precision is measured.
    seed : int, default 0
        The same seed gives the same draws.
    details : bool, default False
        Add the columns ``hidden_negatives`` and ``auc``, and each measure's standard deviation ``..._sd``.
    report : path, optional
        Also write a self-contained HTML page.

    Returns
    -------
    pandas.DataFrame
        A row for each ``label`` and ``method``, with the counts of members ``given`` and ``hidden``, and the means
        over the draws of ``average_precision`` and ``precision_at_k``. ``attrs["notes"]`` ends by saying which
        method leads, by how much, and whether that may be noise.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph, _ = nc.generators.block_model([30] * 4, p_in=0.5, p_out=0.005)
    >>> nc.evaluate_ranking(graph, range(30))[["method", "hidden", "average_precision"]].round(2)
         method  hidden  average_precision
    0  nodecast       6               1.00
    1  pagerank       6               1.00
    2    chance       6               0.06
    """
    if report is not None:
        check_report(report)
    trials = try_ranking(graph, positives, negatives, share, repeats, k, seed)
    if report is not None:
        write_ranking_report(trials, report)
    return trials.table if details else trials.table[_BRIEF]
