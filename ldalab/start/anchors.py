"""Anchor words, each of which belongs to one topic alone (Arora et al., 2013).

These are the first steps of `naive.py`, without any table of V x V.
"""

from copy import copy

import numpy as np
from scipy import linalg, sparse

from ldalab.arguments import check_integer
from ldalab.arrays import BoolArray, FloatArray, IntArray
from ldalab.corpus import Corpus

# These limits keep the start a small part of a fit, whatever the size of the job.
MOST_ANCHORS, MOST_WORDS, MOST_DOCUMENTS = 200, 5000, 100_000
N_ITERATIONS = 12
HALF_TRUSTED = 0.03  # the profile of a word in this share of the documents counts for half


def anchor_words(corpus: Corpus, n_topics: int) -> list[str]:
    """Return the whole corpus's anchor words, one for each topic.

    There are fewer than ``n_topics`` if the corpus cannot tell so many apart, and at most 200.
    """
    pairs = WordPairs(sampled_counts(corpus), check_integer("n_topics", n_topics))
    return [corpus.vocabulary[w] for w in pairs.words[pairs.find_anchors()[0]]]


def sampled_counts(corpus: Corpus) -> sparse.csr_array:
    """Return the counts by document and word, for a fixed sample in a shuffled order."""
    counts = sparse.csr_array(copy(corpus).counts)  # not kept through the fit
    rows = np.random.default_rng(0).permutation(np.flatnonzero(corpus.lengths))[:MOST_DOCUMENTS]
    return counts[rows].astype(np.float32)


class WordPairs:
    """Which of the commonest ``words`` share documents.

    The table of pairs is never formed: a product with it is two products with the counts. Repeated
    products with a block of vectors find a space that holds its leading eigenvectors. Unlike
    Lanczos's method, that takes a fixed time and finds all the copies of a repeated eigenvalue.
    With ``spare`` dimensions for each topic, the space serves for samples of the documents too.
    """

    def __init__(
        self, counts: sparse.csr_array, n_topics: int,
        most_words: int = MOST_WORDS, spare: float = 0.25,
    ) -> None:  # fmt: skip
        D, V = counts.shape
        n_docs_with = np.bincount(counts.indices, minlength=V)
        words = np.argsort(-n_docs_with, kind="stable")[: min(most_words, (n_docs_with > 0).sum())]
        self.n_topics = K = min(n_topics, MOST_ANCHORS, len(words), D)
        n_words = max(4 * K, (n_docs_with > 1).sum())  # one document says little of a word
        self.words = np.sort(words[:n_words])
        # A rare word's profile is mostly noise, and noise would pass for an anchor: so shorten it.
        trust = n_docs_with / (n_docs_with + max(3, HALF_TRUSTED * D))
        self._trust = trust[self.words, None].astype(np.float32)

        # A document that repeats a word says less about its topic than as many that use it.
        c_dw = counts[:, self.words]
        c_dw.data = np.log2(1 + c_dw.data)
        lengths, root = c_dw.sum(axis=1), np.sqrt(c_dw.sum(axis=0))[:, None]
        self._weights = weights = ((lengths > 1) / np.maximum(lengths - 1, 1))[:, None]
        self._squares = c_dw.power(2).T
        own_pairs = self._squares @ weights

        def times_pairs(block: FloatArray) -> FloatArray:
            block = block / root
            return (c_dw.T @ (weights * (c_dw @ block)) - own_pairs * block) / root

        shape = len(root), min(len(root), K + 10 + int(spare * K))
        block = np.random.default_rng(0).standard_normal(shape, dtype=np.float32)
        for _ in range(N_ITERATIONS // 3):
            block = linalg.qr(times_pairs(times_pairs(times_pairs(block))), mode="economic")[0]
        self._space = block / root
        self._points = c_dw @ self._space

    def profiles(self, is_used: BoolArray | bool = True) -> FloatArray:
        """Describe each word by the company that it keeps in these documents, in K numbers."""
        weights, space, K = self._weights * np.reshape(is_used, (-1, 1)), self._space, self.n_topics
        own_pairs = space.T @ (self._squares @ weights * space)
        values, vectors = linalg.eigh(self._points.T @ (weights * self._points) - own_pairs)
        return space @ (vectors[:, -K:] * values[-K:])

    def find_anchors(self, is_used: BoolArray | bool = True) -> tuple[IntArray, FloatArray]:
        """Return the places in ``words`` of up to K anchors, and p(k | w) for each of ``words``."""
        profiles = self.profiles(is_used)
        # Pivoting takes the longest profile, removes its direction from them all, and repeats.
        triangle, order = linalg.qr((profiles * self._trust).T, mode="r", pivoting=True)
        lengths = np.abs(triangle.diagonal())
        anchors = order[: max(1, (lengths > 1e-4 * lengths[0]).sum())]
        weights = np.maximum(profiles @ linalg.pinv(profiles[anchors]), 1e-6)
        return anchors, weights / weights.sum(axis=1, keepdims=True)
