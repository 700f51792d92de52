"""Generated node features. Each kind, without the graph, gives about half of the nodes their class of ten."""

import numpy as np
import pandas as pd
import scipy.sparse as sp


def dense(truth: np.ndarray, rng: np.random.Generator, columns: int = 64) -> np.ndarray:
    """Gaussian clouds, whose centres lie as far apart in any number of columns."""
    centres = 1.5 / columns**0.5 * rng.standard_normal((truth.max() + 1, columns), np.float32)
    points = rng.standard_normal((len(truth), columns), np.float32)
    points += centres[truth]
    return points


def words(truth: np.ndarray, rng: np.random.Generator, vocabulary: int = 1_000, length: int = 20) -> sp.csr_matrix:
    """Counts of words that follow Zipf's law. A tenth of them follow it in an order of the class's own."""
    nodes = np.repeat(np.arange(len(truth)), length)
    word = (vocabulary ** rng.random(len(nodes))).astype(int)
    orders = rng.permuted(np.tile(np.arange(vocabulary), (truth.max() + 1, 1)), axis=1)
    word = np.where(rng.random(len(nodes)) < 0.1, orders[truth[nodes], word], word)
    return sp.csr_matrix((np.ones(len(nodes), np.float32), (nodes, word)), (len(truth), vocabulary))


def categories(truth: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    """Eight columns of 2 to 200 values. A fifth of the cells hold the value that is usual for the class."""
    columns = {}
    for size in (2, 3, 5, 10, 20, 50, 100, 200):
        usual, other = rng.integers(size, size=truth.max() + 1), rng.integers(size, size=len(truth))
        codes = np.where(rng.random(len(truth)) < 0.2, usual[truth], other)
        columns[f"one_of_{size}"] = pd.Categorical.from_codes(codes, [f"v{code}" for code in range(size)])
    return pd.DataFrame(columns)
