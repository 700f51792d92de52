"""The contract suite: what every method promises, checked on small graphs."""

from nodecast.base.method import Method
from nodecast.base.options import parse_options
from nodecast.checks.contract import CHECKS
from nodecast.methods import resolve


def check_method(method: str | Method | type[Method]) -> None:
    """Check that a method keeps the contract of every built-in one.

    It runs on small graphs of ten shapes, with equal and with very unequal weights, and on degenerate inputs.
    Probabilities must favour the label, a seed must repeat, and the scale of the weights must not matter, unless
    `Method.scale_free` is false. The online learner must agree with the batch, forget without a trace, survive
    pickling, and keep within its mistake bound if it has one.

    Parameters
    ----------
    method : Method, subclass of Method, or str
        The method. A class is checked with its default options, and with each of its ``variants``.

    Raises
    ------
    AssertionError
        At the first broken promise, which it names, with the graph and the labels. An error of the method's own is
        its cause.

    Examples
    --------
    >>> import nodecast as nc
    >>> nc.check_method(nc.methods.Vote)
    """
    if isinstance(method, type) and issubclass(method, Method):
        methods = [method(**parse_options(method, options)) for options in ("", *method.variants)]
    else:
        methods = [resolve(method)]
    for one in methods:
        for check in CHECKS:
            check(one)
