"""Optional work, such as a bound printed beside a replay, is refused where it would keep the user waiting."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from nodecast.core.errors import WorkLimitError

QUICK_NODES = 2_000_000  # that work of linear time gets through in about a second

_hurried = ContextVar("hurried", default=False)


class SlowError(WorkLimitError):
    """The work is within the limits, but not worth the wait."""


@contextmanager
def hurried(hurry: bool = True) -> Iterator[None]:
    token = _hurried.set(hurry)
    try:
        yield
    finally:
        _hurried.reset(token)


def give_up_if(slow: bool) -> None:
    """Within `hurried`, refuse work that is `slow`."""
    if slow and _hurried.get():
        raise SlowError("It is slow to compute on a graph of this size.")
