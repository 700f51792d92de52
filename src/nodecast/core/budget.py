"""A work budget: optional results, such as a bound printed beside a replay, are refused where they would be slow."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from nodecast.core.errors import WorkLimitError

BUDGET_NODES = 2_000_000  # that a linear-time algorithm visits in about a second

_enforced = ContextVar("work_budget", default=False)


class OverBudgetError(WorkLimitError):
    """The work is within the hard limits, but over the budget for an optional result."""


@contextmanager
def work_budget(enforced: bool = True) -> Iterator[None]:
    """Within the block, `check_budget` refuses slow work."""
    token = _enforced.set(enforced)
    try:
        yield
    finally:
        _enforced.reset(token)


def check_budget(exceeded: bool) -> None:
    """Within `work_budget`, raise `OverBudgetError` if the caller finds the budget `exceeded`."""
    if exceeded and _enforced.get():
        raise OverBudgetError("It is slow to compute on a graph of this size.")
