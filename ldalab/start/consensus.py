"""The topics that samples of the documents agree on.

A few documents can change the anchor words, and so the mode in which a fit ends. They have far
less say in which topics most samples find.
"""

from collections.abc import Sequence
from zlib import crc32

import numpy as np
from scipy import sparse

from ldalab.arrays import BoolArray, FloatArray, IntArray

SAMPLE_SHARE = 0.75


def fingerprints(counts: sparse.csr_array, vocabulary: Sequence[str]) -> IntArray:
    """Hash each document's words. Unlike its position, that stays as others come, go or move."""
    codes = np.array([crc32(ascii(word).encode()) for word in vocabulary], dtype=np.uint64)
    return counts.astype(np.uint64) @ codes


def draw_samples(marks: IntArray, n_samples: int) -> BoolArray:
    """Return a row for each sample, which says which of these fingerprints are in it."""
    odd = np.random.default_rng(0).integers(2**64, size=(n_samples, 1), dtype=np.uint64) | 1
    return odd * marks < SAMPLE_SHARE * 2**64  # the product wraps round


def pool(n_kw: FloatArray, n_topics: int) -> FloatArray:
    """Choose the topics that best stand for the rest, and average each group."""
    points = np.sqrt(n_kw / n_kw.sum(axis=1, keepdims=True))
    points -= points.mean(axis=0)  # every topic has the commonest words
    points /= np.linalg.norm(points, axis=1, keepdims=True) + 1e-9
    likeness = np.maximum(points @ points.T, 1e-3) ** 2
    chosen = np.zeros_like(likeness, shape=(n_topics, len(n_kw)))
    for k in 2 * list(range(n_topics)):  # choose, then reconsider each choice
        chosen[k] = 0
        worth = np.maximum(likeness, chosen.max(axis=0)).sum(axis=1)
        chosen[k] = likeness[worth.argmax()]
    groups = chosen * np.isclose(chosen, chosen.max(axis=0))
    return groups / groups.sum(axis=1, keepdims=True) @ n_kw
