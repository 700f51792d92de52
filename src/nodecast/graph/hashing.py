"""Dictionary-encode millions of text ids, in an open-addressing hash table.

Arrow's dictionary encoding misses the cache several times for each id. Here a slot holds the whole id, padded to whole
words, so that one prefetched line settles a look-up exactly. The gain is measured in docs/benchmarks.md; for integer
ids it is too small to keep.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodecast.core.arrays import Array, Bools, Ints, Offsets
from nodecast.core.kernel import kernel, prefetch
from nodecast.core.streams import random_bits
from nodecast.core.threads import threaded

LONGEST = 120  # bytes; longer ids would waste too much padding

_BATCH = 1 << 16
_AHEAD = 32  # the prefetch distance, in ids
_PADDING = 0xFF  # no UTF-8 text holds this byte


def number(names: pa.ChunkedArray) -> tuple[pa.ChunkedArray, Ints] | None:
    """The distinct names of a column of text, and each entry's position among them. None if one is long."""
    longest = pc.max(pc.binary_length(names)).as_py()
    if longest > LONGEST:
        return None
    words = max(-(-longest // 8), 1)
    batches = [chunk[at : at + _BATCH] for chunk in names.chunks for at in range(0, len(chunk), _BATCH)]
    codes, is_new = np.empty(len(names), np.int32), np.zeros(len(names), bool)
    slots, count, done = np.full((4 * _BATCH, words + 1), -1), 0, 0
    for keys, hashes in threaded(lambda batch: _hashed(_keys(batch, words)), batches):
        if count + len(keys) > len(slots) * 5 // 8:
            slots = _doubled(slots)
        count = _insert(keys, hashes, slots, count, codes[done:], is_new[done:])
        done += len(keys)
    return names.filter(is_new), codes


def _keys(names: pa.Array, words: int) -> Offsets:
    _, offsets, text = names.buffers()
    width = np.int64 if pa.types.is_large_string(names.type) else np.int32
    bounds = np.frombuffer(offsets, width, len(names) + 1, names.offset * np.dtype(width).itemsize).astype(np.int64)
    padded = np.full((len(names), 8 * words), _PADDING, np.uint8)
    _copy_rows(np.frombuffer(text, np.uint8)[bounds[0] : bounds[-1]].copy(), bounds - bounds[0], padded)
    return padded.view(np.int64)


def _hashed(keys: Offsets) -> tuple[Offsets, Offsets]:
    hashes = np.empty(len(keys), np.int64)
    _hash_rows(keys, hashes)
    return keys, hashes


def _doubled(slots: Offsets) -> Offsets:
    larger = np.full((2 * len(slots), slots.shape[1]), -1)
    _move(slots, larger)
    return larger


@kernel(allocates=False)
def _copy_rows(text: Array, bounds: Offsets, padded: Array) -> None:
    for row in range(len(padded)):
        start = np.uint64(bounds[row])  # unsigned indexes need no check for wrapping round
        for at in range(np.uint64(bounds[row + 1] - bounds[row])):
            padded[row, at] = text[start + at]


@kernel(allocates=False)
def _hash(rows: Offsets, row: int, words: int) -> int:
    digest = 0
    for word in range(words):
        digest = int(np.int64(random_bits(rows[row, word], digest)))
    return digest


@kernel(allocates=False)
def _hash_rows(keys: Offsets, hashes: Offsets) -> None:
    for row in range(len(keys)):
        hashes[row] = _hash(keys, row, keys.shape[1])


@kernel(allocates=False)
def _insert(keys: Offsets, hashes: Offsets, slots: Offsets, count: int, codes: Ints, is_new: Bools) -> int:
    """A slot is an id's words, then its code or -1. Returns how many slots are now in use."""
    words, mask = keys.shape[1], len(slots) - 1
    for row in range(len(keys)):
        soon = (hashes[min(row + _AHEAD, len(keys) - 1)] & mask) * (words + 1)
        prefetch(slots, soon)
        prefetch(slots, soon + words)
        slot = hashes[row] & mask
        while slots[slot, words] >= 0:
            word = 0
            while word < words and slots[slot, word] == keys[row, word]:
                word += 1
            if word == words:
                break
            slot = (slot + 1) & mask
        if slots[slot, words] < 0:
            for word in range(words):
                slots[slot, word] = keys[row, word]
            slots[slot, words], is_new[row] = count, True
            count += 1
        codes[row] = slots[slot, words]
    return count


@kernel(allocates=False)
def _move(slots: Offsets, larger: Offsets) -> None:
    words, mask = slots.shape[1] - 1, len(larger) - 1
    for old in range(len(slots)):
        if slots[old, words] >= 0:
            slot = _hash(slots, old, words) & mask
            while larger[slot, words] >= 0:
                slot = (slot + 1) & mask
            for word in range(words + 1):
                larger[slot, word] = slots[old, word]
