"""Stratified k-fold cross-validation."""

import numpy as np

from nodecast.core.arrays import Array


def fold_numbers(strata: Array, n_folds: int, rng: np.random.Generator) -> Array:
    """Each item's fold, from 0. Each stratum is spread evenly over the folds, however the strata are numbered."""
    shuffled = rng.permutation(len(strata))
    used, stratum = in_order_of_appearance(strata[shuffled])
    folds = np.empty(len(strata), np.int32)
    order = np.argsort(stratum.astype(np.min_scalar_type(len(used))), kind="stable")  # narrow keys get a radix sort
    folds[shuffled[order]] = np.arange(len(strata)) % n_folds
    return folds


def stratum_ranks(strata: Array) -> Array:
    """For each item, how many earlier ones are of its stratum. Strata are numbered from 0."""
    sizes, ranks = np.bincount(strata), np.empty(len(strata), np.int64)
    ranks[np.argsort(strata, kind="stable")] = np.arange(len(strata)) - np.repeat(sizes.cumsum() - sizes, sizes)
    return ranks


def in_order_of_appearance(strata: Array) -> tuple[Array, Array]:
    """The distinct strata, which are numbered from 0, and each item's position among those."""
    first = np.full(strata.max(initial=-1) + 1, len(strata))
    np.minimum.at(first, strata, np.arange(len(strata)))
    order = np.argsort(first)
    return order[: np.count_nonzero(first < len(strata))], np.argsort(order)[strata]
