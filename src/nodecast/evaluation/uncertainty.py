"""How much of a measured difference may be noise."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from nodecast.core.arrays import Array, Bools, Floats

BLOCKS = 10


class Variance(NamedTuple):
    """One source of noise in an estimate."""

    value: float
    degrees: int  # of freedom


def jackknife(measure: Callable[[Bools], float], blocks: Array) -> Floats:
    """The measure without each of `BLOCKS` blocks of the tested labels."""
    return np.array([measure(kept) if (kept := blocks != block).any() else np.nan for block in range(BLOCKS)])


def over_labels(replicates: Floats) -> Variance:
    """From which labels happen to be known, by the replicates of `jackknife`."""
    return Variance((BLOCKS - 1) * float(np.var(replicates)), BLOCKS - 1)


def over_repeats(values: Floats, overlap: float = 0) -> Variance:
    """Of the mean of `values`. `overlap` is Nadeau and Bengio's (2003) term for draws that share their labels."""
    if len(values) < 2:
        return Variance(0, 1)
    return Variance(float(np.var(values, ddof=1)) * (1 / len(values) + overlap), len(values) - 1)


def margin(variances: Iterable[Variance]) -> float:
    """Half the 95% interval of an estimate with these independent sources of noise, by Welch and Satterthwaite."""
    from scipy.special import stdtrit

    values, degrees = np.array(list(variances), float).T
    if not (total := values.sum()) > 0:
        return float(total)
    return float(stdtrit(1 / np.sum((values / total) ** 2 / degrees), 0.975)) * math.sqrt(total)
