"""The options of an evaluation, checked and turned into what to run."""

from dataclasses import dataclass
from typing import Any

from nodecast.core.arguments import listed
from nodecast.core.errors import InputError, whole_number
from nodecast.evaluation import marks, splits
from nodecast.evaluation.candidates import OfFactory, OfMethod, candidates
from nodecast.evaluation.online import order_name
from nodecast.evaluation.splits import Split
from nodecast.evaluation.truth import Truth

METHODS = ("auto", "harmonic", "wta", "vote")
ONLINE_METHODS = ("auto", "wta", "vote")  # harmonic needs a linear solve for many of the trials
NUMERIC_METHODS = ("auto", "harmonic")
REPEATS = 5
TRIALS = 2000


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The arguments of `evaluate`. A report needs both batch and online runs, and gets the usual if it lacks them."""

    methods: Any = None
    shares: Any = None
    repeats: int = REPEATS
    seed: int = 0
    per_class: Any = None
    split: Any = None
    time: Any = None
    until: Any = None
    groups: Any = None
    orders: Any = None
    trials: int = TRIALS
    bound: bool | None = None
    one_vs_rest: bool = False
    find: Any = None
    numeric: bool = False
    ablation: bool | None = None
    by_class: bool = False
    for_report: bool = False

    def __post_init__(self) -> None:
        for name, least in (("repeats", 1), ("trials", 1), ("seed", 0)):
            object.__setattr__(self, name, whole_number(name, getattr(self, name), least))
        for name in ("shares", "per_class", "until", "orders"):  # an iterator can be read only once
            object.__setattr__(self, name, [*listed(getattr(self, name))])
        splits.checked_shares(self.shares)
        for name in ("per_class", "orders", "one_vs_rest", "find", "by_class"):
            if self.numeric and (value := getattr(self, name)) is not False and listed(value):
                raise InputError(f"{name} is for classes, and does not go with numeric.")
        if self.one_vs_rest and self.find is not None:
            raise InputError("one_vs_rest averages over all classes, and find measures one. Choose either.")
        if self.time is not None and self.groups is not None:
            raise InputError("Split by time or by groups, not by both.")
        if self.until and self.time is None:
            raise InputError("until needs the time of each label. Name that with time.")

    def candidates(self, truth: Truth) -> tuple[list[OfMethod | OfFactory], list[OfMethod | OfFactory]]:
        """Those to run in batch, and those to run online."""
        usual = NUMERIC_METHODS if self.numeric else METHODS
        batch = candidates(usual if self.methods is None else self.methods)
        online = candidates(ONLINE_METHODS) if self.methods is None else list(batch)
        has_features = truth.task.attributes.features is not None
        able = [each for each in batch if has_features and isinstance(each, OfMethod) and each.method.uses_attributes]
        if self.ablation and not able:
            raise InputError("An ablation needs a graph with features, and a method that uses them, such as auto.")
        if self.ablation or (self.ablation is None and (self.for_report or self.methods is None)):
            for each in able:
                after = batch.index(each) + 1
                batch[after:after] = each.ablations()
        return batch, online

    def order_names(self) -> list[str]:
        names = list(dict.fromkeys(map(order_name, self.orders)))
        return names or ["random"] * (self.for_report and not self.numeric)

    def splits(self, truth: Truth) -> list[Split]:
        """Those asked for, in a fixed order."""
        total = len(truth.labels)
        found = self._by_share(truth) + splits.stratified(truth.labels, self.per_class)
        if self.split is not None:
            found.append(marks.fixed_split(truth, self.split))
        if found or (self.orders and not self.for_report):
            return found
        shares = splits.default_shares(total, 10 if self.numeric else len(truth.labels.classes))
        return [splits.at_random(total, share) for share in shares]

    def _by_share(self, truth: Truth) -> list[Split]:
        shares, until = splits.checked_shares(self.shares), self.until
        if self.time is not None:
            times, limits = marks.times_of(truth, self.time, until)
            found = [splits.earliest(times, share) for share in shares or (() if until else splits.BLOCKED_SHARES)]
            return found + [splits.up_to(times, *pair) for pair in sorted(zip(limits, map(str, until), strict=True))]
        if self.groups is not None:
            _, groups = marks.codes_of(truth, self.groups, "group")
            return [splits.by_group(groups, share) for share in shares or splits.BLOCKED_SHARES]
        return [splits.at_random(len(truth.labels), share) for share in shares]
