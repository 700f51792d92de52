"""Recover from loss of precision, at nodes so far from the labels or so strongly coupled that floats fail."""

import math
from decimal import Decimal

import numpy as np

from nodecast.core.arrays import Array, Bools, Floats
from nodecast.graph.adjacency import Edges
from nodecast.graph.assembly import from_edges
from nodecast.ising.arbitrary_precision import MOST_WORK, SPARE_DIGITS, decimal_marginals, digits_context
from nodecast.ising.clamp import Clamped
from nodecast.ising.fields import TIE, as_fields, transmission
from nodecast.trees.shortest_paths import shortest_paths

_INACCURATE = 1e-5  # a difference this small, as a share of its field, has lost digits that are cheap to win back
_SIGN_LOST = 10 * TIE  # and one this small may have lost its sign
_DIGITS = 30
_MOST_DIGITS = 400
_NEGLIGIBLE = 1000  # a class this far behind in logarithm has probability 0


def refine_weak_fields(model: Clamped, beta: float, fields: Floats, rounded: Bools, exact: Bools) -> int:
    """Redo in decimals the `exact` parts whose fields lost digits by being `rounded` at a fixed scale.

    Where that costs too much, a field whose sign is lost is zeroed, as no evidence. Returns how many were.
    """
    top = fields[:, :-1].max(axis=1)
    spread = top - fields[:, :-1].min(axis=1)
    inaccurate = rounded & (spread <= _INACCURATE * top)
    if not inaccurate.any():
        return 0
    # Equal classes are a true tie if the labels reach the node far more strongly than rounding does.
    reach, scale = _log_path_field(model, beta), np.log(np.maximum(top, 1e-300)) + fields[:, -1] * math.log(2)
    lost = inaccurate & (spread <= _SIGN_LOST * top) & (reach < scale + math.log(_SIGN_LOST))
    wanted = exact & (lost | inaccurate & (reach < scale + math.log(_INACCURATE)))
    fields[lost] = 0
    if wanted.any():
        needed = _DIGITS - reach / math.log(10)
        digits = int(min(needed[wanted].max(), _MOST_DIGITS)) + 1
        work = MOST_WORK if (lost & exact).any() else MOST_WORK / 100
        done, marginals = decimal_marginals(model, wanted, beta, digits, work)
        fields[done] = _as_fields(marginals, digits)
        lost &= ~done | (needed > digits)
        fields[lost] = 0
    return int(lost.sum())


def refine_strong_couplings(model: Clamped, beta: float, fields: Floats, strong: Bools) -> int:
    """Redo in decimals the parts whose couplings are so strong that rounding them shows. Returns the nodes left."""
    done, marginals = decimal_marginals(model, strong, beta, 2 * _DIGITS, MOST_WORK)
    fields[done] = _as_fields(marginals, 2 * _DIGITS)
    return int((model.parts_with(strong) & ~done).sum())


def _log_path_field(model: Clamped, beta: float) -> Floats:
    """The logarithm of the strongest field that gets to each node along one path from a label."""
    n, boundary = model.graph.n_nodes, np.flatnonzero(model.external.any(axis=1)).astype(np.int32)
    source, target, weight = model.graph.edges()
    weight = np.concatenate([weight, model.external[boundary].max(axis=1)])
    loss = -np.log(np.clip(transmission(beta * weight, model.n_classes), 1e-300, 1 - 1e-9))
    edges = Edges(np.append(source, boundary), np.append(target, np.full_like(boundary, n)), 1 / loss)
    labels = np.array([n], np.int32)
    return -loss.min() * shortest_paths(from_edges(n + 1, edges), labels, labels).distance[:n]


def _as_fields(marginals: Array, digits: int) -> Floats:
    strength, exponent = np.ones(marginals.shape), np.zeros(len(marginals))
    long, short = digits_context(digits), digits_context(25)
    for node, row in enumerate(marginals.tolist()):
        least = min(row)
        if len(row) > 2:  # or a negligible class would make the others seem to tie
            least = max(least, long.scaleb(max(row), -_NEGLIGIBLE))
        logs = [short.ln(max(long.divide(share, least), Decimal(1))) for share in row]
        if max(logs) > short.scaleb(1, SPARE_DIGITS - digits):
            exponent[node] = power = min(int(max(logs).adjusted() * math.log2(10)), 0)
            strength[node] = [float(short.multiply(log, short.power(2, -power))) for log in logs]
        else:
            exponent[node] = -4 * digits
    return as_fields(strength, exponent)
