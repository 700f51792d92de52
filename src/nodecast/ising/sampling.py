"""Swendsen-Wang sampling with the labels clamped.

A sweep bonds agreeing neighbours at random, and then draws a class for each cluster given its field. The estimate
averages those clusters' probabilities rather than the draws, and its error comes from independent chains.
"""

import math

import numpy as np

from nodecast.core.arrays import Floats, Ints
from nodecast.core.grouping import number_sets, unite
from nodecast.core.kernel import kernel
from nodecast.core.progress import progress
from nodecast.core.streams import stream, uniform
from nodecast.core.threads import GRAIN, threaded
from nodecast.ising.clamp import Clamped

SAMPLES = 64_000
_WORK = 1e9  # edges and nodes visited, beyond which fewer samples are taken by default
_FEWEST_SAMPLES = 160
_CHUNK = 1 << 24  # edges and nodes between looks at Ctrl-C


def sample(model: Clamped, beta: float, samples: int | None, seed: int) -> tuple[Floats, Floats, int]:
    """How far each probability exceeds its row's least, each row's largest standard error, and the samples taken."""
    n, n_classes = model.external.shape
    source, target, weight = model.graph.edges()
    size = len(source) + n * n_classes + 1
    samples = samples or int(np.clip(_WORK / size, _FEWEST_SAMPLES, SAMPLES))
    chains = int(np.clip(samples // 200, 4, 16))
    kept = math.ceil(samples / chains)
    burn_in = 10 + kept // 4
    boundary = np.flatnonzero(model.external.any(axis=1)).astype(np.int32)
    arguments = source, target, -np.expm1(-beta * weight), boundary, beta * model.external[boundary]

    def run(chain: int) -> Floats:
        code = np.random.default_rng([seed, chain]).integers(0, n_classes, (n,), np.int32)
        state = code, np.empty(n, np.int32), np.empty((n, 2), np.int32), np.empty_like(arguments[4])
        sums, stride = np.zeros((n, n_classes)), 1 + _CHUNK // size
        for start in range(-burn_in, kept, stride):
            _sweeps(*arguments, *state, sums, stream(seed, chain, start + burn_in), start, min(start + stride, kept))
        return sums / kept

    mean, plain, squares = np.zeros((3, n, n_classes))
    with progress("Sampling", chains) as advance:
        for excess in (threaded if size * kept > GRAIN else map)(run, range(chains)):
            mean += excess / chains
            excess -= excess.mean(axis=1, keepdims=True)
            plain += excess
            squares += excess**2
            advance(1)
    variance = np.maximum(squares - plain**2 / chains, 0) / (chains - 1)
    return mean, np.sqrt(variance.max(axis=1, initial=0) / chains), chains * kept


@kernel(allocates=False)
def _sweeps(
    source: Ints,
    target: Ints,
    bond: Floats,
    boundary: Ints,
    fields: Floats,
    code: Ints,
    cluster: Ints,
    clusters: Ints,
    shares: Floats,
    sums: Floats,
    stream: int,
    start: int,
    stop: int,
) -> None:
    """Sweeps before 0 are burn-in. `clusters` is scratch for each one's class, and its row of `shares` if any."""
    classes, draws = fields.shape[1], 0
    for sweep in range(start, stop):
        for node in range(len(code)):
            cluster[node] = node
        for edge in range(len(source)):
            if code[source[edge]] == code[target[edge]] and uniform(stream, draws + edge) < bond[edge]:
                unite(cluster, source[edge], target[edge])
        draws += len(source)
        count, rows = number_sets(cluster), 0
        for own in range(count):
            clusters[own, 1] = -1
        for place in range(len(boundary)):
            own = cluster[boundary[place]]
            new = clusters[own, 1] < 0
            if new:
                clusters[own, 1], rows = rows, rows + 1
            for label in range(classes):
                shares[clusters[own, 1], label] = fields[place, label] + (0 if new else shares[clusters[own, 1], label])
        for own in range(count):
            chance = uniform(stream, draws + own)
            clusters[own, 0] = (
                int(chance * classes) if clusters[own, 1] < 0 else _draw(shares[clusters[own, 1]], chance)
            )
        draws += count
        for node in range(len(code)):
            code[node], row = clusters[cluster[node], 0], clusters[cluster[node], 1]
            if row >= 0 and sweep >= 0:
                for label in range(classes):
                    sums[node, label] += shares[row, label]


@kernel(allocates=False)
def _draw(row: Floats, chance: float) -> int:
    """Draw a class from a field, which becomes each class's probability less the least."""
    top, least, total, drawn = -np.inf, np.inf, 0.0, 0
    for label in range(len(row)):
        top = max(top, row[label])
    for label in range(len(row)):
        row[label] = math.exp(row[label] - top)
        least, total = min(least, row[label]), total + row[label]
    for label in range(len(row)):
        if chance >= 0 and row[label] > 0:
            chance, drawn = chance - row[label] / total, label
        row[label] = (row[label] - least) / total
    return drawn
