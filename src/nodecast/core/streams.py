"""Counter-based random numbers for kernels: a pure function of a stream and a counter (SplitMix64).

A draw depends on nothing but its two arguments, so results do not depend on threads or on the order of work.
"""

import numpy as np

from nodecast.core.kernel import kernel


def stream(seed: int, *path: int) -> int:
    """An independent stream for each path under a seed, such as `stream(seed, tree_number)`."""
    return int(np.random.SeedSequence(seed, spawn_key=path).generate_state(1, np.uint64)[0]) >> 1


@kernel(allocates=False)
def random_bits(stream: int, counter: int) -> np.uint64:
    bits = np.uint64(stream) + np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel(allocates=False)
def uniform(stream: int, counter: int) -> float:
    """Uniform on [0, 1)."""
    return float(np.int64(random_bits(stream, counter) >> np.uint64(11))) * 2.0**-53
