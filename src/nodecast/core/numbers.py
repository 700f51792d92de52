"""Check a real argument."""

import math
from numbers import Real

from nodecast.core.errors import InputError


def real_number(name: str, value: object, least: float, most: float = math.inf) -> float:
    """`value` as a float, or a refusal that names the argument."""
    if isinstance(value, bool) or not isinstance(value, Real) or not least <= float(value) <= most:
        span = f"{least:g} or more" if most == math.inf else f"from {least:g} to {most:g}"
        raise InputError(f"{name} must be a number, {span}, not {value!r}.")
    return float(value)


def checked_share(name: str, value: object) -> float:
    """`value` as a float strictly between 0 and 1."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < 1:
        raise InputError(f"{name} is a share between 0 and 1, such as 0.9, not {value!r}.")
    return float(value)
