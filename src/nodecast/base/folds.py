"""Stratified k-fold cross-validation."""

import numpy as np

from nodecast.core.arrays import Array


def fold_numbers(strata: Array, n_folds: int, rng: np.random.Generator) -> Array:
    """Each item's fold, from 0. Each stratum is spread evenly over the folds, whatever the strata are called."""
    shuffled = rng.permutation(len(strata))
    _, first, stratum = np.unique(strata[shuffled], return_index=True, return_inverse=True)
    folds = np.empty(len(strata), np.int32)
    folds[shuffled[np.argsort(first[stratum], kind="stable")]] = np.arange(len(strata)) % n_folds
    return folds


def stratum_ranks(strata: Array) -> Array:
    """For each item, how many earlier ones are of its stratum. Strata are numbered from 0."""
    sizes, ranks = np.bincount(strata), np.empty(len(strata), np.int64)
    ranks[np.argsort(strata, kind="stable")] = np.arange(len(strata)) - np.repeat(sizes.cumsum() - sizes, sizes)
    return ranks
