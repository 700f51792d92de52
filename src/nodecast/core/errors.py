"""The errors that nodecast raises on purpose. Each message names the cause and what to do."""

from numbers import Integral


class NodecastError(Exception):
    """The base of every deliberate error.

    Examples
    --------
    >>> import nodecast as nc
    >>> try:
    ...     nc.read_graph("missing.csv")
    ... except nc.NodecastError as error:
    ...     print("missing.csv" in str(error))
    True
    """


class InputError(NodecastError, ValueError):
    """The input is wrong or ambiguous. It is also a ValueError.

    Examples
    --------
    >>> import nodecast as nc
    >>> nc.methods.WTA(trees=0)
    Traceback (most recent call last):
    nodecast.core.errors.InputError: trees must be a whole number, 1 or more, not 0.
    """


class WorkLimitError(InputError):
    """The input is valid, but the answer would cost more than a stated limit. It is also an `InputError`.

    Examples
    --------
    >>> import nodecast as nc
    >>> nc.generators.clique(100_000)
    Traceback (most recent call last):
    nodecast.core.errors.WorkLimitError: A generated graph has at most 200,000,000 nodes and edges, ...
    """


class SolverError(NodecastError, RuntimeError):
    """A solver did not reach its tolerance, usually because the weights span too wide a range.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph, labels = nc.generators.path(4), {0: "x", 3: "y"}
    >>> try:
    ...     result = nc.predict(graph, labels, "harmonic")
    ... except nc.SolverError:
    ...     result = nc.predict(graph, labels, "wta")  # needs no solver
    """


def whole_number(name: str, value: object, least: int = 0) -> int:
    """`value` as an int, or a refusal that names the argument."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number, {least} or more, not {value!r}.")
    return int(value)
