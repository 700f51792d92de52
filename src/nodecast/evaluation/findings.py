"""What a comparison shows, in words."""

import math
from typing import NamedTuple

HIGHER_IS_BETTER = ("average_precision",)
NAMES = {"error": "error", "average_precision": "average precision", "rmse": "RMSE"}


class Lead(NamedTuple):
    """How much better `first` did than `second`, with half the 95% interval of that."""

    first: str
    second: str
    size: float
    margin: float

    @property
    def is_clear(self) -> bool:
        return self.size > self.margin

    def amount(self, measure: str) -> str:
        if measure == "rmse":
            size, margin, unit = f"{abs(self.size):.3g}", f"{self.margin:.2g}", "in"
        else:
            size, margin, unit = f"{100 * abs(self.size):.1f}", f"{100 * self.margin:.1f}", "points of"
        return f"{size}{'' if math.isnan(self.margin) else f' ± {margin}'} {unit} {NAMES[measure]}"


def finding(measure: str, over_next: Lead | None, over_guessing: Lead) -> str:
    """From the best method's leads over the second best, if there is one, and over guessing."""
    best, baseline, amount = over_guessing.first, over_guessing.second, over_guessing.amount(measure)
    if math.isnan(over_guessing.size):
        return "no tested label is of the class to find, so the methods cannot be compared."
    if over_guessing.size <= 0:
        verdict = f"loses to it by {amount}" if over_guessing.size else "only equals it"
        return f"no method beats {baseline}. The best, {best}, {verdict}."
    if over_next is None or not over_guessing.is_clear:
        return _leading(measure, over_guessing)
    return _leading(measure, over_next)


def contributions(setting: str, measure: str, over_graph: Lead, over_features: Lead) -> str:
    """From a method's leads over itself on the graph alone, and on the features alone."""

    def effect(lead: Lead) -> str:
        noise = "" if abs(lead.size) > lead.margin else ", which may be noise"
        return f"{'gains' if lead.size >= 0 else 'loses'} {lead.amount(measure)}{noise}"

    return (
        f"With {setting}, adding the features to the graph {effect(over_graph)}. Adding the graph to the features "
        f"{effect(over_features)}."
    )


def _leading(measure: str, lead: Lead) -> str:
    if not lead.size:
        return f"{lead.first} and {lead.second} tie for the lead."
    noise = "" if lead.is_clear else ", which may be noise"
    return f"{lead.first} leads {lead.second} by {lead.amount(measure)}{noise}."
