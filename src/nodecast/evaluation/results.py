"""The runs of a comparison, and their summary."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from nodecast.core.errors import InputError
from nodecast.evaluation import measures, uncertainty
from nodecast.evaluation.candidates import GUESSING, OfMethod
from nodecast.evaluation.findings import HIGHER_IS_BETTER, Lead, contributions, finding
from nodecast.evaluation.plan import Plan
from nodecast.evaluation.runs import Run, Runner, Setting
from nodecast.evaluation.truth import Truth
from nodecast.graph.graph import Graph, left_out
from nodecast.graph.labels import Labels

if TYPE_CHECKING:
    import pandas as pd

_OF_CLASSES = ("error", "balanced_error", "macro_f1", "mistakes", "average_precision", "auc")
_OF_NUMBERS = ("rmse", "r2", "mae", "coverage")


def compare(graph: Graph, labels: Labels, plan: Plan) -> Comparison:
    if len(labels.classes) < 2:
        needed = "two different numbers" if plan.numeric else "labels of two classes or more"
        raise InputError(f"An evaluation needs {needed}. For the members of one set, use rank.")
    runner = Runner(Truth.of(graph, labels, plan.find, plan.numeric), plan)
    return Comparison(graph, runner.truth, plan, runner.runs(), runner.unbounded)


@dataclass(frozen=True, eq=False)
class Comparison:
    graph: Graph
    truth: Truth
    plan: Plan
    runs: list[Run]
    unbounded: dict[str, str]  # why a method has no mistake bound here

    @property
    def classes(self) -> list[Any]:
        """As the runs' confusion matrices count them."""
        return ["the rest", "the class"] if self.plan.one_vs_rest else self.truth.classes

    @property
    def positive(self) -> str | None:
        """The class of which average precision and AUC speak."""
        if self.plan.one_vs_rest:
            return "each class"
        return None if self.truth.positive is None else repr(self.truth.classes[self.truth.positive])

    @property
    def settings(self) -> list[Setting]:
        return list(dict.fromkeys(run.setting for run in self.runs))

    @property
    def fullest(self) -> Setting:
        """The batch setting with the most labels, which is nearest to predicting from all of them."""
        batch = (run for run in self.runs if run.setting.kind != "online")
        return max(batch, key=lambda run: run.outcome.measures["given"]).setting

    def rows(self, setting: Setting) -> pd.DataFrame:
        """The summary of one setting, by method. Guessing is the last."""
        return self.summary[self.summary["setting"] == setting.name].set_index("method")

    def ranked(self, setting: Setting) -> list[str]:
        """The setting's methods, best first."""
        values = self.rows(setting)[setting.measure].drop(GUESSING)
        return values.sort_values(ascending=setting.measure not in HIGHER_IS_BETTER, kind="stable").index.tolist()

    def arrays(self, setting: Setting, method: str, name: str) -> list[Any]:
        """One of the outcomes' arrays, from the runs that have it."""
        return [run.outcome.arrays[name] for run in self._runs[setting, method] if name in run.outcome.arrays]

    def lead(self, setting: Setting, first: str, second: str) -> Lead:
        """How much better `first` is, paired by repeat and by tested label."""
        ahead, behind = (
            np.array([[run.outcome.measures[setting.measure], *run.replicates] for run in self._runs[setting, method]])
            for method in (first, second)
        )
        gains = (ahead - behind) * (1 if setting.measure in HIGHER_IS_BETTER else -1)
        gains = gains.reshape(self.plan.repeats, -1, gains.shape[1]).mean(axis=1)
        gains = gains[~np.isnan(gains[:, 0])]  # a draw may leave no positive to test
        if not len(gains):
            return Lead(first, second, np.nan, np.nan)
        sources = uncertainty.over_repeats(gains[:, 0]), uncertainty.over_labels(gains[:, 1:].mean(axis=0))
        # The rule of three: labels that all agree do not show that none would differ.
        least = 3 / self._runs[setting, first][0].outcome.measures["tested"] if setting.measure == "error" else 0
        return Lead(first, second, float(gains[:, 0].mean()), float(np.maximum(uncertainty.margin(sources), least)))

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each setting and candidate: means and standard deviations over the repeats, and the least time."""
        import pandas as pd

        rows = pd.DataFrame(
            {"method": run.candidate.name, "kind": run.setting.kind, "setting": run.setting.name, "repeat": run.repeat}
            | {"share": run.setting.share, "exact": run.info.get("exact", True), **run.outcome.measures}
            for run in self.runs
        )
        keys, spread = ["method", "kind", "setting"], _OF_NUMBERS if self.plan.numeric else _OF_CLASSES
        means = ["unreachable"] if self.plan.numeric else ["unreachable", "calibration_error", "bound"]
        rows = rows.reindex(columns=[*keys, "repeat", "share", "given", "tested", *spread, *means, "seconds", "exact"])
        repeats = rows.astype({"share": float}).groupby([*keys, "repeat"], sort=False).mean()
        columns = {"share": ("share", "first"), "given": ("given", "mean"), "tested": ("tested", "mean")}
        for name in spread:
            columns |= {name: (name, "mean"), f"{name}_sd": (name, "std")}
        columns |= {name: (name, "mean") for name in means} | {"seconds": ("seconds", "min")}
        table = repeats.groupby(keys, sort=False).agg(**columns, exact=("exact", "min")).reset_index()
        counts = {name: table[name].round().astype(int) for name in ("given", "tested")}
        return table.assign(exact=table["exact"] == 1, **counts)

    @cached_property
    def table(self) -> pd.DataFrame:
        """The summary of the methods, with guessing's figures and the gap to the best beside each."""
        is_guess, settings = self.summary["method"] == GUESSING, {each.name: each for each in self.settings}
        table, guesses = self.summary[~is_guess].reset_index(drop=True), self.summary[is_guess].set_index("setting")
        for name in ["rmse"] if self.plan.numeric else ["error", "average_precision"]:
            table[f"baseline_{name}"] = table["setting"].map(guesses[name])
        best = {name: self.ranked(setting)[0] for name, setting in settings.items()}
        leads = [self.lead(settings[row.setting], best[row.setting], row.method) for row in table.itertuples()]
        table["measure"] = [settings[name].measure for name in table["setting"]]
        table["gap"] = [abs(lead.size) for lead in leads]
        table["gap_margin"] = [0.0 if lead.first == lead.second else lead.margin for lead in leads]
        table.attrs["notes"] = self.findings + self.notes
        return table

    @cached_property
    def by_class(self) -> pd.DataFrame:
        """A row for each setting, method and class, over the predictions of all repeats."""
        import pandas as pd

        return pd.DataFrame(
            {"method": method, "setting": setting.name, **row}
            for setting, method in self._runs
            if method != GUESSING
            for row in self.of_classes(setting, method)
        )

    def of_classes(self, setting: Setting, method: str) -> list[dict[str, Any]]:
        counts, confidence = (self.arrays(setting, method, name) for name in ("confusion", "confidence"))
        rows = measures.by_class(sum(counts), np.sum(confidence, axis=0) if confidence else None, len(counts))
        return [{"label": label, **row} for label, row in zip(self.classes, rows, strict=True)]

    @cached_property
    def findings(self) -> list[str]:
        """For each setting, which method leads, and whether that is noise."""
        sentences = []
        for setting in self.settings:
            best, *others = (name for name in self.ranked(setting) if not self._is_ablation(setting, name))
            over_next = self.lead(setting, best, others[0]) if others else None
            sentence = finding(setting.measure, over_next, self.lead(setting, best, GUESSING))
            sentences.append(f"{setting.name[0].upper()}{setting.name[1:]}: {sentence}")
        return sentences + [self.contributions(*parts) for parts in self.ablations]

    @property
    def ablations(self) -> list[list[str]]:
        """The names of each method that was run on parts of the data: on both, on the graph, and on the features."""
        runs = [] if self.settings[0].kind == "online" else self.rows(self.fullest).index.tolist()
        starts = [at - 1 for at, name in enumerate(runs) if self._is_ablation(self.fullest, name)][::2]
        return [runs[start : start + 3] for start in starts]

    def contributions(self, both: str, graph: str, features: str) -> str:
        setting = self.fullest
        return contributions(setting.name, setting.measure, *(self.lead(setting, both, p) for p in (graph, features)))

    def _is_ablation(self, setting: Setting, method: str) -> bool:
        return getattr(self._runs[setting, method][0].candidate, "alone", None) is not None

    @cached_property
    def notes(self) -> list[str]:
        """What the table alone does not show."""
        inexact = [run for run in self.runs if not run.info.get("exact", True)]
        firsts = {run.candidate.name: run.info.get("notes") or [] for run in reversed(inexact)}
        own = (run.candidate for run in self.runs if isinstance(run.candidate, OfMethod))
        plain = list(dict.fromkeys(each.name for each in own if not each.method.uses_attributes))
        unused = left_out(self.graph, f"Each of {', '.join(plain)}" if plain[1:] else plain[0]) if plain else []
        notes = [note if note.endswith(".") else f"{note}." for note in (*self.truth.task.attributes.notes, *unused)]
        notes += [" ".join([f"{method} was approximate.", *said]) for method, said in sorted(firsts.items())]
        if not self.graph.info.get("exact", True):
            notes.append("The neighbour graph is approximate.")
        if unreachable := self.summary["unreachable"].max():
            rule = "get the mean of the given numbers" if self.plan.numeric else "count as mistakes"
            notes.append(
                f"Up to {unreachable:.1%} of the tested nodes got no prediction, as where their component has no given "
                f"label. They {rule}."
            )
        kinds, total = {setting.kind for setting in self.settings}, len(self.truth.labels)
        if "time" in kinds:
            notes.append("Only the labels are split by time: later edges and features are still in the graph.")
        if "online" in kinds and self.plan.trials < total:
            notes.append(f"Online runs play a sample of {self.plan.trials:,} of the {total:,} labels.")
        return notes + list(dict.fromkeys(self.unbounded.values()))

    @cached_property
    def _runs(self) -> dict[tuple[Setting, str], list[Run]]:
        grouped: dict[tuple[Setting, str], list[Run]] = {}
        for run in self.runs:
            grouped.setdefault((run.setting, run.candidate.name), []).append(run)
        return grouped
