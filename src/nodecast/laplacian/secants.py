"""Secant linearisation of edges as nonlinear resistors, in which a potential drop d drives the flow w |d|^(p-1).

The potentials give one point on an edge's curve, and the flows another. The secant through both is the tangent where
they meet, at the solution, and far from it does not overshoot as a tangent does.
"""

import math

from nodecast.core.arrays import Bools, Floats, Ints, Offsets
from nodecast.core.kernel import kernel

FLAT = 1e-10  # a drop that counts as none
LEAST_SLOPE = 1e-32  # the least slope of a line, where the largest flow is about 1
_FLAT_DROP = FLAT / 10  # the drop across a flat edge that carries all that passes its ends
_WIDEST = 2.0  # no drop is larger
_GROWTH = 3.0  # below p = 2 a flow a little too large implies a vast drop, so it may imply this multiple at most


@kernel(allocates=False)
def linearise_edges(
    indptr: Offsets,
    indices: Ints,
    log_weights: Floats,
    p: float,
    free: Bools,
    u: Floats,
    peak_flow: Floats,
    flow: Floats,
    base: Floats,
    slope: Floats,
    gap: Floats,
    inflow: Floats,
    start: int,
    stop: int,
) -> None:
    """For each entry set the line's `slope`, its flow `base` at the present drop, and the `gap` between the drops."""
    for node in range(start, stop):
        inflow[node] = 0
        for entry in range(indptr[node], indptr[node + 1]):
            other = indices[entry]
            if free[node] or free[other]:
                passing = max(peak_flow[node] * free[node], peak_flow[other] * free[other])
                slope[entry], base[entry], gap[entry] = _secant(
                    log_weights[entry], p, u[node] - u[other], flow[entry], passing
                )
                inflow[node] -= base[entry]


@kernel(allocates=False)
def _secant(log_weight: float, p: float, drop: float, carried: float, passing: float) -> tuple[float, float, float]:
    driven = _flow(log_weight, p, drop)
    implied = math.copysign(math.exp((math.log(abs(carried)) - log_weight) / (p - 1)), carried)
    gap = abs(drop - implied)
    most = _WIDEST if p >= 2 else min(_WIDEST, _GROWTH * abs(drop) + FLAT)
    if abs(implied) > most:
        implied = math.copysign(most, carried)
        carried = _flow(log_weight, p, implied)
    if abs(drop - implied) > 1e-7 * abs(drop):
        slope = (driven - carried) / (drop - implied)
    elif drop:
        slope = (p - 1) * driven / drop
    else:
        slope = _flow(log_weight, p, FLAT) / FLAT
    if p < 2:  # a flat edge that carries nothing is still stiff
        passing = max(passing, min(_flow(log_weight, p, FLAT), 1.0) / 1000)
    if abs(drop) < FLAT and slope > passing / _FLAT_DROP:
        # The drop is mostly rounding, so the line keeps to the flow. It is just stiff enough to stay flat.
        slope = max(passing / _FLAT_DROP, LEAST_SLOPE)
        return slope, carried + slope * (drop - implied), gap
    return max(slope, LEAST_SLOPE), driven, gap


@kernel(allocates=False)
def _flow(log_weight: float, p: float, drop: float) -> float:
    return math.copysign(math.exp(min(log_weight + (p - 1) * math.log(abs(drop)), 100.0)), drop)


@kernel(allocates=False)
def update_flows(
    indptr: Offsets,
    indices: Ints,
    free: Bools,
    base: Floats,
    slope: Floats,
    step: Floats,
    flow: Floats,
    peak_flow: Floats,
    start: int,
    stop: int,
) -> float:
    """Set the flows after a `step` of potentials, and the largest lately at each node. Returns the worst imbalance."""
    worst = 0.0
    for node in range(start, stop):
        peak_flow[node], outflow = peak_flow[node] / 100, 0.0  # it decays, as one step's flows may cancel to nothing
        for entry in range(indptr[node], indptr[node + 1]):
            flow[entry] = base[entry] + slope[entry] * (step[node] - step[indices[entry]])
            peak_flow[node], outflow = max(peak_flow[node], abs(flow[entry])), outflow + flow[entry]
        worst = max(worst, abs(outflow) * free[node])
    return worst
